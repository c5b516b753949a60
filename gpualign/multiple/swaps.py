"""Metathesis: three columns of which a row fills the first or the third, but never both."""

import numpy as np

from gpualign.multiple.word_sets import WordSet
from gpualign.ragged import Array


def find_swaps(words: WordSet, rows: Array) -> tuple[tuple[int, int, int], ...]:
    return ()

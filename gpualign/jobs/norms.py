"""A word's norm is what a distance is divided by: its score with itself, or else its length."""

from collections.abc import Sequence

import numpy as np

from gpualign._util.ragged import Array
from gpualign.engine import Formula, Measure, cut_to_points
from gpualign.phonetics.sounds import Kind
from gpualign.schemes import Scheme
from gpualign.schemes.base import Symbol


def length_units(scheme: Scheme, alphabet: Sequence[Symbol]) -> Array:
    """What each symbol adds to its word's length, in units of score. A morpheme mark adds 0."""
    return scheme.resolution * np.array([s.kind is not Kind.MARK for s in alphabet], np.int32)


def measure_of(scheme: Scheme, formula: Formula, norms: Array) -> Measure:
    """The measure for words with these norms, which it rounds as the scheme rounds scores."""
    if scheme.whole_points:
        norms = cut_to_points(norms, scheme.resolution)
    return Measure(formula, scheme.resolution, scheme.whole_points, norms.astype(np.int32))

"""Prosodic contexts (List 2012): each sound's place in the rise and fall of sonority."""

from functools import lru_cache

import numpy as np

from gpualign._util.ragged import Array, Ragged, looked_up
from gpualign.phonetics.classes import EDGE, TONE, VOWEL

CONTEXTS = "ABCLMNXYZT_"
_A, _B, _C, _L, _M = map(CONTEXTS.index, "ABCLM")


def _rule(before: int, own: int, after: int) -> str:
    """A sound's context from its own sonority and its neighbours', as two letters.

    The first applies until the morpheme has had a sound whose two letters differ, such as its first
    vowel. The second applies after that.
    """
    if own == EDGE:
        return "__"
    if own == TONE:
        return "TT"
    if own == VOWEL:
        return "XZ" if after == EDGE else "XY"
    if before >= own >= after or after == TONE:
        return "AL"
    if before < own > after:
        return "XY"
    if before == EDGE:
        return "AA"
    if before < own:
        return "CC"
    return "NN" if after == EDGE else "BB"


_RANGE = range(EDGE + 1)
_EARLY, _LATE = np.array(
    [[*map(CONTEXTS.index, _rule(b, o, a))] for b in _RANGE for o in _RANGE for a in _RANGE],
    np.uint8,
).T


def contexts(sonority: Ragged) -> Array:
    """For each sound of each word, the index of its context in CONTEXTS."""
    before, after = sonority.neighbours(EDGE)
    case = (before.astype(np.int16) * len(_RANGE) + sonority.values) * len(_RANGE) + after
    early, late = looked_up(_EARLY, case), looked_up(_LATE, case)

    differs = early != late
    earlier = differs.cumsum(dtype=np.int32) - differs
    at_morpheme_start = np.maximum.accumulate(earlier * (before == EDGE))
    found = np.where(earlier == at_morpheme_start, early, late)

    onsets = np.flatnonzero(found == _B)  # never the first of a word
    previous = found[onsets - 1]
    found[onsets[previous == _A]] = _C
    found[onsets[previous == _L] - 1] = _M
    return found


@lru_cache(maxsize=1 << 14)
def contexts_of(sonorities: tuple[int, ...]) -> tuple[int, ...]:
    """`contexts` for one word."""
    word = Ragged(np.array(sonorities, np.uint8), np.array([0, len(sonorities)]))
    return tuple(contexts(word).tolist())

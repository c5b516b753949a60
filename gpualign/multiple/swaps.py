"""Metathesis: three columns of which a row fills the first or the third, but never both."""

import numpy as np

from gpualign._util.ragged import Array
from gpualign.multiple.word_sets import WordSets
from gpualign.phonetics.classes import GLIDE, sonority
from gpualign.phonetics.sounds import Kind

#: What it costs to treat the outer columns as one, as a share of their sounds' own scores.
_PENALTY = 0.4
#: The least score between the middle sounds of the two orders, as a share of their own scores.
_LEAST_LIKENESS = 0.6
#: The share of the words that must have both sounds. Below it, two insertions are more likely.
_LEAST_SHARE = 0.25


def find_swaps(sets: WordSets, number: int, rows: Array) -> tuple[tuple[int, int, int], ...]:
    filled = rows >= 0
    left, middle, right = filled[:, :-2], filled[:, 1:-1], filled[:, 2:]
    shaped = (
        ~(left & right).any(axis=0) & (left & middle).any(axis=0) & (middle & right).any(axis=0)
    )
    shaped &= ((left | right) & middle).mean(axis=0) >= _LEAST_SHARE
    gains = {
        first: _gain(sets, number, rows[:, first : first + 3])
        for first in np.flatnonzero(shaped).tolist()
    }
    firsts: list[int] = []
    for first in sorted(gains, key=lambda first: -gains[first]):
        if gains[first] > 0 and all(abs(first - other) > 2 for other in firsts):
            firsts.append(first)
    return tuple((first, first + 1, first + 2) for first in sorted(firsts))


def _gain(sets: WordSets, number: int, columns: Array) -> float:
    """What reading these three columns as a swap gains, or 0 if they cannot be one."""
    before, middle, after = (column[column >= 0] for column in columns.T)
    outer = np.append(before, after)
    outer_sounds, inner_sounds = sets.sounds(outer), sets.sounds(middle)
    if any(sound.kind is not Kind.PHONE for sound in outer_sounds + inner_sounds):
        return 0
    if all(sound.phones and sonority(sound) == GLIDE for sound in outer_sounds):
        return 0  # a glide before a vowel in some words and after it in others: two diphthongs
    late, early = (columns[(columns[:, [k, 1]] >= 0).all(axis=1), 1] for k in (0, 2))
    if sets.match(number, late, early).mean() < _LEAST_LIKENESS * _self_score(sets, number, middle):
        return 0
    return float(sets.match(number, before, after).mean()) - _PENALTY * _self_score(
        sets, number, outer
    )


def _self_score(sets: WordSets, number: int, segments: Array) -> float:
    """What these segments score with themselves, on average."""
    return float(sets.match(number, segments, segments).diagonal().mean())

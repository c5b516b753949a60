"""From integer scores to the numbers that users see. kernels/finish.h is the device's twin."""

from collections.abc import Callable
from dataclasses import dataclass
from enum import IntEnum
from typing import Any

import numpy as np
from numpy.typing import DTypeLike

from gpualign._util.ragged import Array

#: The norm of a missing word.
MISSING = -(1 << 30)


class Formula(IntEnum):
    """With s the score, and a and b the two words' norms:"""

    SCORE = 0  #: s / resolution
    RELATIVE = 1  #: 1 - 2s / (a + b), floored at 0; a norm is a word's score with itself
    PER_LENGTH = 2  #: -s / max(a, b); a norm is a word's length, in units of score


@dataclass(frozen=True, eq=False)
class Measure:
    """One division of two integers, so every back end rounds it alike."""

    formula: Formula
    resolution: int
    whole_points: bool
    norms: Array

    def of(self, scores: Array, a: Array, b: Array, dtype: DTypeLike = np.float32) -> Array:
        """The measure of `scores` between the words numbered `a` and `b`, which broadcast."""
        if self.whole_points:
            scores = cut_to_points(scores, self.resolution)
        first, second = self.norms[a], self.norms[b]
        above, below = ratio(self.formula, scores, first, second, np.int32(self.resolution))
        defined = (below > 0) & (np.minimum(first, second) != MISSING)
        divisor = np.where(defined, below.astype(dtype), np.nan)
        result: Array = np.divide(above.astype(dtype), divisor, out=divisor)
        return result


def ratio(
    formula: Formula,
    score: Any,
    first: Any,
    second: Any,
    resolution: Any,
    larger: Callable[[Any, Any], Any] = np.maximum,
) -> tuple[Any, Any]:
    """The two integers to divide, from a score and two norms: arrays, or single numbers."""
    if formula is Formula.RELATIVE:
        both = first + second
        return larger(both - 2 * score, 0), both
    if formula is Formula.PER_LENGTH:
        return larger(-score, 0), larger(first, second)
    return score, resolution


def cut_to_points(scores: Array, resolution: int) -> Array:
    """Scores rounded towards zero to whole points."""
    result: Array = scores - np.fmod(scores, resolution)
    return result

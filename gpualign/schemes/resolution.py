"""Chooses a scheme's resolution, so that rounding its scores to integers does not undo a setting.

The resolution is the number of steps in one point of score.
"""

from collections.abc import Mapping
from typing import Any

import numpy as np

from gpualign._util.ragged import Array

FINEST = 10_000
#: Rounding errors, as shares of a setting's effect. One above the first calls for a finer
#: resolution, which must bring it below the second.
_DISTORTED, _FAITHFUL = 0.25, 0.01

#: For each setting, the scores in points: with that setting, and with 0 in its place.
Effects = Mapping[str, tuple[Array, Array]]


def rounded(points: Any, resolution: int) -> Array:
    """Points as whole steps. Halves round up, even if a float falls just short."""
    steps: Array = np.floor(np.asarray(points, np.float64) * resolution + 0.500001)
    return steps


def fitting(usual: int, points: Array, effects: Effects) -> int:
    """The least multiple of `usual` that holds all these scores exactly, or `usual` if none does.

    If that would still distort a setting, the result is the least multiple that does not.
    """
    found = _exact(usual, points) or usual
    # A setting that is lost even at the finest resolution is no reason to choose a finer one.
    distorted = [
        effect
        for effect in effects.values()
        if _error(effect, found) > _DISTORTED and not is_lost(effect, FINEST)
    ]
    for finer in (found * factor for factor in (1, 2, 5, 10, 20, 50, 100, 200, 500)):
        if finer <= FINEST and all(_error(effect, finer) <= _FAITHFUL for effect in distorted):
            return finer
    return FINEST


def _exact(usual: int, points: Array) -> int | None:
    """The least multiple of `usual` that divides FINEST and makes all `points` whole, if any."""
    steps = points * FINEST
    whole = np.rint(steps)
    if (abs(steps - whole) > 1e-6).any():
        return None
    return FINEST // int(np.gcd.reduce(whole.astype(np.int64), initial=FINEST // usual))


def _error(effect: tuple[Array, Array], resolution: int) -> float:
    scores, without = effect
    meant = scores - without
    held = (rounded(scores, resolution) - rounded(without, resolution)) / resolution
    return float(abs(held - meant).sum() / abs(meant).sum()) if meant.any() else 0


def is_lost(effect: tuple[Array, Array], resolution: int) -> bool:
    """Whether a setting should change some score, but gives the same integers as 0."""
    scores, without = effect
    same = rounded(scores, resolution) == rounded(without, resolution)
    return bool(same.all() and (scores != without).any())


def is_typed(value: object) -> bool:
    """Whether a person could have typed this. An optimiser's long decimals may be nearly 0."""
    return not isinstance(value, float) or f"{value:.12g}" == f"{value:.6g}"

"""Chooses the steps to a point, so that rounding scores to integers does not undo a setting."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from gpualign._util.ragged import Array

FINEST = 10_000
#: The error, as a share of what a setting does, that calls for finer steps; and what they aim at.
_DISTORTED, _FAITHFUL = 0.25, 0.01

#: For each setting, the scores that it bears on, in points: with it, and with 0 in its place.
Effects = Mapping[str, tuple[Array, Array]]


def rounded(points: Any, resolution: int) -> Array:
    """Points as whole steps. Halves go up, whatever floats make of them."""
    steps: Array = np.floor(np.asarray(points, np.float64) * resolution + 0.500001)
    return steps


def fitting(usual: int, points: Array, effects: Effects) -> int:
    """The least multiple of `usual` that holds all these scores exactly, or `usual` if none does.

    Where that would still distort a setting, the least that is faithful to it.
    """
    found = _exact(usual, points) or usual
    # What even the finest steps lose is no reason to make them finer.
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
    """Decimals that someone has typed are exact at a divisor of the finest resolution, if at all."""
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
    """False for the long decimals of an optimiser, which may come arbitrarily close to 0."""
    return not isinstance(value, float) or f"{value:.12g}" == f"{value:.6g}"

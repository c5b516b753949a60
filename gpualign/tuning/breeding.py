"""How a generation's new members come from the kept ones.

Arrays are by population, member and parameter, so all replicates and folds breed at once.
"""

from collections.abc import Callable

import numpy as np

from gpualign._util.ragged import Array
from gpualign.tuning.space import SearchSpace

#: Takes the kept members, best first, and a count. Returns that many new members.
Breeder = Callable[[np.random.Generator, SearchSpace, Array, int], Array]


def _drawn(rng: np.random.Generator, members: Array, count: int, favour: float = 1) -> Array:
    """Draw members with replacement. A `favour` above 1 prefers the fitter ones."""
    chosen = (rng.random((len(members), count)) ** favour * members.shape[1]).astype(np.intp)
    drawn: Array = members[np.arange(len(members))[:, None], chosen]
    return drawn


def _crossed(rng: np.random.Generator, one: Array, other: Array) -> Array:
    """Two-point crossover: `one`, with a run of adjacent parameters taken from `other`."""
    first, last = np.sort(rng.integers(one.shape[2], size=(2, *one.shape[:2], 1)), axis=0)
    position = np.arange(one.shape[2])
    return np.where((position >= first) & (position <= last), other, one)


def paper(rng: np.random.Generator, space: SearchSpace, kept: Array, count: int) -> Array:
    """Downey, Sun & Norquest 2017: a third are random, a third cross kept members with each other,
    and a third cross kept members with the random ones."""
    third = count // 3
    fresh = space.random(rng, len(kept), count - 2 * third)
    among_kept = _crossed(rng, _drawn(rng, kept, third), _drawn(rng, kept, third))
    with_fresh = _crossed(rng, _drawn(rng, kept, third), _drawn(rng, fresh, third))
    return np.concatenate([fresh, among_kept, with_fresh], axis=1)


def differential(rng: np.random.Generator, space: SearchSpace, kept: Array, count: int) -> Array:
    """Differential evolution: the mean of two fit members moves by the difference of two others.

    Steps therefore shrink as the population converges, and follow the directions in which
    parameters trade off against each other. Half of the new members also mutate.
    """
    shape = (len(kept), count, len(space.names))
    step = rng.uniform(0.3, 1, (*shape[:2], 1)) * (
        _drawn(rng, kept, count) - _drawn(rng, kept, count)
    )
    children = (_drawn(rng, kept, count, favour=3) + _drawn(rng, kept, count, favour=3)) / 2 + step
    mutates = (rng.random(shape) < 1.5 / shape[2]) & (rng.random((*shape[:2], 1)) < 0.5)
    size = space.width * 10 ** rng.uniform(-2, -0.3, shape)
    return space.clipped(children + mutates * size * rng.standard_normal(shape))


BREEDERS: dict[str, Breeder] = {"genetic": differential, "paper": paper}

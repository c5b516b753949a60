"""How a generation's new members come from the kept ones.

Arrays are by population, member and parameter, so all replicates and folds breed at once.
"""

from collections.abc import Callable

import numpy as np

from gpualign._util.ragged import Array
from gpualign.tuning.space import Space

#: From the kept members, best first, makes so many new ones.
Breeder = Callable[[np.random.Generator, Space, Array, int], Array]


def _drawn(rng: np.random.Generator, members: Array, count: int, favour: float = 1) -> Array:
    """With replacement. A `favour` above 1 prefers the first."""
    chosen = (rng.random((len(members), count)) ** favour * members.shape[1]).astype(np.intp)
    drawn: Array = members[np.arange(len(members))[:, None], chosen]
    return drawn


def _crossed(rng: np.random.Generator, one: Array, other: Array) -> Array:
    """`one`, with a run of adjacent parameters from `other`."""
    first, last = np.sort(rng.integers(one.shape[2], size=(2, *one.shape[:2], 1)), axis=0)
    position = np.arange(one.shape[2])
    return np.where((position >= first) & (position <= last), other, one)


def paper(rng: np.random.Generator, space: Space, kept: Array, count: int) -> Array:
    """Downey, Sun & Norquest 2017: a third are random, a third cross kept members with each other,
    and a third cross kept members with the random ones."""
    third = count // 3
    fresh = space.random(rng, len(kept), count - 2 * third)
    among_kept = _crossed(rng, _drawn(rng, kept, third), _drawn(rng, kept, third))
    with_fresh = _crossed(rng, _drawn(rng, kept, third), _drawn(rng, fresh, third))
    return np.concatenate([fresh, among_kept, with_fresh], axis=1)


def differential(rng: np.random.Generator, space: Space, kept: Array, count: int) -> Array:
    """A good member moves by the difference of two others, so steps shrink as the population
    agrees, and follow the directions in which parameters trade off. Half also mutate."""
    shape = (len(kept), count, len(space.names))
    step = rng.uniform(0.3, 1, (*shape[:2], 1)) * (
        _drawn(rng, kept, count) - _drawn(rng, kept, count)
    )
    children = (_drawn(rng, kept, count, favour=3) + _drawn(rng, kept, count, favour=3)) / 2 + step
    mutates = (rng.random(shape) < 1.5 / shape[2]) & (rng.random((*shape[:2], 1)) < 0.5)
    size = space.width * 10 ** rng.uniform(-2, -0.3, shape)
    return space.clipped(children + mutates * size * rng.standard_normal(shape))


BREEDERS: dict[str, Breeder] = {"genetic": differential, "paper": paper}

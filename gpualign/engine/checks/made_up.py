"""Made-up tables and words, for comparing a device's kernels with NumPy."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import product

import numpy as np

from gpualign._util.ragged import Array, Ragged, offsets_of
from gpualign.engine.model.recurrence import Recurrence
from gpualign.engine.model.tables import FORBIDDEN, MODES, Expansions, Tables

#: Tables scaled by this do not fit in 16 bits.
WIDE_SCALE = 20_001


def random_tables(
    rng: np.random.Generator,
    mode: str,
    *,
    affine: bool,
    expansions: bool,
    boundaries: bool,
    symbols: int = 6,
    scale: int = 1,
) -> Tables:
    """Few distinct values, so that ties are common. `scale` decides what fits in 16 bits."""

    def draw(low: int, high: int, *shape: int) -> Array:
        values = rng.integers(low, high + 1, shape or symbols) * scale
        return np.triu(values) + np.triu(values, 1).T if shape else values

    match = draw(-4, 4, symbols, symbols)
    np.fill_diagonal(match, draw(3, 6) + 1)
    match[0, 1] = match[1, 0] = FORBIDDEN
    extend = draw(-3, -1)
    rule = Expansions(draw(-2, 0, symbols, symbols), draw(2, 6), draw(-1, 0))
    np.fill_diagonal(rule.half, FORBIDDEN)
    opening = extend + np.append(-scale, draw(-2, 1)[1:]) * affine
    boundary = (np.arange(symbols) >= symbols - 2) & boundaries
    return Tables(mode, match, opening, extend, boundary, rule if expansions else None)


def random_words(rng: np.random.Generator, lengths: Array, symbols: int = 6) -> Ragged:
    return Ragged(rng.integers(symbols, size=lengths.sum(), dtype=np.uint16), offsets_of(lengths))


def every_variant(scale: int = 1) -> Iterator[tuple[str, Tables]]:
    """Named tables that between them need each variant of the cell rule."""
    rng, seen = np.random.default_rng(0), set()
    for mode, free, *flags in product(MODES, *[(False, True)] * 4):
        options = dict(zip(("affine", "expansions", "boundaries"), map(bool, flags), strict=True))
        tables = random_tables(rng, str(mode), scale=scale, **options)
        if free:  # extending a gap costs nothing
            tables = replace(tables, open=tables.open - tables.extend, extend=0 * tables.extend)
        if (variant := Recurrence(tables).variant) not in seen:
            seen.add(variant)
            switches = [name for name, on in (options | {"free": free}).items() if on]
            yield " ".join([str(mode), *switches]), tables


def default_tables(scale: int = 1) -> Tables:
    """Of the variant that the default scheme needs."""
    rng = np.random.default_rng(0)
    return random_tables(
        rng, "global", affine=True, expansions=False, boundaries=False, symbols=40, scale=scale
    )


def trying_words(longest: int = 70) -> Ragged:
    """Of every length class, with some across the edges of strips, teams and blocks."""
    rng = np.random.default_rng(0)
    lengths = np.concatenate([np.arange(18), [6] * 20, rng.integers(1, 9, 10), [32, 33, longest]])
    return random_words(rng, rng.permutation(lengths.clip(max=longest)))

"""Compares a device's kernels with NumPy, on made-up tables and words."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import product

import numpy as np

from gpualign.engine.backend import Backend, silently
from gpualign.engine.grid import Grid
from gpualign.engine.device import Device
from gpualign.engine.device_backend import DeviceBackend
from gpualign.engine.measure import Formula, Measure
from gpualign.engine.numpy_backend import NumpyBackend
from gpualign.engine.recurrence import Recurrence
from gpualign.engine.tables import FORBIDDEN, MODES, Expansions, Tables
from gpualign.ragged import Array, Ragged, offsets_of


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
    for mode, *flags in product(MODES, *[(False, True)] * 3):
        options = dict(zip(("affine", "expansions", "boundaries"), map(bool, flags), strict=True))
        tables = random_tables(rng, str(mode), scale=scale, **options)
        if (variant := Recurrence(tables).variant) not in seen:
            seen.add(variant)
            yield " ".join([str(mode), *(name for name, on in options.items() if on)]), tables


def listed_scores(backend: Backend) -> list[Array]:
    numbers = np.arange(len(backend.words))
    return [backend.raw_scores(numbers, np.roll(numbers, 3), silently, None)]


def listed_paths(backend: Backend) -> list[Array]:
    numbers = np.arange(len(backend.words))
    offsets = offsets_of(backend.words.lengths + np.roll(backend.words.lengths, 3))
    slots = Ragged(np.empty(offsets[-1], np.uint8), offsets)
    return [backend.raw_scores(numbers, np.roll(numbers, 3), silently, slots), slots.values]


def all_pairs(backend: Backend) -> list[Array]:
    numbers = np.arange(len(backend.words))
    grid = Grid(numbers, numbers[::-1])
    norms = backend.words.lengths.astype(np.int32) * (int(backend.recurrence.match.max()) * 7)
    out = np.empty(grid.size, np.float32)
    backend.fill_grid(grid, range(len(numbers)), Measure(Formula.RELATIVE, 1, False, norms), out, silently)
    return [out]


@dataclass(frozen=True)
class Check:
    name: str
    strategy: str
    work: Callable[[Backend], list[Array]]

    def passes(self, device: Device, tables: Tables, words: Ragged) -> bool:
        recurrence = Recurrence(tables)
        expected = self.work(NumpyBackend(recurrence, words))
        found = self.work(DeviceBackend(recurrence, words, device, self.strategy))
        return all(map(np.array_equal, found, expected))


def known_answers(device: Device) -> str:
    """The kernels of the default scheme that the device gets wrong; empty if there are none."""
    rng = np.random.default_rng(0)
    tables = random_tables(rng, "global", affine=True, expansions=False, boundaries=False)
    words = random_words(rng, rng.integers(1, 13, 40))
    checks = [Check("listed pairs", "auto", listed_scores), Check("all pairs", "lanes", all_pairs)]
    return " and ".join(check.name for check in checks if not check.passes(device, tables, words))

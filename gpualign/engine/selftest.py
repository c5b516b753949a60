"""Compares a device's kernels with NumPy, on made-up tables and words."""

import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from itertools import product
from typing import NamedTuple

import numpy as np

from gpualign.engine.backend import Backend, silently
from gpualign.engine.device import Device
from gpualign.engine.device_backend import DeviceBackend
from gpualign.engine.grid import Grid
from gpualign.engine.group_sums import Cells, GroupSums
from gpualign.engine.measure import MISSING, Formula, Measure
from gpualign.engine.numpy_backend import NumpyBackend
from gpualign.engine.parts import reduce_step
from gpualign.engine.population import Family, Trial
from gpualign.engine.recurrence import Recurrence
from gpualign.engine.reductions import Between, Smallest
from gpualign.engine.tables import FORBIDDEN, MODES, Expansions, Tables
from gpualign.errors import BackendError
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
    for mode, free, *flags in product(MODES, *[(False, True)] * 4):
        options = dict(zip(("affine", "expansions", "boundaries"), map(bool, flags), strict=True))
        tables = random_tables(rng, str(mode), scale=scale, **options)
        if free:  # extending a gap costs nothing
            tables = replace(tables, open=tables.open - tables.extend, extend=0 * tables.extend)
        if (variant := Recurrence(tables).variant) not in seen:
            seen.add(variant)
            switches = [name for name, on in (options | {"free": free}).items() if on]
            yield " ".join([str(mode), *switches]), tables


# Each kind of work gives arrays that must be the same on every back end.


def _listed(backend: Backend) -> tuple[Array, Array]:
    numbers = np.arange(len(backend.words))
    return numbers, np.roll(numbers, 3)


def _measure(backend: Backend) -> Measure:
    recurrence = backend.recurrence
    norms = backend.words.lengths * (int(recurrence.match.max()) * recurrence.step * 7)
    return Measure(Formula.RELATIVE, 1, False, np.where(norms, norms, MISSING).astype(np.int32))


def listed_scores(backend: Backend) -> list[Array]:
    out = np.empty(len(backend.words), np.float32)
    backend.fill_pairs(*_listed(backend), _measure(backend), out, silently)
    return [out]


def listed_paths(backend: Backend, own: Ragged | None = None) -> list[Array]:
    a, b = _listed(backend)
    offsets = offsets_of(backend.words.lengths[a] + backend.words.lengths[b])
    slots = Ragged(np.empty(offsets[-1], np.uint8), offsets)
    return [backend.raw_scores(a, b, silently, slots, own), slots.values]


def own_paths(backend: Backend) -> list[Array]:
    a, b = _listed(backend)
    offsets = offsets_of(backend.words.lengths[a] * backend.words.lengths[b])
    scores = np.random.default_rng(0).integers(-4, 9, offsets[-1], np.int32)
    return listed_paths(backend, Ragged(scores, offsets))


def all_pairs(backend: Backend) -> list[Array]:
    grid = Grid(*_listed(backend))
    out = np.empty(grid.size, np.float32)
    backend.fill_grid(grid, range(len(grid.rows)), _measure(backend), out, silently)
    return [out]


def reductions(backend: Backend) -> list[Array]:
    grid, numbers = Grid(*_listed(backend)), np.flatnonzero(backend.words.lengths)
    groups, topics = numbers % 5, numbers // 5 % 3
    has = np.zeros((5, 3), bool)
    has[groups, topics] = True
    kinds = [Smallest(grid, 3), Between(grid, np.float32(0), np.float32(0.9), listed=True)]
    sums = [GroupSums([Cells.of(numbers, groups, topics, 5)], has, mean) for mean in (False, True)]
    steps = (
        reduce_step(kind, _measure(backend), backend, range(len(kind)), silently)
        for kind in (*kinds, *sums)
    )
    return [array for arrays in steps for array in arrays]


def population(tables: Tables, backend: Backend, members: int = 37) -> list[Array]:
    """The gold links each word's first symbols. A member scales all scores, and shifts the gaps'."""
    words = backend.words.take(np.flatnonzero(backend.words.lengths))
    words = words.take(np.arange(len(words) // 2 * 2))
    positions = words.positions() + 1
    shorter = np.repeat(words.lengths.reshape(-1, 2).min(axis=1), 2)
    partners = 2 * positions * (positions <= shorter[words.owners()])

    rule = tables.expansions
    parts = [tables.match, tables.open, tables.extend, *([rule.half] if rule else [])]
    values = np.unique(np.concatenate([part[part > FORBIDDEN] for part in parts]))
    match, opening, extending, *half = (
        np.where(p > FORBIDDEN, np.searchsorted(values, p), p) for p in parts
    )
    expansions = rule and replace(rule, half=half[0])
    formulas = Tables(tables.mode, match, opening, extending, tables.boundary, expansions)
    family = Family.of(formulas, np.column_stack([values, values < 0]), divisor=3)
    trial = Trial(family, words, partners, np.arange(len(words) // 2) % 3)
    coefficients = np.random.default_rng(0).integers(-6, 12, (members, 2))
    return [backend.count_right(trial, coefficients, np.arange(members) % 4)]


@dataclass(frozen=True)
class Check:
    name: str
    strategy: str
    work: Callable[..., list[Array]]
    #: Tables scaled by this do not fit in 16 bits.
    scale: int = 1

    def run(self, backend: Backend, tables: Tables) -> list[Array]:
        return self.work(tables, backend) if self.work is population else self.work(backend)

    def passes(self, device: Device, tables: Tables, words: Ragged) -> bool:
        recurrence = Recurrence(tables)
        expected = self.run(NumpyBackend(recurrence, words), tables)
        found = self.run(DeviceBackend(recurrence, words, device, self.strategy), tables)
        return all(
            np.array_equal(*both, equal_nan=True) for both in zip(found, expected, strict=True)
        )

    def variants(self) -> list[tuple[str, Tables]]:
        """Those that compile to different kernels for this kind of work."""
        every = list(every_variant(self.scale))
        if self.work is own_paths:
            return [(name, t) for name, t in every if t.mode != "local" and not t.expansions]
        if self.work is population:
            return [(name, t) for name, t in every if "boundaries" in name]
        return every[:1] if self.work is reductions else every

    def cells_a_second(self, device: Device) -> float:
        """Of whole calls on made-up words of 3 to 8 symbols, with affine gaps."""
        rng = np.random.default_rng(1)
        tables = default_tables(self.scale)
        for count in (1 << power for power in range(8, 21)):
            words = random_words(rng, rng.integers(3, 9, count), len(tables.match))
            backend = DeviceBackend(Recurrence(tables), words, device, self.strategy)
            self.run(backend, tables)  # a driver may compile again for a new size of launch
            started = time.perf_counter()
            self.run(backend, tables)
            seconds = time.perf_counter() - started
            each = {all_pairs: count, reductions: 3 * count, population: 37 / 2}.get(self.work, 1)
            if count > 256 and (seconds > 0.1 or each * count >= 1 << 26):
                break
        return float(each * count * words.lengths.mean() ** 2 / seconds)


CHECKS = (
    Check("all pairs, 16 bits", "lanes", all_pairs),
    Check("all pairs, 32 bits", "lanes", all_pairs, scale=20_001),
    *(
        Check(f"{name}, {strategy}", strategy, work)
        for strategy in ("lanes", "wavefront")
        for name, work in (
            ("scores", listed_scores),
            ("paths", listed_paths),
            ("own matrices", own_paths),
        )
    ),
    Check("reductions", "lanes", reductions),
    Check("population", "lanes", population),
)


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


def known_answers(device: Device) -> str:
    """The kernels of the default scheme that the device gets wrong; empty if there are none."""
    checks = [Check("listed pairs", "auto", listed_scores), Check("all pairs", "lanes", all_pairs)]
    return " and ".join(
        check.name
        for check in checks
        if not check.passes(device, default_tables(), trying_words(16))
    )


class Result(NamedTuple):
    name: str
    variants: int
    failures: list[str]
    cells_a_second: float


def run_all(
    device: Device, progress: Callable[[int, int], object], *, quick: bool = False
) -> Iterator[Result]:
    """`quick` takes only the variants that sca and aline need."""
    usual = ("global affine", "local expansions")
    plans = [
        (check, [v for v in check.variants() if not quick or v[0] in usual] or check.variants()[:1])
        for check in CHECKS
    ]
    done, total, words = 0, sum(len(variants) for _, variants in plans), trying_words()
    for check, variants in plans:
        failures, rate = [], 0.0
        try:
            for name, tables in variants:
                if not check.passes(device, tables, words):
                    failures.append(name)
                progress(done := done + 1, total)
            rate = check.cells_a_second(device)
        except BackendError as error:
            failures.append(str(error)[:200])
        yield Result(check.name, len(variants), failures, rate)

"""What a back end must do."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator
from functools import cached_property
from typing import Any

import numpy as np

from gpualign.engine.grid import Grid
from gpualign.engine.group_sums import Cells
from gpualign.engine.measure import Measure
from gpualign.engine.population import Trial
from gpualign.engine.recurrence import Recurrence
from gpualign.engine.reductions import Reduced, Reduction
from gpualign.ragged import Array, Ragged, offsets_of

STRATEGIES = ("auto", "lanes", "wavefront")
_LONG_BATCH_CELLS = 1 << 23  # the most that long words may take to make a batch of several

#: Called with the number of pairs finished since the last call.
Advance = Callable[[int], None]


def silently(count: int) -> None:
    """The `Advance` of work that nobody is watching."""


class Backend(ABC):
    """Aligns one set of words under one recurrence. Pairs are given by word number."""

    def __init__(self, recurrence: Recurrence, words: Ragged) -> None:
        self.recurrence = recurrence
        self.words = words

    @cached_property
    def shifts(self) -> Array:
        """What each word adds to `step` times a raw score, to make the true one."""
        return self.recurrence.shifts(self.words)

    @abstractmethod
    def raw_scores(
        self,
        a: Array,
        b: Array,
        advance: Advance,
        slots: Ragged | None = None,
        own: Ragged | None = None,
    ) -> Array:
        """Score the listed pairs, and write their paths into `slots` if it is given.

        `own` has each pair's match scores, row by row, to use in place of the table's.
        """

    @abstractmethod
    def count_right(
        self, trial: Trial, coefficients: Array, held_out: Array, by_pair: bool = False
    ) -> Array:
        """For each member, the pairs that it gets right and those of them in its fold `held_out`;
        or `by_pair`, a 1 for each pair that it gets right."""

    @abstractmethod
    def fill_grid(
        self, grid: Grid, rows: range, measure: Measure, out: Any, advance: Advance
    ) -> None:
        """Write the measure of every pair in these rows into the flat float32 array `out`."""

    @abstractmethod
    def reduce(
        self, reduction: Reduction, items: range, measure: Measure, advance: Advance
    ) -> list[Reduced]:
        """What the reduction gives for each of some runs that make up `items`, in order."""

    def same_topic_sums(
        self, cells: Cells, has: Array, mean: bool, groups: range, measure: Measure
    ) -> Reduced | None:
        """What `GroupSums` gives for cells of the same topic; or None if this back end has no
        quicker way to it than by listed pairs or a grid for each topic."""
        return None

    def fill_pairs(self, a: Array, b: Array, measure: Measure, out: Any, advance: Advance) -> None:
        """Write the measure of each listed pair into the float32 array `out`."""
        out[:] = measure.of(self.true_scores(self.raw_scores(a, b, advance), a, b), a, b)

    def true_scores(self, raw: Array, a: Array, b: Array) -> Array:
        scores: Array = raw * np.int32(self.recurrence.step) + self.shifts[a] + self.shifts[b]
        return scores


def batches(sizes: Array, budget: int) -> Iterator[slice]:
    """Consecutive runs of items whose sizes add up to at most `budget`, or else single items."""
    return runs_within(offsets_of(sizes), budget)


def runs_within(before: Array, budget: int) -> Iterator[slice]:
    """`batches`, given the total size before each item and then before the end."""
    start = 0
    while start < len(before) - 1:
        stop = max(start + 1, int(before.searchsorted(before[start] + budget, "right")) - 1)
        yield slice(start, stop)
        start = stop


def padded_batches(n: Array, m: Array, budget: int) -> Iterator[slice]:
    """Runs of n by m matrices, sorted by n, that fit the budget when padded to the largest."""
    start = 0
    while start < len(n):
        size = int(n[start] * m[start])
        limit = max(budget, min(_LONG_BATCH_CELLS, budget * int(min(n[start], m[start])) // 64))
        ahead = slice(start, start + limit // size + 1)
        counts = np.arange(1, len(n[ahead]) + 1)
        padded = n[ahead] * np.maximum.accumulate(m[ahead]) * counts
        # Padding is worth as much as the overhead of another batch.
        fits = (padded <= limit) & (padded <= np.cumsum(n[ahead] * m[ahead]) + budget // 16)
        stop = start + max(1, int(fits.argmin()) if not fits.all() else len(fits))
        yield slice(start, stop)
        start = stop


def by_lengths(n: Array, m: Array) -> Array:
    """The order that sorts pairs by the first word's length, and then by the second's."""
    return np.lexsort((m.astype(np.uint16), n.astype(np.uint16)))

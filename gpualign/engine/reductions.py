"""Reductions of a grid's results, which are then never all held or copied at once.

Each is written here for NumPy. device_search.py and device_group_sums.py launch their kernels, which
give the same bits.
"""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable
from dataclasses import dataclass

import numpy as np

from gpualign.engine.device import Wait
from gpualign.engine.grid import Band, Grid
from gpualign.memory import require
from gpualign.ragged import Array

#: What a reduction gives for some items. Each array has the items along its first axis, or in order.
Reduced = tuple[Array, ...]


def joined(runs: Iterable[Reduced]) -> Reduced:
    """What consecutive runs of items gave, as if they had been one."""
    by_array = zip(*runs, strict=True)
    return tuple(np.concatenate(parts) if len(parts) > 1 else parts[0] for parts in by_array)


def collector(wait: Wait, result: Callable[[], Reduced]) -> Callable[[], Reduced]:
    """The way to collect a result that is ready once a copy from the device has arrived."""

    def collect() -> Reduced:
        wait()
        return result()

    return collect


class Reduction(ABC):
    """Works through *items*, such as rows, in runs. A band's results are float32, row by row."""

    @abstractmethod
    def __len__(self) -> int: ...

    @abstractmethod
    def pairs_before(self) -> Array:
        """For each item and then for the end, how many pairs the items before it need."""

    @abstractmethod
    def stop(self, start: int, limit: int, pairs: int) -> int:
        """The end of a run from `start` in which no band has many more than `pairs`."""

    @abstractmethod
    def in_numpy(self, items: range, results: Callable[[Band], Array]) -> Reduced: ...


@dataclass(frozen=True, eq=False)
class _ByRow(Reduction):
    grid: Grid

    def __len__(self) -> int:
        return len(self.grid.rows)

    def pairs_before(self) -> Array:
        before: Array = self.grid.start(np.arange(len(self) + 1))
        return before

    def stop(self, start: int, limit: int, pairs: int) -> int:
        return self.grid.band(start, limit, pairs).bottom

    def band(self, items: range) -> Band:
        return Band(self.grid, items.start, items.stop)


@dataclass(frozen=True, eq=False)
class Smallest(_ByRow):
    """Each row's k smallest distances, as columns and values. Ties go to the lower column.

    A float32 that is not negative sorts as its bits do, with NaN last, so a candidate is one
    64-bit key: those bits, and then its column.
    """

    k: int

    def in_numpy(self, items: range, results: Callable[[Band], Array]) -> Reduced:
        bits = results(self.band(items)).reshape(len(items), -1).view(np.uint32)
        keys = bits.astype(np.uint64) << np.uint64(32) | np.arange(bits.shape[1], dtype=np.uint64)
        keys.partition(self.k - 1, axis=1)
        return self.unpacked(keys[:, : self.k])

    @staticmethod
    def unpacked(keys: Array) -> Reduced:
        keys = np.sort(keys, axis=1)
        values = (keys >> np.uint64(32)).astype(np.uint32).view(np.float32)
        columns = keys.view(np.int64)
        columns &= 0xFFFFFFFF
        columns[np.isnan(values)] = -1
        return columns, values


@dataclass(frozen=True, eq=False)
class Between(_ByRow):
    """How many of each row's values are from `low` to `high`; then, if `listed`, their columns in
    order, and the values."""

    low: np.float32
    high: np.float32
    listed: bool

    def in_numpy(self, items: range, results: Callable[[Band], Array]) -> Reduced:
        values = results(self.band(items)).reshape(len(items), -1)
        inside = (values >= self.low) & (values <= self.high)
        counts = inside.sum(axis=1)
        if not self.listed:
            return (counts,)
        require(8 * int(counts.sum()), "The matches", "Narrow the search.")
        columns = np.broadcast_to(np.arange(values.shape[1], dtype=np.int32), values.shape)
        return counts, columns[inside], values[inside]

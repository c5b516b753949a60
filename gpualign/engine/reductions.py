"""Reductions of a grid's results, which are then never all held or copied at once.

Each is written for NumPy and for the devices, and gives the same bits on both.
"""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable
from dataclasses import dataclass

import numpy as np

from gpualign.engine.device import Buffer, Device, Wait
from gpualign.engine.grid import Band, Grid
from gpualign.memory import allocate
from gpualign.ragged import Array, offsets_of

#: What a reduction gives for some items. Each array has the items along its first axis, or in order.
Reduced = tuple[Array, ...]


def joined(runs: Iterable[Reduced]) -> Reduced:
    """What consecutive runs of items gave, as if they had been one."""
    return tuple(map(np.concatenate, zip(*runs, strict=True)))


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

    @abstractmethod
    def on_device(
        self, items: range, results: Callable[[Band], Buffer], device: Device
    ) -> Callable[[], Reduced]:
        """Launch the work, and return the way to collect it."""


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

    def _band(self, items: range) -> Band:
        return Band(self.grid, items.start, items.stop)

    @staticmethod
    def _threads(device: Device) -> int:
        """To each row."""
        return device.limits.group_size if device.limits.gpu_shape else 1


@dataclass(frozen=True, eq=False)
class Smallest(_ByRow):
    """Each row's k smallest distances, as columns and values. Ties go to the lower column.

    A float32 that is not negative sorts as its bits do, with NaN last, so a candidate is one
    64-bit key: those bits, and then its column.
    """

    k: int

    def stop(self, start: int, limit: int, pairs: int) -> int:
        return min(super().stop(start, limit, pairs), start + max(1, pairs // (128 * self.k)))

    def in_numpy(self, items: range, results: Callable[[Band], Array]) -> Reduced:
        bits = results(self._band(items)).reshape(len(items), -1).view(np.uint32)
        keys = bits.astype(np.uint64) << np.uint64(32) | np.arange(bits.shape[1], dtype=np.uint64)
        keys.partition(self.k - 1, axis=1)
        return self._unpacked(keys[:, : self.k])

    def on_device(
        self, items: range, results: Callable[[Band], Buffer], device: Device
    ) -> Callable[[], Reduced]:
        keys, threads = np.empty((len(items), self.k), np.uint64), self._threads(device)
        heaps, found = device.allocate(keys.nbytes * threads), device.allocate(keys.nbytes)
        arguments = results(self._band(items)), len(self.grid.columns), self.k, heaps, found
        device.launch(
            "select",
            "smallest",
            {},
            len(items),
            *arguments,
            group_size=threads,
            shared_bytes=8 * threads,
        )
        return collector(device.receive(found, keys), lambda: self._unpacked(keys))

    @staticmethod
    def _unpacked(keys: Array) -> Reduced:
        keys = np.sort(keys, axis=1)
        values = (keys >> np.uint64(32)).astype(np.uint32).view(np.float32)
        return np.where(np.isnan(values), -1, keys.astype(np.uint32).astype(np.int64)), values


@dataclass(frozen=True, eq=False)
class Between(_ByRow):
    """How many of each row's values are from `low` to `high`; then, if `listed`, their columns in
    order, and the values."""

    low: np.float32
    high: np.float32
    listed: bool

    def in_numpy(self, items: range, results: Callable[[Band], Array]) -> Reduced:
        values = results(self._band(items)).reshape(len(items), -1)
        inside = (values >= self.low) & (values <= self.high)
        counts = inside.sum(axis=1)
        if not self.listed:
            return (counts,)
        return counts, np.nonzero(inside)[1].astype(np.int32), values[inside]

    def on_device(
        self, items: range, results: Callable[[Band], Buffer], device: Device
    ) -> Callable[[], Reduced]:
        values, threads = results(self._band(items)), self._threads(device)
        counts = np.empty((len(items), threads), np.int32)

        def launch(listing: bool, *buffers: Buffer) -> None:
            bounds = self.low.view(np.int32), self.high.view(np.int32)
            arguments = values, len(self.grid.columns), *bounds, listing, *buffers
            device.launch("select", "between", {}, len(items), *arguments, group_size=threads)

        counted, unused = device.allocate(counts.nbytes), device.allocate(0)
        launch(False, counted, unused, unused)
        wait = device.receive(counted, counts)
        if not self.listed:
            return collector(wait, lambda: (counts.sum(axis=1),))
        wait()
        starts = offsets_of(counts.ravel())
        arrays = [
            allocate((int(starts[-1]),), kind, "Narrow the search.")
            for kind in (np.int32, np.float32)
        ]
        buffers = [device.allocate(array.nbytes) for array in arrays]
        launch(True, device.upload_ints(starts), *buffers)
        waits = list(map(device.receive, buffers, arrays))

        def collect() -> Reduced:
            for wait in waits:
                wait()
            totals = counts.sum(axis=1)
            order = (
                np.lexsort((arrays[0], np.repeat(items, totals))) if threads > 1 else slice(None)
            )
            return totals, arrays[0][order], arrays[1][order]

        return collect

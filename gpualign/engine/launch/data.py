"""A job's tables and words on a device, as kernels/tables.h reads them."""

from collections import deque
from collections.abc import Callable
from functools import cached_property
from typing import NamedTuple

import numpy as np

from gpualign._util.ragged import Array, Ragged
from gpualign.engine.launch.plan import Plan
from gpualign.engine.model.backend import Advance
from gpualign.engine.model.grid import Cache
from gpualign.engine.model.recurrence import Recurrence
from gpualign.engine.model.reductions import Reduced
from gpualign.engine.runtime.device import Argument, Buffer, Device, Wait
from gpualign.engine.runtime.layouts import TABLES, with_read_ahead


class Workspaces:
    """Memory that one launch leaves for the next with the same purpose."""

    def __init__(self, device: Device) -> None:
        self._device = device
        self._kept: dict[str, tuple[int, Buffer]] = {}

    def get(self, purpose: str, size: int) -> Buffer:
        if size > self._kept.get(purpose, (-1,))[0]:
            self._kept.pop(purpose, None)
            self._kept[purpose] = size, self._device.allocate(size)
        return self._kept[purpose][1]


class DeviceData:
    def __init__(self, device: Device, recurrence: Recurrence, words: Ragged) -> None:
        self.device = device
        self.recurrence = recurrence
        self.words = words
        self.switches: dict[str, int] = recurrence.variant._asdict()
        self.symbol_count = recurrence.nothing + 1

        rule, unread = recurrence.expansions, np.zeros(self.symbol_count, np.int32)
        by_name = {
            "gaps": recurrence.gaps,
            "boundary": recurrence.boundary,
            "shift": recurrence.shift,
            "single": rule.single if rule else unread,
            "pair": rule.pair if rule else unread,
            "match": recurrence.match,
            "halfway": rule.half if rule else unread[:0],
        }
        in_order = [by_name[name].ravel() for name in TABLES]
        self._table_data = device.upload(np.concatenate(in_order, dtype=np.int32))
        self.workspaces = Workspaces(device)
        #: Makes something on first use, and keeps it for the rest of the job.
        self.get_or_make = Cache().get_or_make

    def tables_with(self, words: Ragged) -> dict[str, Argument]:
        """The arguments that TABLE_PARAMETERS declares, for a kernel that needs only these words."""
        return {
            "table_data": self._table_data,
            "symbol_count": self.symbol_count,
            "symbols": self.device.upload(np.ascontiguousarray(words.values, np.uint16)),
            "offsets": self.device.upload_ints(words.offsets),
        }

    @cached_property
    def tables(self) -> dict[str, Argument]:
        """The arguments that TABLE_PARAMETERS declares, with all the job's words."""
        return self.tables_with(self.words)

    def constant(self, array: Array) -> Buffer:
        """The integers of an array that stays the same for the rest of the job, with READ_AHEAD more."""
        # Keeping the array too stops another from taking its id.
        return self.get_or_make(
            id(array), lambda: (array, self.device.upload(with_read_ahead(array, np.int32)))
        )[1]


class Pacer:
    """Keeps the host just ahead of the device, so that progress is true and Ctrl-C is heard."""

    def __init__(self, device: Device, cells: int, advance: Advance) -> None:
        self._device, self._budget, self._advance = device, cells, advance
        self._cells = self._pairs = 0
        self._marks: deque[tuple[Wait, int]] = deque()

    def launched(self, cells: int, pairs: int = 0) -> None:
        self._cells += cells
        self._pairs += pairs
        if self._cells >= self._budget // 2:
            self._marks.append((self._device.mark(), self._pairs))
            self._cells = self._pairs = 0
            if len(self._marks) > 1:
                wait, pairs = self._marks.popleft()
                wait()
                self._advance(pairs)

    def finish(self) -> None:
        """Report the rest, once all results have been collected."""
        self._advance(self._pairs + sum(pairs for _, pairs in self._marks))


class Launcher(NamedTuple):
    """All that launch code works with."""

    data: DeviceData
    plan: Plan
    pacer: Pacer


def collector(wait: Wait, result: Callable[[], Reduced]) -> Callable[[], Reduced]:
    """The way to collect a result that is ready once a copy from the device has arrived."""

    def collect() -> Reduced:
        wait()
        return result()

    return collect

"""A job's tables and words on a device, as kernels/tables.h reads them."""

from collections import deque

import numpy as np

from gpualign.engine.backend import Advance
from gpualign.engine.device import Buffer, Device, Wait
from gpualign.engine.measure import Measure
from gpualign.engine.recurrence import Recurrence
from gpualign.ragged import Ragged

#: The switches of a kernel that has one 32-bit score to a thread.
ONE_LANE = {"width": 1, "narrow": False}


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

        rule, unused = recurrence.expansions, np.zeros(self.symbol_count, np.int32)
        parts = [recurrence.gaps, recurrence.boundary]
        parts += [rule.single, rule.pair] if rule else [unused, unused]
        parts += [recurrence.match, rule.half] if rule else [recurrence.match]
        #: TABLE_PARAMETERS
        self.tables = (
            device.upload(np.concatenate([part.ravel() for part in parts], dtype=np.int32)),
            self.symbol_count,
            device.upload(np.ascontiguousarray(words.values, np.uint16)),
            device.upload_ints(words.offsets),
        )
        #: For a kernel's parameter that it will not read.
        self.unused = device.allocate(0)
        self.workspaces = Workspaces(device)

    def measure_arguments(self, measure: Measure) -> tuple[int, ...]:
        """MEASURE_PARAMETERS"""
        return self.recurrence.step, measure.formula, measure.resolution, measure.whole_points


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
            self._wait(ahead=1)

    def finish(self) -> None:
        self._wait(ahead=0)

    def _wait(self, ahead: int) -> None:
        self._marks.append((self._device.mark(), self._pairs))
        self._cells = self._pairs = 0
        while len(self._marks) > ahead:
            wait, pairs = self._marks.popleft()
            wait()
            self._advance(pairs)

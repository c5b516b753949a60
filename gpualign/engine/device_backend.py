"""The back end for CUDA and OpenCL: it cuts work to the device's memory, and collects results."""

from collections.abc import Callable
from contextlib import suppress
from functools import cached_property
from typing import Any

import numpy as np

from gpualign.engine.backend import Advance, Backend, Grid
from gpualign.engine.device import Buffer, Device, DeviceMemoryError, Wait
from gpualign.engine.device_data import ONE_LANE, DeviceData, Pacer
from gpualign.engine.device_grid import GridLauncher
from gpualign.engine.device_pairs import Pairs, launch_pairs, length_classes
from gpualign.engine.measure import Measure
from gpualign.engine.planner import Plan
from gpualign.engine.recurrence import Recurrence
from gpualign.errors import BackendError
from gpualign.ragged import Array, Ragged

#: Starts the work from an item on. Returns the item that it stops before, and how to collect it.
Piece = Callable[[int, Pacer], tuple[int, list[Wait]]]


class DeviceBackend(Backend):
    def __init__(self, recurrence: Recurrence, words: Ragged, device: Device, strategy: str) -> None:
        super().__init__(recurrence, words)
        self.device = device
        self.plan = Plan.make(device.limits, strategy)

    @cached_property
    def data(self) -> DeviceData:
        return DeviceData(self.device, self.recurrence, self.words)

    def raw_scores(self, a: Array, b: Array, advance: Advance, slots: Ragged | None) -> Array:
        device, scores = self.device, np.empty(len(a), np.int32)

        def piece(start: int, pacer: Pacer) -> tuple[int, list[Wait]]:
            stop = self._pairs_stop(start, len(a), slots)
            arrays = [scores[start:stop]]
            if slots is not None:
                arrays.append(slots.values[slots.offsets[start] : slots.offsets[stop]])
            buffers = [device.output(array) for array in arrays]
            path_buffers = None
            if slots is not None:
                offsets = slots.offsets[start:stop] - slots.offsets[start]
                path_buffers = device.upload_ints(offsets), buffers[1]
            self._launch_listed(pacer, a[start:stop], b[start:stop], buffers[0], path_buffers)
            return stop, list(map(device.receive, buffers, arrays))

        self.in_pieces(len(a), piece, advance)
        return scores

    def fill_pairs(self, a: Array, b: Array, measure: Measure, out: Any, advance: Advance) -> None:
        device = self.device

        def piece(start: int, pacer: Pacer) -> tuple[int, list[Wait]]:
            stop = self._pairs_stop(start, len(a), None)
            raw, results = device.allocate(4 * (stop - start)), device.output(out[start:stop])
            pairs = self._launch_listed(pacer, a[start:stop], b[start:stop], raw, None)
            device.launch(
                *("finish", "finish_pairs", ONE_LANE, -(-(stop - start) // device.limits.group_size)),
                *(*self.data.measure_arguments(measure), raw, pairs.first, pairs.second),
                stop - start,
                *(device.upload_ints(self.shifts), device.upload_ints(measure.norms), results),
            )
            return stop, [device.receive(results, out[start:stop])]

        self.in_pieces(len(a), piece, advance)

    def fill_grid(self, grid: Grid, measure: Measure, out: Any, advance: Advance) -> None:
        launcher: GridLauncher | None = None
        planned = None

        def piece(top: int, pacer: Pacer) -> tuple[int, list[Wait]]:
            nonlocal launcher, planned
            launcher = launcher or GridLauncher(self.data, self.shifts, grid, measure)
            if planned is not self.plan:
                launcher.release()
                planned = self.plan
            bottom = top + launcher.band_height(self.plan, top)
            band = out[grid.start(top) : grid.start(bottom)]
            results = self.device.output(band)
            launcher.launch(self.plan, pacer, np.arange(top, bottom), results)
            return bottom, [self.device.receive(results, band)]

        self.in_pieces(len(grid.rows), piece, advance)

    def in_pieces(self, count: int, piece: Piece, advance: Advance) -> None:
        """Do `count` items, collecting each piece while the device works on the next.

        When the device runs out of memory, go on from the last piece collected with smaller ones.
        """
        collected = 0
        while collected < count:
            pacer = Pacer(self.device, self.plan.launch_cells, advance)
            started = collected
            waits: list[Wait] = []
            try:
                while collected < count:
                    earlier, earlier_waits = started, waits
                    started, waits = piece(started, pacer) if started < count else (count, [])
                    for wait in earlier_waits:
                        wait()
                    collected = earlier
                pacer.finish()
            except DeviceMemoryError as error:
                if not (smaller := self.plan.shrunk()):
                    raise BackendError(
                        f"The device has no memory left ({error}). Close other programs that use "
                        "it, or choose another back end."
                    ) from error
                self.plan = smaller
            finally:
                # Kernels may be writing straight into host memory, which must outlive them.
                with suppress(DeviceMemoryError):
                    self.device.mark()()

    def _pairs_stop(self, start: int, count: int, slots: Ragged | None) -> int:
        stop = min(count, start + max(1, self.plan.band_bytes // 64))
        if slots is not None:
            fitting = np.searchsorted(slots.offsets, slots.offsets[start] + self.plan.band_bytes)
            stop = min(stop, max(start + 1, int(fitting) - 1))
        return stop

    def _launch_listed(
        self, pacer: Pacer, a: Array, b: Array, raw: Buffer, slots: tuple[Buffer, Buffer] | None
    ) -> Pairs:
        upload, lengths = self.device.upload_ints, self.words.lengths
        if self.words.longest <= self.plan.length_classes[0]:
            order, classes = None, [(len(a), self.words.longest)]
        else:
            order, classes = length_classes(self.plan, lengths[a], lengths[b])
        on_device = None if order is None else upload(order)
        pairs, base = Pairs(upload(a), upload(b), raw, order=on_device, slots=slots), 0
        for count, longest in classes:
            launch_pairs(self.data, self.plan, pacer, pairs, base, count, longest)
            base += count
        return pairs

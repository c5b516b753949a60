"""The back end for CUDA and OpenCL: it cuts work to the device's memory, and collects results."""

from collections.abc import Callable
from contextlib import suppress
from functools import cached_property
from typing import Any

import numpy as np

from gpualign.engine.backend import Advance, Backend, silently
from gpualign.engine.device import Buffer, Device, DeviceMemoryError, Wait
from gpualign.engine.device_data import ONE_LANE, DeviceData, Pacer
from gpualign.engine.device_grid import GridLauncher
from gpualign.engine.device_pairs import Pairs, launch_pairs, length_classes
from gpualign.engine.device_population import TrialLauncher
from gpualign.engine.grid import Band, Grid
from gpualign.engine.measure import Measure
from gpualign.engine.planner import Plan
from gpualign.engine.population import Trial
from gpualign.engine.recurrence import Recurrence
from gpualign.engine.reductions import Reduced, Reduction
from gpualign.errors import BackendError
from gpualign.ragged import Array, Ragged

#: Starts the work from an item on. Returns the item that it stops before, and how to collect it.
Piece = Callable[[int, Pacer], tuple[int, list[Wait]]]


class DeviceBackend(Backend):
    def __init__(
        self, recurrence: Recurrence, words: Ragged, device: Device, strategy: str
    ) -> None:
        super().__init__(recurrence, words)
        self.device = device
        self.plan = Plan.make(device.limits, strategy)
        self._launchers: dict[tuple[Grid, Measure], GridLauncher] = {}
        self._trials: dict[Trial, TrialLauncher] = {}

    @cached_property
    def data(self) -> DeviceData:
        return DeviceData(self.device, self.recurrence, self.words)

    def raw_scores(
        self,
        a: Array,
        b: Array,
        advance: Advance,
        slots: Ragged | None = None,
        own: Ragged | None = None,
    ) -> Array:
        device, scores = self.device, np.empty(len(a), np.int32)

        def piece(start: int, pacer: Pacer) -> tuple[int, list[Wait]]:
            run = slice(start, self._pairs_stop(start, len(a), slots, own))
            arrays, more = [scores[run]], {}
            buffers = [device.output(arrays[0])]
            if slots is not None:
                part = slots.part(run)
                arrays.append(part.values)
                buffers.append(device.output(part.values))
                more["slots"] = device.upload_ints(part.offsets), buffers[1]
            if own is not None:
                part = own.part(run)
                more["own"] = device.upload_ints(part.offsets), device.upload_ints(part.values)
            self._launch_listed(pacer, a[run], b[run], buffers[0], **more)
            return run.stop, list(map(device.receive, buffers, arrays))

        self.in_pieces(range(len(a)), piece, advance)
        return scores

    def count_right(
        self, trial: Trial, coefficients: Array, held_out: Array, by_pair: bool = False
    ) -> Array:
        counts = np.empty((len(coefficients), len(trial) if by_pair else 2), np.int32)

        def piece(start: int, pacer: Pacer) -> tuple[int, list[Wait]]:
            if trial not in self._trials:
                self._trials[trial] = TrialLauncher(self.device, trial)
            launcher = self._trials[trial]
            run = slice(start, min(len(counts), start + launcher.most_members(self.plan)))
            return run.stop, [
                launcher.launch(
                    self.plan, pacer, coefficients[run], held_out[run], by_pair, counts[run]
                )
            ]

        self.in_pieces(range(len(counts)), piece, silently)
        return counts

    def fill_pairs(self, a: Array, b: Array, measure: Measure, out: Any, advance: Advance) -> None:
        device = self.device

        def piece(start: int, pacer: Pacer) -> tuple[int, list[Wait]]:
            stop = self._pairs_stop(start, len(a))
            own = out[start:stop]
            raw, results = device.allocate(4 * (stop - start)), device.output(own)
            pairs = self._launch_listed(pacer, a[start:stop], b[start:stop], raw)
            device.launch(
                "finish", "finish_pairs", ONE_LANE, -(-(stop - start) // device.limits.group_size),
                *self.data.measure_arguments(measure), *self.data.tables,
                raw, pairs.first, pairs.second, stop - start,
                device.upload_ints(self.recurrence.shift), device.upload_ints(measure.norms), results,
            )  # fmt: skip
            return stop, [device.receive(results, own)]

        self.in_pieces(range(len(a)), piece, advance)

    def fill_grid(
        self, grid: Grid, rows: range, measure: Measure, out: Any, advance: Advance
    ) -> None:
        def piece(top: int, pacer: Pacer) -> tuple[int, list[Wait]]:
            band = grid.band(top, rows.stop, self.plan.band_bytes // 4)
            own = out[grid.start(top) - grid.start(rows.start) :][: band.size]
            results = self.device.output(own)
            self._launcher(grid, measure).launch(self.plan, pacer, band, results)
            return band.bottom, [self.device.receive(results, own)]

        self.in_pieces(rows, piece, advance)

    def reduce(
        self, reduction: Reduction, items: range, measure: Measure, advance: Advance
    ) -> list[Reduced]:
        found: list[Reduced] = []

        def piece(start: int, pacer: Pacer) -> tuple[int, list[Wait]]:
            def results(band: Band) -> Buffer:
                buffer = self.data.workspaces.get("band", 4 * band.size)
                self._launcher(band.grid, measure).launch(self.plan, pacer, band, buffer)
                return buffer

            run = range(start, reduction.stop(start, items.stop, self.plan.reduced_bytes // 4))
            collect = reduction.on_device(run, results, self.device)
            return run.stop, [lambda: found.append(collect())]

        self.in_pieces(items, piece, advance)
        return found

    def _launcher(self, grid: Grid, measure: Measure) -> GridLauncher:
        if (grid, measure) not in self._launchers:
            self._launchers[grid, measure] = GridLauncher(self.data, self.shifts, grid, measure)
        return self._launchers[grid, measure]

    def in_pieces(self, items: range, piece: Piece, advance: Advance) -> None:
        """Do the items, collecting each piece while the device works on the next.

        When the device runs out of memory, go on from the last piece collected with smaller ones.
        """
        collected = items.start
        while collected < items.stop:
            pacer = Pacer(self.device, self.plan.launch_cells, advance)
            started = collected
            waits: list[Wait] = []
            try:
                while collected < items.stop:
                    earlier, earlier_waits = started, waits
                    started, waits = (
                        piece(started, pacer) if started < items.stop else (started, [])
                    )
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
                self.__dict__.pop("data", None)  # with its workspaces
                self._launchers.clear()
                self._trials.clear()
            finally:
                # Kernels may be writing straight into host memory, which must outlive them.
                with suppress(DeviceMemoryError):
                    self.device.mark()()

    def _pairs_stop(self, start: int, count: int, *by_pair: Ragged | None) -> int:
        stop = min(count, start + max(1, self.plan.band_bytes // 64))
        for values in filter(None, by_pair):
            most = values.offsets[start] + self.plan.band_bytes // values.values.itemsize
            stop = min(stop, max(start + 1, int(np.searchsorted(values.offsets, most)) - 1))
        return stop

    def _launch_listed(self, pacer: Pacer, a: Array, b: Array, raw: Buffer, **more: Any) -> Pairs:
        upload, lengths = self.device.upload_ints, self.words.lengths
        if self.words.longest <= self.plan.length_classes[0]:
            order, classes = None, [(len(a), self.words.longest)]
        else:
            order, classes = length_classes(self.plan, lengths[a], lengths[b])
        on_device = None if order is None else upload(order)
        pairs, base = Pairs(upload(a), upload(b), raw, order=on_device, **more), 0
        for count, longest in classes:
            launch_pairs(self.data, self.plan, pacer, pairs, base, count, longest)
            base += count
        return pairs

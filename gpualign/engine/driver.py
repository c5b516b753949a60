"""The engine's front: picks a back end for a job, and runs each shape of work on it."""

import os
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any, TypeVar

import numpy as np

from gpualign.engine import paths
from gpualign.engine.backend import STRATEGIES, Advance, Backend, Grid
from gpualign.engine.device import Device, log
from gpualign.engine.device_backend import DeviceBackend
from gpualign.engine.devices import APIS, HOW_TO_GET, registry
from gpualign.engine.measure import Measure
from gpualign.engine.numpy_backend import NumpyBackend
from gpualign.engine.recurrence import Recurrence, Variant
from gpualign.errors import BackendError, check_choice
from gpualign.ragged import Array, Ragged, offsets_of

BACKENDS = ("auto", *APIS, "numpy")
#: Called with the pairs done so far, and the pairs in all.
Progress = Callable[[int, int], object]

# `auto` stays with NumPy until it has spent about as long there as starting a device takes.
_CELLS_TO_START_A_DEVICE = 25_000_000
_CELLS_A_CALL = 10_000  # NumPy's fixed cost for one call, in cells
_numpy_cells: Counter[Variant] = Counter()

T = TypeVar("T")


@dataclass(frozen=True)
class Placement:
    """Where and how a job runs. None of it changes the result."""

    backend: str = field(default_factory=lambda: os.environ.get("GPUALIGN_BACKEND") or "auto")
    device: int | str | None = field(default_factory=lambda: os.environ.get("GPUALIGN_DEVICE") or None)
    strategy: str = "auto"
    progress: Progress | None = None

    def __post_init__(self) -> None:
        check_choice("backend", self.backend, BACKENDS)
        check_choice("strategy", self.strategy, STRATEGIES)

    def open(self) -> Device | None:
        """The device to use, or None for NumPy. One that was asked for must be there."""
        if self.backend == "numpy":
            return None
        named = self.backend != "auto"
        insist = named or self.device is not None
        faults = []
        for api in (self.backend,) if named else APIS:
            try:
                return registry.best(api, self.device, insist=insist)
            except BackendError as error:
                faults.append(f"The {api} back end is not available: {error}.")
        if insist:
            raise BackendError(" ".join([*faults, HOW_TO_GET.get(self.backend, "")]).strip())
        return None


class Engine:
    """Aligns `words`, given by number, under one recurrence. `cells` estimates the whole job."""

    def __init__(self, recurrence: Recurrence, words: Ragged, where: Placement, cells: int) -> None:
        recurrence.check_range(words.longest)
        self._recurrence, self._words, self._where = recurrence, words, where
        self._automatic = where.backend == "auto" and where.device is None
        worth_it = not self._automatic or _repays_a_device(recurrence.variant, cells)
        self._use(where.open() if worth_it else None)

    def _use(self, device: Device | None) -> None:
        self.device = device
        self._backend: Backend = (
            DeviceBackend(self._recurrence, self._words, device, self._where.strategy)
            if device
            else NumpyBackend(self._recurrence, self._words)
        )

    def run(self, pairs: int, work: Callable[[Backend, Advance], T], *, quiet: bool = False) -> T:
        """Do some work, and again on the next best back end if `auto` chose one that fails."""
        report = None if quiet else self._where.progress
        done = 0

        def advance(count: int) -> None:
            nonlocal done
            done += count
            if report:
                report(min(done, pairs), pairs)

        while True:
            try:
                return work(self._backend, advance)
            except BackendError as error:
                if not (self._automatic and self.device):
                    raise
                log.warning("%s failed, so another back end takes over: %s", self.device.name, error)
                registry.give_up(self.device, str(error))
                self._use(self._where.open())
                done = 0

    def scores(self, a: Array, b: Array, *, quiet: bool = False) -> Array:
        raw = self.run(len(a), lambda on, advance: on.raw_scores(a, b, advance, None), quiet=quiet)
        return self._backend.true_scores(raw, a, b)

    def paths(self, a: Array, b: Array) -> paths.Paths:
        offsets = offsets_of(self._words.lengths[a] + self._words.lengths[b])
        slots = Ragged(np.empty(offsets[-1], np.uint8), offsets)
        raw = self.run(len(a), lambda on, advance: on.raw_scores(a, b, advance, slots))
        return paths.Paths(self._backend.true_scores(raw, a, b), paths.compact(slots))

    def fill_pairs(self, a: Array, b: Array, measure: Measure, out: Any) -> None:
        self.run(len(a), lambda on, advance: on.fill_pairs(a, b, measure, out, advance))

    def fill_grid(self, grid: Grid, measure: Measure, out: Any) -> None:
        if grid.size:
            self.run(grid.size, lambda on, advance: on.fill_grid(grid, measure, out, advance))


def _repays_a_device(variant: Variant, cells: int) -> bool:
    if any(device.has_compiled(variant._asdict()) for device in registry.opened()):
        return True
    _numpy_cells[variant] += cells + _CELLS_A_CALL
    return _numpy_cells[variant] >= _CELLS_TO_START_A_DEVICE

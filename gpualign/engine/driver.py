"""The engine's front: picks a back end for a job, and runs each shape of work on it."""

import os
from collections import Counter
from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass, field, fields
from functools import cache
from typing import Any, TypeVar

import numpy as np

from gpualign.engine import paths
from gpualign.engine.backend import STRATEGIES, Advance, Backend, silently
from gpualign.engine.device import Device, WrongProgramError, log
from gpualign.engine.device_backend import DeviceBackend
from gpualign.engine.devices import APIS, HOW_TO_GET, registry
from gpualign.engine.numpy_backend import NumpyBackend
from gpualign.engine.planner import STRATEGY_WITHOUT
from gpualign.engine.recurrence import Recurrence, Variant
from gpualign.errors import BackendError, InputError, check_choice
from gpualign.ragged import Array, Ragged, looked_up, offsets_of

BACKENDS = ("auto", *APIS, "numpy")
#: Called with the pairs done so far, and the pairs in all.
Progress = Callable[[int, int], object]

# `auto` stays with NumPy until it has spent about as long there as starting a device takes.
_CELLS_TO_START_A_DEVICE = 25_000_000
_CELLS_A_CALL = 10_000  # NumPy's fixed cost for one call, in cells
_numpy_cells: Counter[Variant] = Counter()
_CLIENT_USES = ("submit", "cancel", "nthreads")

T = TypeVar("T")


@dataclass(frozen=True)
class Placement:
    """Where and how a job runs. None of it changes the result."""

    backend: str = field(default_factory=lambda: os.environ.get("GPUALIGN_BACKEND") or "auto")
    device: int | str | None = field(
        default_factory=lambda: os.environ.get("GPUALIGN_DEVICE") or None
    )
    strategy: str = "auto"
    progress: Progress | None = None
    #: A Dask client, whose workers each use their own best device.
    client: Any = None

    def __post_init__(self) -> None:
        check_choice("backend", self.backend, BACKENDS)
        check_choice("strategy", self.strategy, STRATEGIES)
        if self.client is not None and not all(hasattr(self.client, name) for name in _CLIENT_USES):
            raise InputError(
                f"client must be a Dask client, not {type(self.client).__name__} {self.client!r}. "
                "Make one with distributed.Client(address_or_cluster)."
            )

    @classmethod
    def chosen(cls, options: Mapping[str, Any]) -> "Placement":
        """From those of a call's options that are its fields, and are not None."""
        return cls(
            **{f.name: options[f.name] for f in fields(cls) if options.get(f.name) is not None}
        )

    def counter(self, total: int) -> Advance:
        """Turns counts of newly finished pairs into calls of `progress`."""
        done = 0

        def advance(count: int) -> None:
            nonlocal done
            done += count
            if self.progress:
                self.progress(min(done, total), total)

        return advance

    def open(self, without: Collection[str] = ()) -> Device | None:
        """The device to use, or None for NumPy. One that was asked for must be there.

        `auto` passes over the back ends in `without`.
        """
        if self.backend == "numpy":
            return None
        named = self.backend != "auto"
        insist = named or self.device is not None
        faults = []
        for api in (self.backend,) if named else [api for api in APIS if api not in without]:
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
        self.recurrence, self.words, self.where = recurrence, words, where
        self.cells = cells
        if (
            where.client
        ):  # what is done here is small, and this machine may lack the workers' devices
            where, cells = Placement("auto", None), len(words.values) * 8
        self._local = where
        self._automatic = where.backend == "auto" and where.device is None
        worth_it = not self._automatic or _repays_a_device(recurrence.variant, cells)
        self._passed_over: set[str] = set()
        self._use(where.open() if worth_it else None)

    def _use(self, device: Device | None, strategy: str | None = None) -> None:
        self.device, self._strategy = device, strategy or self.where.strategy
        self._backend: Backend = (
            DeviceBackend(self.recurrence, self.words, device, self._strategy)
            if device
            else NumpyBackend(self.recurrence, self.words)
        )

    def run(self, work: Callable[[Backend], T]) -> T:
        """Do some work. If a strategy or a back end that `auto` chose fails, another does it again."""
        while True:
            try:
                return work(self._backend)
            except BackendError as error:
                if not (self.device and self._give_way(self.device, error)):
                    raise

    def _give_way(self, device: Device, error: BackendError) -> bool:
        """Move to the next best way of working, if there is one that the user left open."""
        wrong = error.program.name if isinstance(error, WrongProgramError) else ""
        if self._strategy == "auto" and (strategy := STRATEGY_WITHOUT.get(wrong)):
            _warn_once(f"{error}, so the {strategy} strategy takes over.")
            self._use(device, strategy)
            return True
        if not self._automatic:
            return False
        if wrong:  # the device stays in use for its other programs
            _warn_once(f"{error}, so another back end takes over.")
            self._passed_over.add(device.api)
        else:
            log.warning("%s failed, so another back end takes over: %s", device.name, error)
            registry.give_up(device, str(error))
        self._use(self._local.open(without=self._passed_over))
        return True

    def scores(self, a: Array, b: Array) -> Array:
        return self.run(lambda on: on.true_scores(on.raw_scores(a, b, silently), a, b))

    def self_scores(self, run: slice) -> Array:
        """Of each of these words with itself."""
        words, (shares, settled) = self.words.part(run), self.recurrence.with_itself
        scores = words.sums(looked_up(shares.astype(np.int32), words.values)).astype(np.int32)
        if not settled[:-1].all():
            others = np.flatnonzero(words.sums(looked_up(~settled, words.values)))
            scores[others] = self.scores(others + run.start, others + run.start)
        return scores

    def paths(
        self, a: Array, b: Array, advance: Advance = silently, own: Ragged | None = None
    ) -> paths.Paths:
        """`own` has each pair's match scores, row by row, from `Recurrence.own_matches`."""
        offsets = offsets_of(self.words.lengths[a] + self.words.lengths[b])
        slots = Ragged(np.empty(offsets[-1], np.uint8), offsets)
        scores = self.run(lambda on: on.true_scores(on.raw_scores(a, b, advance, slots, own), a, b))
        return paths.Paths(scores, paths.compact(slots))


@cache
def _warn_once(message: str) -> None:
    log.warning(message)


def _repays_a_device(variant: Variant, cells: int) -> bool:
    if any(device.has_compiled(variant._asdict()) for device in registry.opened()):
        return True
    _numpy_cells[variant] += cells + _CELLS_A_CALL
    return _numpy_cells[variant] >= _CELLS_TO_START_A_DEVICE

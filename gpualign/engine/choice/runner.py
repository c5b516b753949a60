"""Runs work on the back end that suits it, and on another if that one fails."""

from collections import Counter
from collections.abc import Callable
from functools import cache
from typing import TypeVar

from gpualign._util.logs import log
from gpualign._util.ragged import Ragged
from gpualign.engine.choice import devices
from gpualign.engine.choice.placement import Placement
from gpualign.engine.launch.backend import DeviceBackend
from gpualign.engine.launch.plan import STRATEGY_WITHOUT
from gpualign.engine.model.backend import Backend
from gpualign.engine.model.recurrence import Recurrence, Variant
from gpualign.engine.numpy.backend import NumpyBackend
from gpualign.engine.runtime.device import Device, WrongProgramError
from gpualign.errors import BackendError

# `auto` stays with NumPy until it has spent about as long there as starting a device takes.
_CELLS_TO_START_A_DEVICE = 25_000_000
_CELLS_A_CALL = 10_000  # NumPy's fixed cost for one call, in cells
_numpy_cells: Counter[Variant] = Counter()

T = TypeVar("T")


class Runner:
    """A device that the user named is opened at once. `auto` starts on NumPy."""

    def __init__(self, recurrence: Recurrence, words: Ragged, where: Placement) -> None:
        self.recurrence, self.words, self.where = recurrence, words, where
        self._automatic = where.backend == "auto" and where.device is None
        self._may_start_a_device = self._automatic
        self._passed_over: set[str] = set()
        self._use(None if self._automatic else where.open())

    def expect(self, pairs: int) -> None:
        """Switch from NumPy to a device if the coming work makes that worthwhile.

        `pairs` is the cost of that work, measured in pairs of a grid.
        """
        if not self._may_start_a_device:
            return
        mean_length = len(self.words.values) / max(len(self.words), 1)
        if _repays_a_device(self.recurrence.variant, int(pairs * mean_length**2)):
            self._may_start_a_device = False
            self._use(self.where.open())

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
            devices.registry.give_up(device, str(error))
        self._use(self.where.open(without=self._passed_over))
        return True


@cache
def _warn_once(message: str) -> None:
    log.warning(message)


def _repays_a_device(variant: Variant, cells: int) -> bool:
    if any(device.has_compiled(variant._asdict()) for device in devices.registry.opened()):
        return True
    _numpy_cells[variant] += cells + _CELLS_A_CALL
    return _numpy_cells[variant] >= _CELLS_TO_START_A_DEVICE

"""Which devices there are, and opening the best one that works."""

import os
import threading
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from importlib import import_module
from importlib.util import find_spec
from types import ModuleType

from gpualign._util.logs import log
from gpualign.engine.checks.programs import basic_fault, is_right
from gpualign.engine.choice import child
from gpualign.engine.runtime.device import Device
from gpualign.errors import BackendError

APIS = ("cuda", "opencl")
_PACKAGES = {"cuda": "cupy", "opencl": "pyopencl"}
HOW_TO_GET = {
    "cuda": 'It needs an NVIDIA driver and CuPy: in gpualign\'s folder, run pip install ".[cuda12]"'
    ' or ".[cuda13]". Take cuda13 if nvidia-smi shows CUDA 13 and the card has compute capability'
    " 7.5 or more; older cards, such as the GTX 10 series and the V100, need cuda12.",
    "opencl": "It needs PyOpenCL and a runtime: your GPU's driver, or PoCL and a linker for the CPU"
    " (apt install pocl-opencl-icd binutils, or conda install -c conda-forge pocl).",
}


@dataclass(frozen=True)
class DeviceInfo:
    api: str
    index: int
    name: str
    gpu: bool
    units: int
    memory: int
    driver: str
    #: Its `Limits.units`, which unlike `units` can be compared between makers.
    power: int
    #: Whether it is a GPU that shares the processor's memory.
    integrated: bool
    pocl_version: Sequence[int] = ()

    @property
    def label(self) -> str:
        return f"{self.api}:{self.index}"

    def answers_to(self, wanted: int | str) -> bool:
        """By its number, its label, or a part of its name."""
        text = str(wanted).lower()
        if text.isdecimal():
            return int(text) == self.index
        return text == self.label or text in self.name.lower()

    def opened(self, *, fresh: bool = False) -> Device:
        """Raises `BackendError` if it cannot be used.

        A faulty OpenCL runtime can end the process, so a child process tries it first. CUDA reports
        its faults, and a child could not open a GPU that this process holds exclusively.
        """
        if self.api == "opencl" and (
            fault := child.ask(self.api, self.index, fresh=fresh).get("error")
        ):
            raise BackendError(fault)
        try:
            return open_device(self.api, self.index)
        except (ImportError, IndexError) as error:
            raise BackendError(f"it has changed since it was listed: {error}") from error

    def fault(self, *, fresh: bool = False) -> str | None:
        """Why it cannot be used, if it cannot."""
        try:
            return basic_fault(self.opened(fresh=fresh))
        except BackendError as error:
            return str(error)


def api_module(api: str) -> ModuleType:
    return import_module(f"gpualign.engine.runtime.{api}")


def open_device(api: str, index: int) -> Device:
    device: Device = api_module(api).open_device(index)
    device.is_right = is_right
    return device


def list_devices(api: str, *, fresh: bool = False) -> list[DeviceInfo]:
    """An API's devices, the likely fastest first. Raises `BackendError` if it has none."""
    if not find_spec(_PACKAGES[api]):
        raise BackendError(f"{_PACKAGES[api]} is not installed")
    answer = child.ask(api, fresh=fresh)
    if not answer.get("result"):
        raise BackendError(answer.get("error", "it has no devices"))
    found = [DeviceInfo(api, index, **facts) for index, facts in enumerate(answer["result"])]
    found.sort(key=lambda info: list(info.pocl_version), reverse=True)  # among equals, the newest
    return sorted(found, key=lambda info: (not info.gpu, info.integrated, -info.power))


class _NoneWorks(BackendError):
    """An API has devices, and all of them failed."""


class Registry:
    """The devices that this process has opened, and what it has found not to work."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._best: dict[tuple[str, str], Device] = {}
        self._faults: dict[tuple[str, str], str] = {}
        self._forked: set[str] = set()

    def best(self, api: str, wanted: int | str | None, *, insist: bool) -> Device:
        """The first device that passes. `insist` does not take an earlier failure for an answer."""
        key = api, str(wanted)
        with self._lock:
            if api in self._forked:
                raise BackendError(
                    "it was in use when this process was forked, and cannot be used after that; "
                    'start processes with multiprocessing.get_context("spawn")'
                )
            if key not in self._best and (insist or key not in self._faults):
                for fresh in (False, True)[: 1 + insist]:
                    try:
                        self._best[key] = _open_best(api, wanted, fresh)
                        break
                    except BackendError as error:
                        self._faults[key] = str(error)
                        if isinstance(error, _NoneWorks) and not insist:
                            log.warning("%s is passed over, which costs speed: %s", api, error)
            if key in self._best:
                return self._best[key]
            raise BackendError(self._faults[key])

    def opened(self) -> Iterator[Device]:
        return iter(list(self._best.values()))

    def give_up(self, device: Device, reason: str) -> None:
        with self._lock:
            for key in [key for key, known in self._best.items() if known is device]:
                self._faults[key] = reason
                del self._best[key]

    def after_fork(self) -> None:
        """A runtime's threads do not come along, so any call to it would wait for ever."""
        self._lock = threading.Lock()
        self._forked |= {api for api, _ in self._best}
        self._inherited, self._best = self._best, {}  # releasing them would be such a call


def _open_best(api: str, wanted: int | str | None, fresh: bool) -> Device:
    found = list_devices(api, fresh=fresh)
    chosen = [info for info in found if wanted is None or info.answers_to(wanted)]
    if not chosen:
        names = ", ".join(f"{info.label} ({info.name})" for info in found)
        raise BackendError(f"it has no device {wanted!r}, only {names}")
    faults = []
    for info in chosen:
        try:
            device = info.opened(fresh=fresh)
        except BackendError as error:
            faults.append(f"{info.name}: {error}")
            continue
        if device.name == info.name:
            return device
        if not fresh:  # the hardware has changed since it was listed
            return _open_best(api, wanted, fresh=True)
    raise _NoneWorks("; ".join(faults))


registry = Registry()
if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=registry.after_fork)

"""What the launch code needs from CUDA or OpenCL."""

import logging
import threading
from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from gpualign.engine.sources import program_text
from gpualign.errors import InputError
from gpualign.ragged import Array

#: Memory on a device. Only the device that made it knows what it is.
Buffer = Any
#: Blocks until something that was started has finished.
Wait = Callable[[], object]

log = logging.getLogger("gpualign")


class DeviceMemoryError(MemoryError):
    """The device has run out of memory; smaller pieces of work may still fit."""


@dataclass(frozen=True)
class Limits:
    """All that the planner knows about a device."""

    gpu_shape: bool  #: many threads with a pair or two each, and not few with wide vectors
    units: int  #: cores or multiprocessors
    group_size: int  #: threads to launch in a group
    shared_bytes: int
    buffer_bytes: int  #: the largest buffer
    memory_bytes: int
    narrow_width: int  #: lanes of 16 bits, or 0 if those would be no faster than 32
    wide_width: int  #: lanes of 32 bits


class Device(ABC):
    """Kernels run in the order of their launch, without the host waiting for them."""

    api: str
    name: str
    limits: Limits

    def __init__(self) -> None:
        self._programs: dict[tuple[Any, ...], Any] = {}
        self._lock = threading.Lock()

    def launch(
        self,
        program: str,
        kernel: str,
        switches: Mapping[str, int],
        groups: int,
        *arguments: Buffer | int,
        group_size: int | None = None,
        shared_bytes: int | None = None,
    ) -> None:
        """Start a kernel, compiling its program on first use. Integers are passed as 32 bits."""
        values = [np.int32(a) if isinstance(a, int | np.integer) else a for a in arguments]
        key = (program, *switches.items())
        with self._lock:  # an OpenCL kernel's arguments are state that threads would share
            if key not in self._programs:
                shape = {"gpu_shape": self.limits.gpu_shape, "group_size": self.limits.group_size}
                self._programs[key] = self._compile(
                    program_text(self.api, program, {**shape, **switches})
                )
            size = group_size or self.limits.group_size
            self._start(self._programs[key](kernel), int(groups), size, values, shared_bytes)

    def has_compiled(self, switches: Mapping[str, int]) -> bool:
        return any(set(switches.items()) <= set(key) for key in list(self._programs))

    def result_array(self, shape: tuple[int, ...]) -> Any:
        """A float32 array on the device, for the user to keep."""
        raise InputError(f"device_output needs the cuda back end, not {self.api}.")

    def upload_ints(self, array: Array) -> Buffer:
        return self.upload(np.ascontiguousarray(array, np.int32))

    @abstractmethod
    def _compile(self, text: str) -> Callable[[str], Any]:
        """Build a program, and return the way to get its kernels by name."""

    @abstractmethod
    def _start(
        self, kernel: Any, groups: int, size: int, arguments: list[Any], shared_bytes: int | None
    ) -> None: ...

    @abstractmethod
    def upload(self, array: Array) -> Buffer:
        """A copy of a contiguous array."""

    @abstractmethod
    def allocate(self, size: int) -> Buffer:
        """`size` bytes, holding anything."""

    def output(self, array: Any) -> Buffer:
        """A buffer to `receive` into `array`: the array's own memory, if kernels can reach it."""
        return self.allocate(array.nbytes)

    @abstractmethod
    def receive(self, buffer: Buffer, array: Any) -> Wait:
        """Get a buffer as the launches so far leave it. Later ones run during the copy."""

    @abstractmethod
    def mark(self) -> Wait:
        """The end of the launches so far."""

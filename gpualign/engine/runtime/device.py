"""What the launch code needs from CUDA or OpenCL."""

import threading
from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from gpualign._util.ragged import Array
from gpualign.engine.runtime.sources import Program, parameter_names, program_text
from gpualign.errors import BackendError, InputError

#: Memory on a device. Only the device that made it knows what it is.
Buffer = Any
#: A kernel's argument. An integer is passed in 32 bits, and None is a buffer that will not be read.
Argument = Buffer | int | None
#: Blocks until something that was started has finished.
Wait = Callable[[], object]
#: Waits for a kernel, and gives the seconds that it ran by the device's own clock.
Timer = Callable[[], float]


class DeviceMemoryError(MemoryError):
    """The device has run out of memory; smaller pieces of work may still fit."""


class WrongProgramError(BackendError):
    """A program, as this device's compiler built it, does not give NumPy's results."""

    def __init__(self, device_name: str, program: Program) -> None:
        super().__init__(device_name, program)
        self.program = program

    def __str__(self) -> str:
        return f"{self.args[0]} gives wrong answers for the program {self.program}"


@dataclass(frozen=True)
class Limits:
    """All that the planner knows about a device."""

    gpu_shape: bool  #: many threads with a pair or two each, and not few with wide vectors
    units: int  #: cores, or on a GPU as many of NVIDIA's multiprocessors as have the same lanes
    group_size: int  #: threads to launch in a group
    shared_bytes: int
    buffer_bytes: int  #: the largest buffer
    memory_bytes: int
    narrow_width: int  #: lanes of 16 bits, or 0 if those would be no faster than 32
    wide_width: int  #: lanes of 32 bits
    exact_division: bool = True  #: whether a division of floats is correctly rounded

    @property
    def threads(self) -> int:
        """In a group of a kernel that has a CPU's vectors in place of a GPU's threads."""
        return self.group_size if self.gpu_shape else 1


class Device(ABC):
    """Kernels run in the order of their launch, without the host waiting for them."""

    api: str
    name: str
    limits: Limits
    #: The driver, the compiler and its options: all that can change what a program's text does.
    toolchain: str

    def __init__(self) -> None:
        #: Says whether a program gives right results here. It is asked before the first use.
        self.is_right: Callable[[Device, Program], bool] = lambda device, program: True
        #: While this is a list, each launch adds its program, its kernel and its timer.
        self.timeline: list[tuple[Program, str, Timer]] | None = None
        self._programs: dict[Program, Callable[[str], Any]] = {}
        self._right: dict[Program, bool] = {}
        self._lock = threading.RLock()

    def launch(
        self,
        program: Program,
        kernel: str,
        groups: int,
        group_size: int,
        shared_bytes: int | None = None,
        /,
        **arguments: Argument,
    ) -> None:
        """Start a kernel. Its program is compiled and checked on first use."""
        names = parameter_names(self.api, program.name, kernel)
        if arguments.keys() != set(names):
            raise TypeError(f"{kernel} takes {names}, not {tuple(arguments)}")
        values = [self._value(arguments[name]) for name in names]
        with self._lock:  # an OpenCL kernel's arguments are state that threads would share
            self.require(program)
            if program not in self._programs:
                self._programs[program] = self._compile(self.text_of(program))
            compiled = self._programs[program](kernel)
            timer = self._start(compiled, int(groups), int(group_size), values, shared_bytes)
            if self.timeline is not None:
                self.timeline.append((program, kernel, timer))

    def require(self, program: Program) -> None:
        """Raise `WrongProgramError` unless the program gives right results here."""
        with self._lock:
            if program not in self._right:
                self._right[program] = True  # so that the check itself may launch it
                try:
                    self._right[program] = self.is_right(self, program)
                except BaseException:
                    del self._right[program]
                    raise
            if not self._right[program]:
                raise WrongProgramError(self.name, program)

    def text_of(self, program: Program) -> str:
        facts = ("gpu_shape", "group_size", "exact_division")
        switches = {name: getattr(self.limits, name) for name in facts} | dict(program.switches)
        return program_text(self.api, program.name, switches)

    def _value(self, argument: Argument) -> Any:
        if isinstance(argument, int | np.integer):
            return np.int32(argument)
        return self._unread if argument is None else argument

    @cached_property
    def _unread(self) -> Buffer:
        return self.allocate(0)

    def has_compiled(self, switches: Mapping[str, int]) -> bool:
        return any(switches.items() <= set(known.switches) for known in list(self._programs))

    def result_array(self, shape: tuple[int, ...]) -> Any:
        """A float32 array on the device, for the user to keep."""
        raise InputError(f"`device_output` needs the cuda back end, not {self.api}.")

    def upload_ints(self, array: Array) -> Buffer:
        return self.upload(np.ascontiguousarray(array, np.int32))

    @abstractmethod
    def _compile(self, text: str) -> Callable[[str], Any]:
        """Build a program, and return the way to get its kernels by name."""

    @abstractmethod
    def _start(
        self, kernel: Any, groups: int, size: int, arguments: list[Any], shared_bytes: int | None
    ) -> Timer:
        """Launch a kernel. The timer need only work while there is a `timeline`."""

    @abstractmethod
    def upload(self, array: Array) -> Buffer:
        """A copy of a contiguous array."""

    @abstractmethod
    def allocate(self, size: int) -> Buffer:
        """`size` bytes, holding anything."""

    @abstractmethod
    def zeros(self, size: int) -> Buffer:
        """`size` bytes of zeros."""

    def output(self, array: Any) -> Buffer:
        """A buffer to `receive` into `array`: the array's own memory, if kernels can reach it."""
        return self.allocate(array.nbytes)

    @abstractmethod
    def receive(self, buffer: Buffer, array: Any) -> Wait:
        """Fill `array` from the start of a buffer, as the launches so far leave it.

        Later launches run during the copy.
        """

    @abstractmethod
    def mark(self) -> Wait:
        """The end of the launches so far."""

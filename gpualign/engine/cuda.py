"""A device through CuPy. This is all of the code that only a real GPU can run."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import cache
from typing import Any

import cupy
import numpy as np

from gpualign.engine.device import Buffer, Device, DeviceMemoryError, Limits, Wait
from gpualign.errors import BackendError, TooLargeError
from gpualign.ragged import Array

OPTIONS = ("--std=c++17",)
_FIRST_WITH_DPX = 9


def describe_devices() -> list[dict[str, Any]]:
    runtime = cupy.cuda.runtime
    return [
        {
            "name": facts["name"].decode(),
            "gpu": True,
            "units": facts["multiProcessorCount"],
            "memory": facts["totalGlobalMem"],
            "driver": f"CUDA {runtime.driverGetVersion()}, sm_{facts['major']}{facts['minor']}",
        }
        for facts in map(runtime.getDeviceProperties, range(runtime.getDeviceCount()))
    ]


class CudaDevice(Device):
    api = "cuda"

    def __init__(self, index: int) -> None:
        super().__init__()
        self._index = index
        with self._selected():
            facts = cupy.cuda.runtime.getDeviceProperties(index)
            self._stream, self._copies = (cupy.cuda.Stream(non_blocking=True) for _ in range(2))
        self.name = facts["name"].decode()
        self.limits = Limits(
            gpu_shape=True,
            units=facts["multiProcessorCount"],
            group_size=128,
            shared_bytes=facts["sharedMemPerBlock"],
            buffer_bytes=facts["totalGlobalMem"],
            memory_bytes=facts["totalGlobalMem"],
            narrow_width=2 if facts["major"] >= _FIRST_WITH_DPX else 0,
            wide_width=1,
        )

    @contextmanager
    def _selected(self) -> Iterator[None]:
        try:
            with cupy.cuda.Device(self._index):
                yield
        except cupy.cuda.memory.OutOfMemoryError as error:
            raise DeviceMemoryError(str(error)) from error
        except (RuntimeError, cupy.cuda.compiler.CompileException) as error:
            raise BackendError(f"CUDA failed: {error}") from error

    def _compile(self, text: str) -> Callable[[str], Any]:
        with self._selected():
            module = cupy.RawModule(code=text, options=OPTIONS)
        return cache(self._selected()(module.get_function))

    def _start(
        self, kernel: Any, groups: int, size: int, arguments: list[Any], shared_bytes: int | None
    ) -> None:
        with self._selected(), self._stream:
            kernel((groups,), (size,), tuple(arguments), shared_mem=shared_bytes or 0)

    def upload(self, array: Array) -> Buffer:
        with self._selected(), self._stream:
            return cupy.asarray(array.reshape(-1).view(np.uint8))

    def allocate(self, size: int) -> Buffer:
        with self._selected(), self._stream:
            return cupy.empty(int(size), np.uint8)

    def output(self, array: Any) -> Buffer:
        return array if isinstance(array, cupy.ndarray) else super().output(array)

    def receive(self, buffer: Buffer, array: Any) -> Wait:
        done = self.mark()

        def copy() -> None:
            done()
            if buffer is not array:
                with self._selected():
                    buffer.get(stream=self._copies, out=array.reshape(-1).view(np.uint8))

        return copy

    def mark(self) -> Wait:
        with self._selected():
            event = cupy.cuda.Event(disable_timing=True)
            event.record(self._stream)
        wait: Wait = self._selected()(event.synchronize)
        return wait

    def result_array(self, shape: tuple[int, ...]) -> Any:
        """On the caller's own stream, which may still be using the memory until we wait for it."""
        with suppress(DeviceMemoryError), self._selected():
            array = cupy.empty(shape, np.float32)
            cupy.cuda.get_current_stream().synchronize()
            return array
        raise TooLargeError(
            f"A result of shape {shape} does not fit on {self.name}. Leave device_output off."
        )


open_device = CudaDevice

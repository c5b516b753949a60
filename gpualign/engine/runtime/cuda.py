"""A device through CuPy. This is all of the code that only a real GPU can run."""

import os
import threading
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from functools import cache, partial
from typing import Any

import cupy
import cupyx
import numpy as np

from gpualign._util.ragged import Array
from gpualign.engine.runtime.device import Buffer, Device, DeviceMemoryError, Limits, Timer, Wait
from gpualign.errors import BackendError, TooLargeError

OPTIONS = ("--std=c++17",)
_FIRST_WITH_DPX = 9
_OLDEST_FOR_NVRTC_13 = 7, 5

#: A large result comes to the host in chunks of this size, on several threads.
_CHUNK_BYTES = 4 << 20
_COPYING_THREADS = min(8, max(2, os.cpu_count() or 1))


def describe_devices() -> list[dict[str, Any]]:
    runtime = cupy.cuda.runtime
    return [
        {
            "name": facts["name"].decode(),
            "gpu": True,
            "units": facts["multiProcessorCount"],
            "memory": facts["totalGlobalMem"],
            "driver": f"CUDA {runtime.driverGetVersion()}, sm_{facts['major']}{facts['minor']}",
            "power": facts["multiProcessorCount"],
            "integrated": bool(facts.get("integrated")),
        }
        for facts in map(runtime.getDeviceProperties, range(runtime.getDeviceCount()))
    ]


def _thread_has_a_context() -> bool:
    """`cupy.cuda.driver` is not a documented part of CuPy, so it may be absent."""
    driver = getattr(cupy.cuda, "driver", None)
    return bool(driver and driver.ctxGetCurrent())


class CudaDevice(Device):
    api = "cuda"

    def __init__(self, index: int) -> None:
        super().__init__()
        self._index = index
        with self._selected():
            facts = cupy.cuda.runtime.getDeviceProperties(index)
            compiler, driver = cupy.cuda.nvrtc.getVersion(), cupy.cuda.runtime.driverGetVersion()
            self._stream, self._copies = (cupy.cuda.Stream(non_blocking=True) for _ in range(2))
        self.name = facts["name"].decode()
        capability = facts["major"], facts["minor"]
        if compiler[0] >= 13 and capability < _OLDEST_FOR_NVRTC_13:
            raise BackendError(
                f"CUDA 13 cannot compile for compute capability {capability[0]}.{capability[1]}; "
                'uninstall cupy-cuda13x, and run pip install ".[cuda12]" in gpualign\'s folder'
            )
        self.toolchain = (
            f"sm_{capability[0]}{capability[1]}, CUDA driver {driver}, "
            f"NVRTC {compiler[0]}.{compiler[1]}, CuPy {cupy.__version__}, {' '.join(OPTIONS)}"
        )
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
        self._copiers = ThreadPoolExecutor(_COPYING_THREADS, "gpualign-copy")
        self._staging = threading.local()

    @contextmanager
    def _selected(self) -> Iterator[None]:
        """Make this the thread's device, and afterwards go back to one that the caller was using.

        A thread that has used none still reports GPU 0. Going back to that would open it, which
        takes some of its memory and fails if another process holds it.
        """
        runtime = cupy.cuda.runtime
        try:
            before = runtime.getDevice()
            go_back = before != self._index and (before != 0 or _thread_has_a_context())
            runtime.setDevice(self._index)
            try:
                yield
            finally:
                if go_back:
                    runtime.setDevice(before)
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
    ) -> Timer:
        with self._selected(), self._stream:
            events = [cupy.cuda.Event() for _ in range(2)] if self.timeline is not None else []
            for event in events[:1]:
                event.record(self._stream)
            kernel((groups,), (size,), tuple(arguments), shared_mem=shared_bytes or 0)
            for event in events[1:]:
                event.record(self._stream)
        return partial(self._seconds, *events)

    def _seconds(self, start: Any, end: Any) -> float:
        with self._selected():
            end.synchronize()
            return float(cupy.cuda.get_elapsed_time(start, end)) / 1000

    def upload(self, array: Array) -> Buffer:
        with self._selected(), self._stream:
            return cupy.asarray(array.reshape(-1).view(np.uint8))

    def allocate(self, size: int) -> Buffer:
        with self._selected(), self._stream:
            return cupy.empty(int(size), np.uint8)

    def zeros(self, size: int) -> Buffer:
        with self._selected(), self._stream:
            return cupy.zeros(int(size), np.uint8)

    def output(self, array: Any) -> Buffer:
        return array if isinstance(array, cupy.ndarray) else super().output(array)

    def receive(self, buffer: Buffer, array: Any) -> Wait:
        done = self.mark()

        def copy() -> None:
            done()
            if buffer is array:
                return
            target = array.reshape(-1).view(np.uint8)
            if len(target) <= 2 * _CHUNK_BYTES:
                with self._selected():
                    buffer[: len(target)].get(stream=self._copies, out=target)
                return
            starts = range(0, len(target), _CHUNK_BYTES)
            list(self._copiers.map(partial(self._copy_chunk, buffer, target), starts))

        return copy

    def _copy_chunk(self, buffer: Buffer, target: Array, start: int) -> None:
        """Only pinned memory is filled at the speed of the bus, and a fresh result takes a page
        fault for every page. So each thread has a pinned buffer, and while one waits for the bus
        the others move their chunks into the result."""
        chunk, own = slice(start, min(start + _CHUNK_BYTES, len(target))), self._staging
        with self._selected():
            if not hasattr(own, "pinned"):
                own.stream = cupy.cuda.Stream(non_blocking=True)
                own.pinned = cupyx.empty_pinned(_CHUNK_BYTES, np.uint8)
            staged = own.pinned[: len(target[chunk])]
            buffer[chunk].get(stream=own.stream, out=staged)
        target[chunk] = staged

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
            f"A result of shape {shape} does not fit on {self.name}. Leave `device_output` off."
        )


open_device = CudaDevice

"""A device through PyOpenCL."""

import os
import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cache, partial
from typing import Any

import numpy as np
import pyopencl as cl

from gpualign._util.ragged import Array
from gpualign.engine.runtime.cache import kernel_folder
from gpualign.engine.runtime.device import Buffer, Device, DeviceMemoryError, Limits, Timer, Wait
from gpualign.engine.runtime.layouts import VECTOR_WIDTH
from gpualign.engine.runtime.pocl import is_pocl, name_processor, pocl_version
from gpualign.errors import BackendError

_OUT_OF_MEMORY = cl.status_code.MEM_OBJECT_ALLOCATION_FAILURE, cl.status_code.OUT_OF_HOST_MEMORY

#: Makers of GPUs mean different things by a compute unit. These are the lanes in one, by PCI
#: vendor number, for AMD and Intel. NVIDIA's and Apple's have 128.
_LANES_A_UNIT = {0x1002: 64, 0x1022: 64, 0x8086: 8}
_LANES_A_MULTIPROCESSOR = 128


def _all_devices() -> list[Any]:
    found = []
    with _own_pocl_cache():
        for platform in cl.get_platforms():
            try:
                found += platform.get_devices()
            except cl.Error:  # a driver that is installed, but has no hardware
                continue
    return found


@contextmanager
def _own_pocl_cache() -> Iterator[None]:
    """PoCL ends the process on a damaged cache, so its cache must be one that we may renew.
    It reads the variable once, when it starts."""
    before, folder = os.environ.get("POCL_CACHE_DIR"), kernel_folder()
    if folder:
        os.environ["POCL_CACHE_DIR"] = str(folder / "pocl")
    try:
        yield
    finally:
        os.environ.pop("POCL_CACHE_DIR", None)
        if before is not None:
            os.environ["POCL_CACHE_DIR"] = before


def _is_gpu(device: Any) -> bool:
    return bool(device.type & cl.device_type.GPU)


def _comparable_units(device: Any) -> int:
    """A CPU's cores, or as many of NVIDIA's multiprocessors as have a GPU's lanes."""
    if not _is_gpu(device):
        return int(device.max_compute_units)
    lanes = device.max_compute_units * _LANES_A_UNIT.get(device.vendor_id, _LANES_A_MULTIPROCESSOR)
    return max(1, int(lanes) // _LANES_A_MULTIPROCESSOR)


def describe_devices() -> list[dict[str, Any]]:
    return [
        {
            "name": device.name.strip(),
            "gpu": _is_gpu(device),
            "units": device.max_compute_units,
            "memory": device.global_mem_size,
            "driver": f"{device.platform.name.strip()} {device.driver_version.strip()}",
            "power": _comparable_units(device),
            "integrated": _is_gpu(device) and bool(device.host_unified_memory),
            "pocl_version": pocl_version(device),
        }
        for device in _all_devices()
    ]


def open_device(index: int) -> Device:
    return OpenCLDevice(index, gpu_shape=os.environ.get("GPUALIGN_OPENCL_SHAPE") == "gpu")


@contextmanager
def _errors(*, allocating: bool = False) -> Iterator[None]:
    """NVIDIA also says OUT_OF_RESOURCES for a fault or a time-out, which no smaller buffer mends."""
    try:
        yield
    except cl.Error as error:
        unclear = error.code == cl.status_code.OUT_OF_RESOURCES
        if error.code in _OUT_OF_MEMORY or (unclear and allocating):
            raise DeviceMemoryError(str(error)) from error
        cause = " (a kernel has failed, or the system stopped it as too slow)" * unclear
        raise BackendError(f"OpenCL failed: {error}{cause}") from error


@_errors()
def _seconds(event: Any) -> float:
    event.wait()
    return float(event.profile.end - event.profile.start) / 1e9


class OpenCLDevice(Device):
    api = "opencl"

    @_errors()
    def __init__(self, index: int, gpu_shape: bool = False) -> None:
        """`gpu_shape` runs a GPU's kernels even on a CPU, where they can be tested."""
        super().__init__()
        device = _all_devices()[index]
        name_processor(device)
        self.name = device.name.strip()
        gpu_shape = gpu_shape or _is_gpu(device)
        self._context = cl.Context([device])
        timed = cl.command_queue_properties.PROFILING_ENABLE
        self._queue = cl.CommandQueue(self._context, properties=timed)
        self._copies = cl.CommandQueue(self._context) if gpu_shape else self._queue
        exact = device.single_fp_config & cl.device_fp_config.CORRECTLY_ROUNDED_DIVIDE_SQRT
        self._options = ["-cl-std=CL1.2", "-w"]
        if exact:
            self._options.append("-cl-fp32-correctly-rounded-divide-sqrt")
        versions = device.platform.version, device.version, device.driver_version
        self.toolchain = ", ".join([*map(str.strip, versions), " ".join(self._options)])
        # Vectors of twice OpenCL's widest need PoCL's compiler, and gain only with AVX-512's registers.
        has_wide_vectors = is_pocl(device) and device.native_vector_width_int >= VECTOR_WIDTH
        largest_group = 1 << device.max_work_group_size.bit_length() - 1
        self.limits = Limits(
            gpu_shape=gpu_shape,
            units=_comparable_units(device),
            group_size=min(64, largest_group),
            shared_bytes=min(device.local_mem_size, 32 << 10),
            buffer_bytes=device.max_mem_alloc_size,
            memory_bytes=device.global_mem_size,
            narrow_width=0 if gpu_shape else VECTOR_WIDTH * (1 + has_wide_vectors),
            wide_width=1 if gpu_shape else VECTOR_WIDTH,
            exact_division=bool(exact),
        )

    @_errors()
    def _compile(self, text: str) -> Callable[[str], Any]:
        with warnings.catch_warnings(action="ignore", category=cl.CompilerWarning):
            folder = kernel_folder()
            program = cl.Program(self._context, text).build(
                self._options, cache_dir=str(folder / "pyopencl") if folder else False
            )
        return cache(lambda name: cl.Kernel(program, name))

    @_errors()
    def _start(
        self, kernel: Any, groups: int, size: int, arguments: list[Any], shared_bytes: int | None
    ) -> Timer:
        if shared_bytes is not None:
            arguments = [*arguments, cl.LocalMemory(max(shared_bytes, 4))]
        for position, argument in enumerate(arguments):
            kernel.set_arg(position, argument)
        event = cl.enqueue_nd_range_kernel(self._queue, kernel, (groups * size,), (size,))
        return partial(_seconds, event)

    @_errors(allocating=True)
    def upload(self, array: Array) -> Buffer:
        if not array.size:
            return self.allocate(0)
        flags = cl.mem_flags.READ_WRITE | cl.mem_flags.COPY_HOST_PTR
        return cl.Buffer(self._context, flags, hostbuf=array.view(np.uint8))

    @_errors(allocating=True)
    def allocate(self, size: int) -> Buffer:
        if size > self.limits.buffer_bytes:
            raise DeviceMemoryError(f"a buffer of {size:,} bytes is past the device's limit")
        return cl.Buffer(self._context, cl.mem_flags.READ_WRITE, max(int(size), 4))

    @_errors(allocating=True)
    def zeros(self, size: int) -> Buffer:
        buffer = self.allocate(size)
        cl.enqueue_fill_buffer(self._queue, buffer, np.uint8(0), 0, buffer.size)
        return buffer

    @_errors(allocating=True)
    def output(self, array: Any) -> Buffer:
        if self.limits.gpu_shape or not array.size:
            return super().output(array)
        flags = cl.mem_flags.READ_WRITE | cl.mem_flags.USE_HOST_PTR
        return cl.Buffer(self._context, flags, hostbuf=array)

    @_errors()
    def receive(self, buffer: Buffer, array: Any) -> Wait:
        if not array.size:
            return self.mark()
        if self._copies is self._queue:
            # On a CPU the copy is quick, and free where the buffer uses the array's own memory.
            copied = cl.enqueue_copy(self._queue, array, buffer, is_blocking=False)
            self._queue.flush()
            wait: Wait = _errors()(copied.wait)
            return wait
        done = self.mark()

        @_errors()
        def copy() -> None:
            done()
            cl.enqueue_copy(self._copies, array, buffer)

        return copy

    @_errors()
    def mark(self) -> Wait:
        done = cl.enqueue_marker(self._queue)
        self._queue.flush()
        wait: Wait = _errors()(done.wait)
        return wait

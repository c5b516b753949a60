"""A device through PyOpenCL."""

import os
import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cache
from typing import Any

import numpy as np
import pyopencl as cl

from gpualign.engine.device import Buffer, Device, DeviceMemoryError, Limits, Wait
from gpualign.engine.pocl import name_processor
from gpualign.errors import BackendError
from gpualign.ragged import Array

_OUT_OF_MEMORY = (
    cl.status_code.MEM_OBJECT_ALLOCATION_FAILURE,
    cl.status_code.OUT_OF_RESOURCES,
    cl.status_code.OUT_OF_HOST_MEMORY,
)


def _all_devices() -> list[Any]:
    found = []
    for platform in cl.get_platforms():
        try:
            found += platform.get_devices()
        except cl.Error:  # a driver that is installed, but has no hardware
            continue
    return found


def describe_devices() -> list[dict[str, Any]]:
    return [
        {
            "name": device.name.strip(),
            "gpu": bool(device.type & cl.device_type.GPU),
            "units": device.max_compute_units,
            "memory": device.global_mem_size,
            "driver": f"{device.platform.name.strip()} {device.driver_version.strip()}",
        }
        for device in _all_devices()
    ]


def open_device(index: int) -> Device:
    return OpenCLDevice(index, gpu_shape=os.environ.get("GPUALIGN_OPENCL_SHAPE") == "gpu")


@contextmanager
def _errors() -> Iterator[None]:
    try:
        yield
    except cl.Error as error:
        if error.code in _OUT_OF_MEMORY:
            raise DeviceMemoryError(str(error)) from error
        raise BackendError(f"OpenCL failed: {error}") from error


class OpenCLDevice(Device):
    api = "opencl"

    @_errors()
    def __init__(self, index: int, gpu_shape: bool = False) -> None:
        """`gpu_shape` runs a GPU's kernels even on a CPU, where they can be tested."""
        super().__init__()
        device = _all_devices()[index]
        name_processor(device)
        self.name = device.name.strip()
        gpu_shape = gpu_shape or bool(device.type & cl.device_type.GPU)
        self._context = cl.Context([device])
        self._queue = cl.CommandQueue(self._context)
        self._copies = cl.CommandQueue(self._context) if gpu_shape else self._queue
        exact = device.single_fp_config & cl.device_fp_config.CORRECTLY_ROUNDED_DIVIDE_SQRT
        self._options = ["-cl-std=CL1.2", "-w"]
        if exact:
            self._options.append("-cl-fp32-correctly-rounded-divide-sqrt")
        largest_group = 1 << device.max_work_group_size.bit_length() - 1
        self.limits = Limits(
            gpu_shape=gpu_shape,
            units=device.max_compute_units,
            group_size=min(64, largest_group),
            shared_bytes=min(device.local_mem_size, 32 << 10),
            buffer_bytes=device.max_mem_alloc_size,
            memory_bytes=device.global_mem_size,
            narrow_width=0 if gpu_shape else 16,
            wide_width=1 if gpu_shape else 16,
        )

    @_errors()
    def _compile(self, text: str) -> Callable[[str], Any]:
        with warnings.catch_warnings(action="ignore", category=cl.CompilerWarning):
            program = cl.Program(self._context, text).build(self._options)
        return cache(lambda name: cl.Kernel(program, name))

    @_errors()
    def _start(
        self, kernel: Any, groups: int, size: int, arguments: list[Any], shared_bytes: int | None
    ) -> None:
        if shared_bytes is not None:
            arguments = [*arguments, cl.LocalMemory(max(shared_bytes, 4))]
        for position, argument in enumerate(arguments):
            kernel.set_arg(position, argument)
        cl.enqueue_nd_range_kernel(self._queue, kernel, (groups * size,), (size,))

    @_errors()
    def upload(self, array: Array) -> Buffer:
        if not array.size:
            return self.allocate(0)
        flags = cl.mem_flags.READ_WRITE | cl.mem_flags.COPY_HOST_PTR
        return cl.Buffer(self._context, flags, hostbuf=array.view(np.uint8))

    @_errors()
    def allocate(self, size: int) -> Buffer:
        if size > self.limits.buffer_bytes:
            raise DeviceMemoryError(f"a buffer of {size:,} bytes is past the device's limit")
        return cl.Buffer(self._context, cl.mem_flags.READ_WRITE, max(int(size), 4))

    @_errors()
    def output(self, array: Any) -> Buffer:
        if self.limits.gpu_shape or not array.size:
            return super().output(array)
        flags = cl.mem_flags.READ_WRITE | cl.mem_flags.USE_HOST_PTR
        return cl.Buffer(self._context, flags, hostbuf=array)

    @_errors()
    def receive(self, buffer: Buffer, array: Any) -> Wait:
        done = cl.enqueue_marker(self._queue)
        self._queue.flush()

        @_errors()
        def copy() -> None:
            done.wait()
            if array.size:  # reading a buffer into the memory that it uses is allowed, and free
                cl.enqueue_copy(self._copies, array, buffer)

        return copy

    @_errors()
    def mark(self) -> Wait:
        done = cl.enqueue_marker(self._queue)
        self._queue.flush()
        wait: Wait = _errors()(done.wait)
        return wait

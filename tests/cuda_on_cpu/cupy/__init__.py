"""As much of CuPy 14 as gpualign calls, running the real CUDA sources on the CPU through shim.h.

It is strict where CuPy is: signatures, shapes and types, and whose stream and memory is whose.
Device 0 has compute capability 9, and so DPX; device 1 has 7.5.
"""

import ctypes
import hashlib
import os
import re
import subprocess
import tempfile
import threading
import time
import weakref
from pathlib import Path
from types import SimpleNamespace

import numpy as np

__version__ = "14.0.0"
SHIM = (Path(__file__).parent.parent / "shim.h").read_text()
DEVICES = [
    {"name": b"Simulated Hopper", "major": 9, "minor": 0, "multiProcessorCount": 2},
    {"name": b"Simulated Turing", "major": 7, "minor": 5, "multiProcessorCount": 1},
]
GUARD = 64
memory = SimpleNamespace(limit=1 << 30, used=0, refusals=0)
#: What happened, in order: "launch", or "copy".
events = []
#: The devices that have a context.
opened = set()
_current = threading.local()
_running = threading.Lock()


class OutOfMemoryError(MemoryError):
    pass


class CompileException(Exception):
    pass


def _set_device(device):
    """As in CUDA 12, this opens the device."""
    opened.add(device)
    _current.device = device


def _device():
    return getattr(_current, "device", 0)


class Stream:
    def __init__(self, null=False, non_blocking=False, ptds=False, priority=None):
        self.device_id = _device()

    def __enter__(self):
        assert self.device_id == _device(), "this stream is another device's"

    def __exit__(self, *details):
        pass

    def synchronize(self):
        pass


class Event:
    def __init__(self, block=False, disable_timing=False, interprocess=False):
        self.device_id = _device()

    def record(self, stream=None):
        assert stream.device_id == self.device_id
        self.time = time.perf_counter()

    def synchronize(self):
        pass


def _release(size):
    memory.used -= size


class ndarray:
    def __init__(self, values, storage, base=None):
        self._values, self._storage, self._base = values, storage, base
        self.device_id = base.device_id if base is not None else _device()
        self.shape, self.dtype, self.nbytes = values.shape, values.dtype, values.nbytes

    def __len__(self):
        return len(self._values)

    def __getitem__(self, index):
        return ndarray(self._values[index], self._storage, self)

    def reshape(self, *shape):
        return ndarray(self._values.reshape(*shape), self._storage, self)

    def get(self, stream=None, order="C", out=None, blocking=True):
        events.append("copy")
        if out is None:
            return self._values.copy()
        assert (out.dtype, out.shape) == (self.dtype, self.shape) and out.flags.c_contiguous
        out[...] = self._values
        return out


def empty(shape, dtype=float, order="C"):
    size = int(np.prod(shape)) * np.dtype(dtype).itemsize
    if memory.used + size > memory.limit:
        memory.refusals += 1
        raise OutOfMemoryError(f"Out of memory allocating {size:,} bytes")
    memory.used += size
    storage = np.full(size + 2 * GUARD, 0x5A, np.uint8)
    array = ndarray(storage[GUARD:-GUARD].view(dtype).reshape(shape), storage)
    weakref.finalize(array, _release, size)
    return array


def zeros(shape, dtype=float, order="C"):
    array = empty(shape, dtype)
    array._values[...] = 0
    return array


def asarray(a, dtype=None, order=None, *, copy=None, blocking=False):
    array = empty(a.shape, a.dtype)
    array._values[...] = a
    return array


class RawModule:
    def __init__(self, *, code=None, path=None, options=()):
        assert isinstance(options, tuple)
        launchers = "".join(
            f'extern "C" void launch_{name}(unsigned b, unsigned t, unsigned s, void **a, int *z, unsigned n)'
            f"{{ launch({name}, b, t, s, a, z, n); }}\n"
            for name in re.findall(r"^KERNEL (\w+)", code, re.MULTILINE)
        )
        source = SHIM + code + launchers
        folder = Path(os.environ.get("GPUALIGN_CACHE_DIR") or tempfile.gettempdir(), "cuda_on_cpu")
        folder.mkdir(parents=True, exist_ok=True)
        library = folder / f"{hashlib.sha256(source.encode()).hexdigest()[:24]}.so"
        if not library.exists():
            fresh = library.with_suffix(f".{os.getpid()}")
            flags = [
                "-std=c++17",
                "-shared",
                "-fPIC",
                "-fwrapv",
                "-w",
                "-ffp-contract=off",
                "-Wl,-Bsymbolic",
            ]
            done = subprocess.run(
                ["g++", *flags, "-x", "c++", "-", "-o", fresh],
                input=source,
                text=True,
                capture_output=True,
            )
            if done.returncode:
                raise CompileException(done.stderr)
            fresh.replace(library)
        self._library = ctypes.CDLL(str(library))

    def get_function(self, name):
        launcher = getattr(self._library, f"launch_{name}")

        def kernel(grid, block, args, *, shared_mem=0):
            assert all(isinstance(given, tuple) for given in (grid, block, args))
            arrays = [argument for argument in args if isinstance(argument, ndarray)]
            assert all(array.device_id == _device() for array in arrays)
            values = [
                np.array(a._values.ctypes.data, np.uintp) if isinstance(a, ndarray) else np.array(a)
                for a in args
            ]
            pointers = (ctypes.c_void_p * len(values))(*(value.ctypes.data for value in values))
            sizes = (ctypes.c_int * len(values))(*(value.nbytes for value in values))
            with _running:
                launcher(*grid, *block, shared_mem, pointers, sizes, len(values))
            events.append("launch")
            for array in arrays:
                guards = np.append(array._storage[:GUARD], array._storage[-GUARD:])
                assert (guards == 0x5A).all(), f"{name} wrote outside a buffer"

        return kernel


cuda = SimpleNamespace(
    get_elapsed_time=lambda start, end: 1000 * (end.time - start.time),
    driver=SimpleNamespace(ctxGetCurrent=lambda: hasattr(_current, "device")),
    nvrtc=SimpleNamespace(getVersion=lambda: (12, 9)),
    Stream=Stream,
    Event=Event,
    get_current_stream=Stream,
    memory=SimpleNamespace(OutOfMemoryError=OutOfMemoryError),
    compiler=SimpleNamespace(CompileException=CompileException),
    runtime=SimpleNamespace(
        getDevice=_device,
        setDevice=_set_device,
        getDeviceCount=lambda: len(DEVICES),
        driverGetVersion=lambda: 12090,
        getDeviceProperties=lambda k: {
            **DEVICES[k],
            "totalGlobalMem": 1 << 30,
            "sharedMemPerBlock": 48 << 10,
        },
    ),
)

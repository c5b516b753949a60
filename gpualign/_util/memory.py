"""Refuses at once a result that this machine cannot hold."""

import math
import sys
from contextlib import suppress
from pathlib import Path

import numpy as np
from numpy.typing import DTypeLike

from gpualign._util.ragged import Array
from gpualign.errors import TooLargeError

_ALWAYS_FITS = 1 << 26


def available_memory() -> int:
    """What the machine has free, or less under a container's or this process's own limit."""
    import psutil

    room = [int(psutil.virtual_memory().available)]
    with suppress(OSError, ValueError, KeyError):
        group = Path("/sys/fs/cgroup")
        # The container's cache of files gives way, so only its anonymous memory counts as used.
        used = dict(map(str.split, (group / "memory.stat").read_text().splitlines()))["anon"]
        room.append(int((group / "memory.max").read_text()) - int(used))
    if sys.platform == "linux":
        process = psutil.Process()
        cap = process.rlimit(psutil.RLIMIT_AS)[0]
        if cap != psutil.RLIM_INFINITY:
            room.append(cap - process.memory_info().vms)
    return min(room)


def require(size: int, what: str, alternative: str) -> None:
    """Refuse work that needs `size` more bytes than are free. `what` starts the message."""
    if size > _ALWAYS_FITS and size > available_memory():
        raise _too_large(size, what, alternative)


def _too_large(size: int, what: str, alternative: str) -> TooLargeError:
    return TooLargeError(
        f"{what} would take {size / 1e9:,.1f} GB, more memory than is free. {alternative}"
    )


def allocate(shape: tuple[int, ...], dtype: DTypeLike, alternative: str) -> Array:
    """An empty array, or an error that gives its size and the `alternative`."""
    size = math.prod(shape) * np.dtype(dtype).itemsize
    what = f"The result has {' by '.join(f'{n:,}' for n in shape)} values and"
    require(size, what, alternative)
    try:
        return np.empty(shape, dtype)
    except MemoryError:
        raise _too_large(size, what, alternative) from None

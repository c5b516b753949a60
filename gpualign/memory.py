"""Refuses at once a result that this machine cannot hold."""

import math
from contextlib import suppress
from pathlib import Path

import numpy as np
from numpy.typing import DTypeLike

from gpualign.errors import TooLargeError
from gpualign.ragged import Array

_ALWAYS_FITS = 1 << 26


def available_memory() -> int:
    import psutil

    available = int(psutil.virtual_memory().available)
    with suppress(OSError, ValueError):  # a container's own limit
        available = min(available, int(Path("/sys/fs/cgroup/memory.max").read_text()))
    return available


def allocate(shape: tuple[int, ...], dtype: DTypeLike, alternative: str) -> Array:
    """An empty array, or an error that gives its size and the `alternative`."""
    size = math.prod(shape) * np.dtype(dtype).itemsize
    if size <= _ALWAYS_FITS or size <= available_memory():
        with suppress(MemoryError):
            return np.empty(shape, dtype)
    raise TooLargeError(
        f"The result has {' by '.join(f'{n:,}' for n in shape)} values and would take "
        f"{size / 1e9:,.1f} GB, more memory than is free. {alternative}"
    )

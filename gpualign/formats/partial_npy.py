"""A .npy file of float32 that is written piece by piece, and can be taken up again.

Until it is whole it is called NAME.npy.partial and has no header, so nothing can load it. Beside
it, NAME.npy.checkpoint says which job it belongs to and which pieces are safely on the disk, and
.NAME.npy.gpualign-lock keeps a second job away while one is running.
"""

import io
import math
import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import numpy as np

from gpualign._util.outputs import (
    check_replaceable,
    check_writable,
    create_like,
    move_into_place,
    real_path,
)
from gpualign._util.ragged import Array
from gpualign._util.textfiles import file_errors
from gpualign.errors import InputError
from gpualign.formats.checkpoints import Checkpoint


class PartialNpy:
    def __init__(self, path: Path, shape: tuple[int, ...]) -> None:
        if path.suffix != ".npy":
            raise InputError(
                f"A matrix of words is written as .npy, and {path.name} does not end so."
            )
        self.shape, self._path = shape, path
        # Beside the file that a link leads to, so that all its names share one job and one lock.
        target = real_path(path) if path.is_symlink() else path
        self._partial, checkpoint = (
            target.with_name(target.name + ending) for ending in (".partial", ".checkpoint")
        )
        # The lock is removed afterwards, so it has a name that no file of the user's would have.
        self._lock = target.with_name(f".{target.name}.gpualign-lock")
        self._checkpoint = Checkpoint(checkpoint, "matrix")
        self._done: list[list[int]] = []
        header = io.BytesIO()
        np.lib.format.write_array_header_1_0(
            header, {"descr": "<f4", "fortran_order": False, "shape": shape}
        )
        self._header = header.getvalue()
        self.size = len(self._header) + 4 * math.prod(shape)
        check_writable(
            path, self.size - self._written(), "Keep only close pairs with nearest, or make room."
        )

    def _written(self) -> int:
        return self._partial.stat().st_size if self._partial.exists() else 0

    @contextmanager
    def opened(self, identity: str, *, restart: bool) -> Iterator[None]:
        """The file gets its header and its name when this block ends without an error."""
        self._identity = identity
        with self._locked():
            self._prepare(restart)
            yield
            self._put(0, self._header)
            move_into_place(self._partial, self._path)
            self._checkpoint.discard()

    @contextmanager
    def _locked(self) -> Iterator[None]:
        """The system frees the lock when its process ends, so a killed job never blocks the next."""
        from filelock import FileLock, Timeout

        lock = FileLock(self._lock, blocking=False)
        with file_errors("lock", self._path):
            try:
                lock.acquire()
            except Timeout:
                raise InputError(
                    f"Another job is writing {self._path} now. Wait for it to end, stop it, "
                    "or choose another output."
                ) from None
        try:
            yield
        finally:
            # While it is still held, so that no other job has it. Windows removes it on release.
            with suppress(OSError):
                self._lock.unlink()
            lock.release()

    def _prepare(self, restart: bool) -> None:
        """Take up the earlier work, or else start an empty file."""
        self._check_partial()
        if restart or not self._partial.exists():
            self._checkpoint.discard()
        state, written = self._checkpoint.load(self._identity), self._written()
        self._done = [
            piece for piece in (state or {}).get("done", []) if self._offset(piece[1]) <= written
        ]
        self._checkpoint.save(self._identity, {"done": self._done})
        if not state:
            with file_errors("write", self._path):
                self._partial.unlink(missing_ok=True)
                create_like(self._partial, self._path)

    def _check_partial(self) -> None:
        """One of ours starts with zeros, or with the header if the job was all but done."""
        check_replaceable(self._partial)
        if self._partial.exists():
            with file_errors("read", self._partial), self._partial.open("rb") as file:
                start = file.read(len(np.lib.format.MAGIC_PREFIX))
            if any(start) and start != np.lib.format.MAGIC_PREFIX:
                raise InputError(
                    f"{self._partial} is not an unfinished matrix, and is left as it is. "
                    "Move it away, or choose another output."
                )

    def has(self, start: int, stop: int) -> bool:
        return any(first <= start and stop <= last for first, last in self._done)

    def write(self, start: int, values: Array) -> None:
        self._put(self._offset(start), values.astype("<f4", copy=False).data)
        self._done.append([start, start + len(values)])
        self._checkpoint.save(self._identity, {"done": self._done})

    def _offset(self, index: int) -> int:
        return len(self._header) + 4 * index

    def _put(self, offset: int, data: bytes | memoryview) -> None:
        try:
            with self._partial.open("r+b") as file:
                file.seek(offset)
                file.write(data)
                file.flush()
                os.fsync(file.fileno())
        except OSError as error:
            raise InputError(
                f"Cannot write {self._partial}: {error.strerror}. What is done so far is kept; "
                "run the same job again to go on."
            ) from error

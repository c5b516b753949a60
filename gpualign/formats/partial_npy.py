"""A .npy file of float32 that is written piece by piece, and can be taken up again.

Until it is whole it is called NAME.npy.partial and has no header, so nothing can load it. Beside
it, NAME.npy.checkpoint says which job it belongs to and which pieces are safely on the disk.
"""

import io
import math
import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import numpy as np

from gpualign.errors import InputError
from gpualign.formats.checkpoints import Checkpoint
from gpualign.outputs import check_writable
from gpualign.ragged import Array
from gpualign.textfiles import file_errors


class PartialNpy:
    def __init__(self, path: Path, shape: tuple[int, ...]) -> None:
        if path.suffix != ".npy":
            raise InputError(
                f"A matrix of words is written as .npy, and {path.name} does not end so."
            )
        self.shape, self._path = shape, path
        self._partial = path.with_name(path.name + ".partial")
        self._checkpoint = Checkpoint(path.with_name(path.name + ".checkpoint"), "matrix")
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
        state = None if restart or not self._partial.exists() else self._checkpoint.load(identity)
        written = self._written()
        self._done = [
            piece for piece in (state or {}).get("done", []) if self._offset(piece[1]) <= written
        ]
        self._checkpoint.save(identity, {"done": self._done})
        with file_errors("write", self._path):
            if state:
                self._partial.touch()
            else:
                self._partial.write_bytes(b"")
        yield
        self._put(0, self._header)
        with file_errors("write", self._path):
            self._partial.replace(self._path)
        self._checkpoint.remove()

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

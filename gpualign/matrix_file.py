"""Matrices larger than memory, written to a .npy file in a way that can be resumed."""

import hashlib
from concurrent.futures import Future, ThreadPoolExecutor
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from rich import filesize

from gpualign.encoding import Words
from gpualign.engine.device import log
from gpualign.engine.grid import Grid
from gpualign.engine.parts import cut, grid_step, in_parts
from gpualign.errors import InputError
from gpualign.formats.partial_npy import PartialNpy
from gpualign.job import Job, Request
from gpualign.schemes import SchemeLike
from gpualign.textfiles import PathLike

_PART_PAIRS = 1 << 21, 1 << 26  # the fewest and the most to a part; a killed job loses two parts


def save_matrix(
    path: PathLike,
    queries: Words,
    targets: Words | None = None,
    *,
    scheme: SchemeLike | None = None,
    measure: str = "distance",
    condensed: bool = False,
    restart: bool = False,
    **options: Any,
) -> None:
    """Write what `cdist` gives to a .npy file; without targets, of the queries with themselves.

    `condensed` writes what `pdist` gives. If a job is stopped, the same call goes on from where it
    was; `restart` throws that work away.
    """
    if condensed and targets is not None:
        raise InputError("A condensed matrix is of one list of words, so it takes no targets.")
    words = {"queries": queries, "targets": queries if targets is None else targets}
    request = Request(save_matrix, words, scheme, options)
    rows, columns = map(len, request.columns)
    file = PartialNpy(Path(path), (rows * (rows - 1) // 2,) if condensed else (rows, columns))

    job = Job(request)
    grid = Grid(job.numbers[0], job.numbers[1], triangle=condensed)
    engine = job.engine(grid.size)
    step = partial(grid_step, grid, job.measure(measure, engine))
    before = grid.start(np.arange(rows + 1))
    parts = cut(before, int(np.clip(grid.size // 16, *_PART_PAIRS))) if grid.size else []

    with (
        file.opened(_identity(job, measure, file.shape), restart=restart),
        ThreadPoolExecutor(1) as writer,
    ):
        left = [
            part for part in parts if not file.has(int(before[part.start]), int(before[part.stop]))
        ]
        resumed = f"; {len(parts) - len(left)} of its {len(parts)} parts are done" * (left != parts)
        size = filesize.decimal(file.size)
        log.info("%s will have %s values and take %s%s.", path, f"{grid.size:,}", size, resumed)
        writing: Future[None] | None = None
        for part, values in in_parts(engine, step, left, before):
            if writing:
                writing.result()
            writing = writer.submit(file.write, int(before[part.start]), values)
        if writing:
            writing.result()


def _identity(job: Job, measure: str, shape: tuple[int, ...]) -> str:
    """Of the words as written, the settings, and the integers that this release makes of them."""
    digest = hashlib.sha256(f"({job.scheme.fingerprint}, {measure!r}, {shape})".encode())
    for words in job.encoded:
        found = words.transcripts
        digest.update(repr(found.spellings.tolist()).encode())
        digest.update(
            found.words.values.astype("<i4").tobytes() + found.words.offsets.astype("<i8").tobytes()
        )
    recurrence = job.recurrence
    for array in (job.words.values, recurrence.match, recurrence.gaps, recurrence.shift):
        digest.update(array.astype("<i4").tobytes())
    return digest.hexdigest()

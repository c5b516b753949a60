"""Matrices larger than memory, written to a .npy file in a way that can be resumed."""

import hashlib
from concurrent.futures import Future, ThreadPoolExecutor
from pathlib import Path
from typing import Unpack

from rich import filesize

from gpualign._util.logs import log
from gpualign._util.textfiles import PathLike
from gpualign.engine import Grid, stretches
from gpualign.errors import InputError
from gpualign.formats.partial_npy import PartialNpy
from gpualign.jobs.job import Job
from gpualign.jobs.options import ClusterOptions
from gpualign.jobs.request import Request
from gpualign.schemes import SchemeLike
from gpualign.words.encoding import Words


def save_matrix(
    path: PathLike,
    queries: Words,
    targets: Words | None = None,
    *,
    scheme: SchemeLike | None = None,
    measure: str = "distance",
    condensed: bool = False,
    restart: bool = False,
    **options: Unpack[ClusterOptions],
) -> None:
    """Write what `cdist` gives to a .npy file; without targets, of the queries with themselves.

    `condensed` writes what `pdist` gives. If a job is stopped, the same call goes on from where it
    was; `restart` throws that work away.
    """
    if condensed and targets is not None:
        raise InputError("A condensed matrix is of one list of words, so it takes no targets.")
    words = {"queries": queries, "targets": queries if targets is None else targets}
    request = Request.of(save_matrix, words, scheme, options)
    rows, columns = map(len, request.inputs)
    file = PartialNpy(Path(path), (rows * (rows - 1) // 2,) if condensed else (rows, columns))

    job = Job.of(request)
    grid = Grid(job.numbers[0], job.numbers[1], triangle=condensed)
    chosen, every = job.measure(measure), stretches(grid)

    with (
        file.opened(_identity(job, measure, file.shape), restart=restart),
        ThreadPoolExecutor(1) as writer,
    ):
        left = [stretch for stretch in every if not file.has(stretch.start, stretch.stop)]
        done = len(every) - len(left)
        resumed = f"; {done} of its {len(every)} parts are done" if done else ""
        size = filesize.decimal(file.size)
        log.info("%s will have %s values and take %s%s.", path, f"{grid.size:,}", size, resumed)
        writing: Future[None] | None = None
        for start, values in job.engine.grid_in_stretches(grid, chosen, left):
            if writing:
                writing.result()
            writing = writer.submit(file.write, start, values)
        if writing:
            writing.result()


def _identity(job: Job, measure: str, shape: tuple[int, ...]) -> str:
    """A hash of the words, the settings and the tables, so that only the same job is resumed."""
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

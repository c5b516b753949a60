"""Distances and scores without alignments: of listed pairs, and of all pairs."""

from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from gpualign.encoding import Words
from gpualign.engine.grid import Grid
from gpualign.engine.parts import cut, grid_step, in_parts
from gpualign.errors import InputError
from gpualign.job import Job, Request
from gpualign.memory import allocate
from gpualign.schemes import SchemeLike

_TOO_LARGE = (
    "Write it to a file with save_matrix (gpualign matrix), or keep only close pairs with nearest."
)


def paired(
    words_a: Words,
    words_b: Words,
    *,
    scheme: SchemeLike | None = None,
    measure: str = "distance",
    device_output: bool = False,
    **options: Any,
) -> Any:
    """The distance or score of each word with the word at the same place in the other list."""
    request = Request(paired, {"words_a": words_a, "words_b": words_b}, scheme, options)
    out = _result(request, (request.check_paired(),), device_output)
    job = Job(request.local())
    engine = job.engine(3 * len(out))
    (a, b), chosen, advance = job.numbers, job.measure(measure, engine), job.where.counter(len(out))
    engine.run(lambda backend: backend.fill_pairs(a, b, chosen, out, advance))
    return out


def cdist(
    queries: Words,
    targets: Words,
    *,
    scheme: SchemeLike | None = None,
    measure: str = "distance",
    device_output: bool = False,
    **options: Any,
) -> Any:
    """A float32 matrix with a row for each query and a column for each target."""
    request = Request(cdist, {"queries": queries, "targets": targets}, scheme, options)
    out = _result(request, tuple(map(len, request.columns)), device_output)
    job = Job(request, targets_first=True)
    _fill(job, job.against_targets(job.numbers[0]), measure, out.reshape(-1))
    return out


def pdist(
    words: Words, *, scheme: SchemeLike | None = None, measure: str = "distance", **options: Any
) -> Any:
    """Each pair of words once, in the order of `scipy.spatial.distance.pdist`."""
    request = Request(pdist, {"words": words}, scheme, options)
    count = len(request.columns[0])
    out = _result(request, (count * (count - 1) // 2,), device_output=False)
    job = Job(request)
    _fill(job, Grid(job.numbers[0], job.numbers[0], triangle=True), measure, out)
    return out


def _fill(job: Job, grid: Grid, name: str, out: Any) -> None:
    engine = job.engine(grid.size)
    measure, rows = job.measure(name, engine), range(len(grid.rows))
    if grid.size and job.where.client:
        before = grid.start(np.arange(len(rows) + 1))
        parts = cut(before, 1 << 25, job.where)
        for part, values in in_parts(engine, partial(grid_step, grid, measure), parts, before):
            out[before[part.start] : before[part.stop]] = values
    elif grid.size:
        advance = job.where.counter(grid.size)
        engine.run(lambda backend: backend.fill_grid(grid, rows, measure, out, advance))


def _result(request: Request, shape: tuple[int, ...], device_output: bool) -> Any:
    if not device_output:
        return allocate(shape, np.float32, _TOO_LARGE)
    if request.where.backend == "auto":
        request.where = replace(request.where, backend="cuda")
    device = None if request.where.client else request.where.open()
    if device is None:
        raise InputError("device_output needs the cuda back end, on this machine.")
    return device.result_array(shape)

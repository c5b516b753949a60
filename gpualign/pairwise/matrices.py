"""Distances and scores without alignments: of listed pairs, and of all pairs."""

from dataclasses import replace
from typing import Any

import numpy as np

from gpualign._util.memory import allocate
from gpualign.engine import Grid
from gpualign.errors import InputError
from gpualign.jobs.job import Job, Request
from gpualign.schemes import SchemeLike
from gpualign.words.encoding import Words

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
    job.engine.pairs(job.numbers[0], job.numbers[1], job.measure(measure), out)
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
    job.engine.grid(job.against_targets(job.numbers[0]), job.measure(measure), out.reshape(-1))
    return out


def pdist(
    words: Words, *, scheme: SchemeLike | None = None, measure: str = "distance", **options: Any
) -> Any:
    """Each pair of words once, in the order of `scipy.spatial.distance.pdist`."""
    request = Request(pdist, {"words": words}, scheme, options)
    count = len(request.columns[0])
    out = _result(request, (count * (count - 1) // 2,), device_output=False)
    job = Job(request)
    job.engine.grid(Grid(job.numbers[0], job.numbers[0], triangle=True), job.measure(measure), out)
    return out


def _result(request: Request, shape: tuple[int, ...], device_output: bool) -> Any:
    if not device_output:
        return allocate(shape, np.float32, _TOO_LARGE)
    if request.where.backend == "auto":
        request.where = replace(request.where, backend="cuda")
    device = None if request.where.client else request.where.open()
    if device is None:
        raise InputError("device_output needs the cuda back end, on this machine.")
    return device.result_array(shape)

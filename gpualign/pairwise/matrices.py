"""Distances and scores without alignments: of listed pairs, and of all pairs."""

from dataclasses import replace
from typing import Any, Unpack

import numpy as np

from gpualign._util.memory import allocate
from gpualign._util.ragged import Array
from gpualign.engine import Grid
from gpualign.errors import InputError
from gpualign.jobs.job import Job
from gpualign.jobs.options import ClusterOptions, Options
from gpualign.jobs.request import Request
from gpualign.schemes import SchemeLike
from gpualign.words.encoding import Words

_TOO_LARGE = "Write it to a file with save_matrix, or keep only close pairs with nearest."


def paired(
    words_a: Words,
    words_b: Words,
    *,
    scheme: SchemeLike | None = None,
    measure: str = "distance",
    device_output: bool = False,
    **options: Unpack[Options],
) -> Any:
    """The distance or score of each word with the word at the same place in the other list."""
    request = Request.of(paired, {"words_a": words_a, "words_b": words_b}, scheme, options)
    request, out = _with_result(request, (request.check_paired(),), device_output)
    job = Job.of(request, listed=True)
    job.engine.pairs(job.numbers[0], job.numbers[1], job.measure(measure), out)
    return out


def cdist(
    queries: Words,
    targets: Words,
    *,
    scheme: SchemeLike | None = None,
    measure: str = "distance",
    device_output: bool = False,
    **options: Unpack[ClusterOptions],
) -> Any:
    """A float32 matrix with a row for each query and a column for each target."""
    request = Request.of(cdist, {"queries": queries, "targets": targets}, scheme, options)
    request, out = _with_result(request, tuple(map(len, request.inputs)), device_output)
    job = Job.of(request, targets_first=True)
    job.engine.grid(job.against_targets(job.numbers[0]), job.measure(measure), out.reshape(-1))
    return out


def pdist(
    words: Words,
    *,
    scheme: SchemeLike | None = None,
    measure: str = "distance",
    **options: Unpack[ClusterOptions],
) -> Array:
    """Each pair of words once, in the order of `scipy.spatial.distance.pdist`."""
    request = Request.of(pdist, {"words": words}, scheme, options)
    count = len(request.inputs[0])
    out = allocate((count * (count - 1) // 2,), np.float32, _TOO_LARGE)
    job = Job.of(request)
    job.engine.grid(Grid(job.numbers[0], job.numbers[0], triangle=True), job.measure(measure), out)
    return out


def _with_result(
    request: Request, shape: tuple[int, ...], device_output: bool
) -> tuple[Request, Any]:
    """An empty array for the result, and the request with a back end that can fill that array."""
    if not device_output:
        return request, allocate(shape, np.float32, _TOO_LARGE)
    if request.where.backend == "auto":
        request = replace(request, where=replace(request.where, backend="cuda"))
    device = None if request.where.client else request.where.open()
    if device is None:
        raise InputError("`device_output` needs the cuda back end, on this machine.")
    return request, device.result_array(shape)

"""Runs a large job in parts, on this machine or on the workers of a Dask cluster."""

import logging
import pickle
import threading
import time
import warnings
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from itertools import islice
from typing import Any, Generic, TypeVar

import numpy as np

from gpualign.engine.backend import Advance, Backend, batches, silently
from gpualign.engine.device import log
from gpualign.engine.driver import Engine, Placement
from gpualign.engine.grid import Grid
from gpualign.engine.measure import Measure
from gpualign.engine.recurrence import Recurrence
from gpualign.engine.reductions import Reduced, Reduction, joined
from gpualign.ragged import Array, Ragged

T = TypeVar("T")
#: Does some of a job's items. It must be picklable, to run on a cluster.
Step = Callable[[Backend, range, Advance], T]

_ANNOUNCED_PAIRS = {True: 1_000_000_000, False: 30_000_000}  # with a device, and without


def _run_here(engine: Engine, step: Step[T], items: range, advance: Advance) -> T:
    return engine.run(lambda backend: step(backend, items, advance))


class Portable(Generic[T]):
    """All that a worker needs. It is sent once; after that, a part is only a range."""

    def __init__(
        self, recurrence: Recurrence, words: Ragged, where: Placement, cells: int, step: Step[T]
    ) -> None:
        self._arguments = recurrence, words, replace(where, progress=None, client=None), cells
        self._step = step
        self._engine: Engine | None = None
        self._lock = threading.Lock()  # an engine's workspaces serve one part at a time

    def __reduce__(self) -> tuple[Any, ...]:
        return Portable, (*self._arguments, self._step)

    def run(self, items: range) -> T:
        with self._lock:
            self._engine = self._engine or Engine(*self._arguments)
            return _run_here(self._engine, self._step, items, silently)


def cut(before: Array, pairs: int, where: Placement | None = None) -> list[range]:
    """Runs of items with at most so many pairs, and enough of them to keep a cluster busy."""
    if where and where.client:
        pairs = min(pairs, int(before[-1]) // (8 * workers(where.client)) + 1)
    return [range(run.start, run.stop) for run in batches(np.diff(before), pairs)]


def in_parts(
    engine: Engine, step: Step[T], parts: Sequence[range], before: Array
) -> Iterator[tuple[range, T]]:
    """Each part with its result, in any order. `before` has the pairs before each item, and in all."""
    sizes = {part: int(before[part.stop] - before[part.start]) for part in parts}
    where, total = engine.where, sum(sizes.values())
    advance = where.counter(total)
    if where.client:
        with sent(engine, step) as run:
            for part, result in run(parts):
                advance(sizes[part])
                yield part, result
    else:
        announce(engine, step, before, total)
        for part in parts:
            yield part, _run_here(engine, step, part, advance)
    advance(total)


@contextmanager
def sent(
    engine: Engine, step: Any
) -> Iterator[Callable[[Sequence[Any]], Iterator[tuple[Any, Any]]]]:
    """Send a job to the engine's cluster. Gives the way to run parts of it there, in any order."""
    from distributed import as_completed

    client = engine.where.client
    running: dict[Any, Any] = {}
    portable = Portable(engine.recurrence, engine.words, engine.where, engine.cells, step)
    # As a task's argument the job stays with the scheduler, which can hand it to a new worker if
    # all that held it are lost. Scattered data would be gone.
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Sending large graph")
        shared = client.submit(pickle.loads, pickle.dumps(portable), pure=False)

    def run(parts: Sequence[Any]) -> Iterator[tuple[Any, Any]]:
        """Few are under way at once, so results do not pile up."""
        waiting, finished = iter(parts), as_completed(loop=client.loop)
        while True:
            for part in islice(waiting, max(0, 2 * workers(client) - len(running))):
                future = client.submit(_run_part, shared, part, pure=False)
                running[future] = part
                finished.add(future)
            if not running:
                return
            future = next(finished)
            yield running.pop(future), future.result()

    try:
        yield run
    finally:
        client.cancel([shared, *running])


def _run_part(portable: Any, part: Any) -> Any:
    return portable.run(part)


def workers(client: Any) -> int:
    return max(1, len(client.nthreads()))


def announce(engine: Engine, step: Step[Any], before: Array, total: int) -> None:
    """Say how large a big job is and how long it will take, from a trial in its middle."""
    if total < _ANNOUNCED_PAIRS[engine.device is not None]:
        return
    middle, count = int(np.searchsorted(before, before[-1] // 2)) - 1, len(before) - 1
    size = min(total // 50, _ANNOUNCED_PAIRS[engine.device is not None] // 20)
    stop = int(np.searchsorted(before, before[middle] + size))
    items = range(middle, min(count, max(middle + 1, stop)))

    def trial() -> float:
        started = time.perf_counter()
        _run_here(engine, step, items, silently)
        return time.perf_counter() - started

    trial()  # compiles every kernel that these items need, and grows the workspaces
    estimate = trial() * total / max(int(before[items.stop] - before[middle]), 1)
    place = engine.device.name if engine.device else "NumPy"
    level = logging.WARNING if estimate > 60 else logging.INFO
    log.log(
        level, "Aligning %s pairs on %s, in about %s.", f"{total:,}", place, _duration(estimate)
    )


def _duration(seconds: float) -> str:
    for unit, size in (("days", 86400), ("hours", 3600), ("minutes", 60)):
        if seconds >= 2 * size:
            return f"{seconds / size:.0f} {unit}"
    return f"{max(seconds, 2):.0f} seconds"


def grid_step(
    grid: Grid, measure: Measure, backend: Backend, rows: range, advance: Advance
) -> Array:
    """With its first arguments bound, a `Step` that gives some rows of a grid."""
    out = np.empty(grid.start(rows.stop) - grid.start(rows.start), np.float32)
    backend.fill_grid(grid, rows, measure, out, advance)
    return out


def reduce_step(
    reduction: Reduction, measure: Measure, backend: Backend, items: range, advance: Advance
) -> Reduced:
    """With its first arguments bound, a `Step` that gives a reduction of some items."""
    return joined(backend.reduce(reduction, items, measure, advance))

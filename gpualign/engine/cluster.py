"""Runs the tasks of a job on the workers of a Dask cluster."""

import pickle
import threading
import warnings
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from itertools import islice
from typing import Any

from gpualign._util.ragged import Ragged
from gpualign.engine.choice.placement import Placement
from gpualign.engine.choice.runner import Runner
from gpualign.engine.model.backend import Advance, Backend, silently
from gpualign.engine.model.recurrence import Recurrence

#: Does one task of a job, such as a range of rows. It must be picklable.
Step = Callable[[Backend, Any, Advance], Any]
#: Runs tasks, and gives each with its result, in any order.
RunTasks = Callable[[Sequence[Any]], Iterator[tuple[Any, Any]]]


class WorkerJob:
    """All that a worker needs. It is sent once, so that each task can be small."""

    def __init__(
        self, recurrence: Recurrence, words: Ragged, where: Placement, step: Step, pairs: int
    ) -> None:
        self._arguments = recurrence, words, replace(where, progress=None, client=None)
        self._step, self._pairs = step, pairs
        self._runner: Runner | None = None
        self._lock = threading.Lock()  # a back end's workspaces serve one task at a time

    def __reduce__(self) -> tuple[Any, ...]:
        return WorkerJob, (*self._arguments, self._step, self._pairs)

    def run(self, task: Any) -> Any:
        with self._lock:
            self._runner = self._runner or Runner(*self._arguments)
            self._runner.expect(self._pairs)
            return self._runner.run(lambda backend: self._step(backend, task, silently))


@contextmanager
def sent(client: Any, job: WorkerJob) -> Iterator[RunTasks]:
    """Send a job to a cluster, and give the way to run its tasks there."""
    from distributed import as_completed

    running: dict[Any, Any] = {}
    # As a task's argument the job stays with the scheduler, which can hand it to a new worker if
    # all that held it are lost. Scattered data would be gone.
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Sending large graph")
        shared = client.submit(pickle.loads, pickle.dumps(job), pure=False)

    def run(tasks: Sequence[Any]) -> Iterator[tuple[Any, Any]]:
        """Few are under way at once, so results do not pile up."""
        waiting, finished = iter(tasks), as_completed(loop=client.loop)
        while True:
            for task in islice(waiting, max(0, 2 * workers(client) - len(running))):
                future = client.submit(_run_task, shared, task, pure=False)
                running[future] = task
                finished.add(future)
            if not running:
                return
            future = next(finished)
            yield running.pop(future), future.result()

    try:
        yield run
    finally:
        client.cancel([shared, *running])


def _run_task(job: Any, task: Any) -> Any:
    return job.run(task)


def workers(client: Any) -> int:
    return max(1, len(client.nthreads()))

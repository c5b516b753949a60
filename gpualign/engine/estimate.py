"""Tells the user how large a big job is, and how long it will take."""

import logging
import time

import numpy as np

from gpualign._util.logs import log
from gpualign._util.ragged import Array
from gpualign.engine.choice.runner import Runner
from gpualign.engine.cluster import Step
from gpualign.engine.model.backend import silently

#: The fewest pairs that are announced: on NumPy, on a CPU's device, and on a GPU.
_ANNOUNCED_PAIRS = {None: 30_000_000, False: 1_000_000_000, True: 50_000_000_000}


def announce(runner: Runner, step: Step, before: Array, total: int) -> None:
    """The estimate comes from timing some items in the middle of the job."""
    least = _ANNOUNCED_PAIRS[runner.device.limits.gpu_shape if runner.device else None]
    if total < least:
        return
    middle, count = int(np.searchsorted(before, before[-1] // 2)) - 1, len(before) - 1
    stop = int(np.searchsorted(before, before[middle] + min(total // 50, least // 20, 1 << 27)))
    items = range(middle, min(count, max(middle + 1, stop)))

    def timed() -> float:
        started = time.perf_counter()
        runner.run(lambda backend: step(backend, items, silently))
        return time.perf_counter() - started

    timed()  # compiles every kernel that these items need, and grows the workspaces
    estimate = timed() * total / max(int(before[items.stop] - before[middle]), 1)
    place = runner.device.name if runner.device else "NumPy"
    level = logging.WARNING if estimate > 60 else logging.INFO
    log.log(
        level, "Aligning %s pairs on %s, in about %s.", f"{total:,}", place, _duration(estimate)
    )


def _duration(seconds: float) -> str:
    for unit, size in (("days", 86400), ("hours", 3600), ("minutes", 60)):
        if seconds >= 2 * size:
            return f"{seconds / size:.0f} {unit}"
    return f"{max(seconds, 2):.0f} seconds"

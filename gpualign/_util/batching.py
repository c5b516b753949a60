"""Cutting a list of items into runs that each fit a budget."""

from collections.abc import Iterator

import numpy as np

from gpualign._util.ragged import Array, offsets_of

_LONG_BATCH_CELLS = 1 << 23  # the most that long words may take to make a batch of several


def batches(sizes: Array, budget: int) -> Iterator[slice]:
    """Consecutive runs of items whose sizes add up to at most `budget`, or else single items."""
    return runs_within(offsets_of(sizes), budget)


def runs_within(before: Array, budget: int) -> Iterator[slice]:
    """`batches`, given the total size before each item and then before the end."""
    start = 0
    while start < len(before) - 1:
        stop = max(start + 1, int(before.searchsorted(before[start] + budget, "right")) - 1)
        yield slice(start, stop)
        start = stop


def padded_batches(n: Array, m: Array, budget: int) -> Iterator[slice]:
    """Runs of n by m matrices, sorted by n, that fit the budget when padded to the largest."""
    start = 0
    while start < len(n):
        size = int(n[start] * m[start])
        limit = max(budget, min(_LONG_BATCH_CELLS, budget * int(min(n[start], m[start])) // 64))
        ahead = slice(start, start + limit // size + 1)
        counts = np.arange(1, len(n[ahead]) + 1)
        padded = n[ahead] * np.maximum.accumulate(m[ahead]) * counts
        # Padding is worth as much as the overhead of another batch.
        fits = (padded <= limit) & (padded <= np.cumsum(n[ahead] * m[ahead]) + budget // 16)
        stop = start + max(1, int(fits.argmin()) if not fits.all() else len(fits))
        yield slice(start, stop)
        start = stop

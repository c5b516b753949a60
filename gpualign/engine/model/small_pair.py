"""Aligns one pair of short words a cell at a time, which for so few cells is faster than NumPy.

The costs, the cell rule, the table for walking back and the form of a path are those of a batch.
"""

import numpy as np

from gpualign.engine.model import paths
from gpualign.engine.model.cell import Costs, fill_cell
from gpualign.engine.model.costs import cell_costs
from gpualign.engine.model.recurrence import Recurrence
from gpualign.engine.model.tables import FORBIDDEN

#: For longer words, whole before in NumPy are faster.
SMALL_PAIR_LENGTH = 40

_BORDER = (0, 0, FORBIDDEN, 0, FORBIDDEN)
_WALKS, _STEPS = paths.WALKS.tolist(), paths.STEPS.tolist()
_BOTH = paths.HAS_FIRST | paths.HAS_SECOND
#: For each step, which of a cell's `Costs` it pays: when it opens a run, and when it extends one.
_PAID = {
    step: tuple(map(Costs._fields.index, names))
    for step, names in {
        paths.MATCH: ("match", "match"),
        paths.SPLIT: ("split", "split"),
        paths.MERGE: ("merge", "merge"),
        paths.RIGHT: ("right_open", "right_extend"),
        paths.DOWN: ("down_open", "down_extend"),
    }.items()
}


class SmallPair:
    """Two words of at least one symbol each. Scores are true ones, in the tables' units."""

    def __init__(self, recurrence: Recurrence, a: list[int], b: list[int]) -> None:
        self._recurrence, self._a, self._b = recurrence, a, b
        self._costs, variant = _costs(recurrence, a, b), recurrence.variant
        # Cell i, j is at [i + 1][j + 1], since expansions look back by two.
        self._cells = cells = [[_BORDER] * (len(b) + 2)] * 2
        for costs in self._costs:
            higher, above = cells[-2:]
            left, row = _BORDER, [_BORDER] * 2
            for j, cost in enumerate(costs, 1):
                before = above[j][0], above[j - 1][0], higher[j][0], 0
                left = fill_cell(variant, _larger, before, left, above[j + 1], cost)
                row.append(left)
            cells.append(row)

    def path(self) -> tuple[bytes, list[int]]:
        """The best alignment's columns, as `paths.Paths` has them, and the score of each."""
        recurrence, cells, variant = self._recurrence, self._cells, self._recurrence.variant
        n, m = i, j = len(self._a), len(self._b)
        if variant.local:
            scores = [cell[0] for row in cells[1:] for cell in row[1:]]
            i, j = divmod(scores.index(max(scores)), m + 1)
        ending = _unaligned(n - i, m - j, variant.local)

        walks, state, walked = _WALKS[variant.affine], 0, []
        while i and j:
            before = cells[i][j][0], cells[i][j - 1][0], cells[i - 1][j][0], 0
            left, up, cost = cells[i + 1][j], cells[i][j + 1], self._costs[i - 1][j - 1]
            move = fill_cell(variant, _larger, before, left, up, cost, record=True)
            state, step = divmod(walks[state][move], 8)
            if step == paths.STOP:
                break
            walked.append((step, cost))
            i, j = i - _STEPS[step][0], j - _STEPS[step][1]

        a, b = recurrence.shift.take(self._a).tolist(), recurrence.shift.take(self._b).tolist()
        columns, scores, previous = _unaligned(i, j, variant.local), a[:i] + b[:j], None
        for step, cost in reversed(walked):
            down, right, column = _STEPS[step]
            shifts = sum(a[i : i + down] + b[j : j + right])
            extends = step == previous or not variant.affine
            scores.append(cost[_PAID[step][extends]] * recurrence.step + shifts)
            if column & paths.JOINED:  # an expansion has two columns, and scores in the first
                columns.append(_BOTH)
                scores.append(0)
            columns.append(column)
            i, j, previous = i + down, j + right, step
        return bytes(columns + ending), scores + [0] * len(ending)


def self_score(recurrence: Recurrence, word: list[int]) -> int:
    """What a word scores with itself. Most words need no alignment for that."""
    shares, settled = recurrence.with_itself
    if all(settled.take(word).tolist()):
        return int(sum(shares.take(word).tolist()))
    return sum(SmallPair(recurrence, word, word).path()[1])


def _larger(one: int, other: int, out: None = None) -> int:
    return one if one > other else other


def _unaligned(first: int, second: int, local: bool) -> list[int]:
    """The columns for so many symbols of each word before or after the walked path."""
    outside = paths.OUTSIDE * local
    return [paths.HAS_FIRST | outside] * first + [paths.HAS_SECOND | outside] * second


def _costs(recurrence: Recurrence, a: list[int], b: list[int]) -> list[list[list[int]]]:
    """The `Costs` of each cell, as a list of Python integers."""
    costs = cell_costs(recurrence, np.array(a), np.array(b), len(a), len(b))
    table = np.zeros((len(costs), len(a), len(b)), np.int64)
    for number, cost in enumerate(costs):
        if cost is not None:
            table[number] = cost
    return table.transpose(1, 2, 0).tolist()

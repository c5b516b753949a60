"""One pair of short words, a cell at a time. For so few cells NumPy's fixed costs outweigh the work."""

from typing import NamedTuple

import numpy as np

from gpualign.engine.model import paths
from gpualign.engine.model.cell import fill_cell
from gpualign.engine.model.recurrence import AT_END, Recurrence
from gpualign.engine.model.tables import FORBIDDEN

#: For longer words, whole diagonals in NumPy are faster.
SMALL_PAIR_LENGTH = 40

_BORDER = (0, 0, FORBIDDEN, 0, FORBIDDEN)
_WALKS, _STEPS = paths.WALKS.tolist(), paths.STEPS.tolist()
_GAP_OPENING = {paths.RIGHT: 3, paths.DOWN: 5}  # places in COSTS; extending comes next


class PathStep(NamedTuple):
    """One column of a path, or the two of an expansion."""

    #: How many symbols of each word it takes.
    first: int
    second: int
    score: int
    #: False in the unaligned ends of a local alignment.
    inside: bool = True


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
                diagonals = above[j][0], above[j - 1][0], higher[j][0], 0
                left = fill_cell(variant, _larger, diagonals, left, above[j + 1], cost)
                row.append(left)
            cells.append(row)

    def steps(self) -> list[PathStep]:
        """The path that `paths.WALKS` gives, from its start."""
        recurrence, cells, variant = self._recurrence, self._cells, self._recurrence.variant
        n, m = i, j = len(self._a), len(self._b)
        if variant.local:
            scores = [cell[0] for row in cells[1:] for cell in row[1:]]
            i, j = divmod(scores.index(max(scores)), m + 1)
        ending = [PathStep(1, 0, 0, False)] * (n - i) + [PathStep(0, 1, 0, False)] * (m - j)

        walks, state, walked = _WALKS[variant.affine], 0, []
        while i and j:
            diagonals = cells[i][j][0], cells[i][j - 1][0], cells[i - 1][j][0], 0
            left, up, cost = cells[i + 1][j], cells[i][j + 1], self._costs[i - 1][j - 1]
            move = fill_cell(variant, _larger, diagonals, left, up, cost, record=True)
            state, step = divmod(walks[state][move], 8)
            if step == paths.STOP:
                break
            walked.append((step, cost))
            i, j = i - _STEPS[step][0], j - _STEPS[step][1]

        a, b = (recurrence.shift[word].tolist() for word in (self._a, self._b))
        steps = [PathStep(1, 0, shift, not variant.local) for shift in a[:i]]
        steps += [PathStep(0, 1, shift, not variant.local) for shift in b[:j]]
        previous = None
        for step, cost in reversed(walked):
            first, second, _ = _STEPS[step]
            raw = cost[_GAP_OPENING[step] + (step == previous) if step in _GAP_OPENING else step]
            shifts = sum(a[i : i + first]) + sum(b[j : j + second])
            steps.append(PathStep(first, second, raw * recurrence.step + shifts))
            i, j, previous = i + first, j + second, step
        return steps + ending


def self_score(recurrence: Recurrence, word: list[int]) -> int:
    shares, settled = recurrence.with_itself
    if all(settled[word].tolist()):
        return int(sum(shares[word].tolist()))
    return sum(step.score for step in SmallPair(recurrence, word, word).steps())


def _larger(one: int, other: int, out: None = None) -> int:
    return one if one > other else other


def _costs(recurrence: Recurrence, first: list[int], second: list[int]) -> list[list[list[int]]]:
    """For each cell, its COSTS."""
    a, b = np.array(first)[:, None], np.array(second)
    costs = np.empty((7, len(a), len(b)), np.int64)
    costs[0] = recurrence.match[a, b]
    if rule := recurrence.expansions:
        costs[1] = rule.score(a, np.array([recurrence.nothing, *second[:-1]]), b)
        costs[2] = rule.score(b, np.array([recurrence.nothing, *first[:-1]])[:, None], a)
    else:
        costs[1:3] = 0
    a_places, b_places = (recurrence.boundary[word].astype(np.intp) for word in (a, b))
    a_places[-1] = b_places[-1] = AT_END
    costs[3:5], costs[5:] = recurrence.gaps[:, a_places, b], recurrence.gaps[:, b_places, a]
    return costs.transpose(1, 2, 0).tolist()

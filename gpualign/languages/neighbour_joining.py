"""Neighbour joining (Saitou and Nei 1987), exactly, without trying every pair at every step.

With `n` nodes left, the next pair to join is the one with the least

    Q(i, j) = (n - 2) * distance(i, j) - total(i) - total(j)

where a node's total is the sum of its distances. Trying every pair each time takes cubic time. So a
large matrix keeps a lower bound on Q for each row, and only the rows whose bound is low enough are
searched.

Pairs often tie, and with four nodes left they always do. The first in the matrix wins, as far as
rounding leaves them equal. The rows and the arithmetic are in the same order as in scikit-bio, so
that the two choose the same pairs.
"""

import math

import numpy as np

from gpualign._util.ragged import Array

#: Up to this many nodes, trying every pair is faster than keeping bounds.
_FEW = 160
#: Added to Q, this leaves each pair once: in the row of its first node.
_UPPER_TRIANGLE = np.where(np.tri(_FEW, dtype=bool), np.inf, 0)
#: The bounds allow for rounding errors of this share of the largest distance.
_ROUNDING = 1e-10


def join_neighbours(distances: Array) -> tuple[list[tuple[int, ...]], list[float]]:
    """For each node, its children and the length of the branch above it. Needs three leaves or more.

    The leaves come first. The last node has three children, and is not a true root.
    A branch whose length comes out negative gets length 0.
    """
    matrix = np.array(distances, np.float64, order="C")
    totals, leaves = matrix.sum(axis=0), len(matrix)
    children: list[tuple[int, ...]] = [()] * leaves
    lengths = [0.0] * (2 * leaves - 2)
    node_in_row = list(range(leaves))
    bounds = _RowBounds(matrix) if leaves > _FEW else None

    for count in range(leaves, 3, -1):
        if bounds and count > _FEW:
            first, second = bounds.best_pair(matrix, totals)
        else:
            first, second = _best_pair(matrix, totals)
        half = matrix.item(first, second) / 2
        imbalance = (totals.item(first) - totals.item(second)) / (2 * (count - 2))
        pair = node_in_row[first], node_in_row[second]
        lengths[pair[0]], lengths[pair[1]] = half + imbalance, half - imbalance

        # The new node takes the first row of the pair, and the last node moves to the second.
        joined = matrix[first]
        joined += matrix[second]
        joined *= 0.5
        totals -= joined
        totals -= half
        joined -= half
        matrix[:, first] = joined
        matrix[second] = matrix[-1]
        matrix[:, second] = matrix[second]
        matrix[second, second] = 0
        totals[second] = totals[-1]
        totals[first] = np.add.reduce(joined[:-1])
        matrix, totals = matrix[:-1, :-1], totals[:-1]

        node_in_row[first], node_in_row[second] = len(children), node_in_row[count - 1]
        children.append(pair)
        if bounds and count - 1 > _FEW:
            bounds.follow_join(matrix, totals, first, second)

    a, b, c = node_in_row[:3]
    (_, ab, ac), (_, _, bc), _ = matrix.tolist()
    lengths[a] = (ab + ac - bc) / 2
    lengths[b], lengths[c] = ab - lengths[a], ac - lengths[a]
    return [*children, (a, b, c)], [max(0.0, length) for length in lengths]


def _best_pair(matrix: Array, totals: Array) -> tuple[int, int]:
    """The two rows with the least Q, found by trying every pair."""
    count = len(matrix)
    values = matrix * (count - 2.0)  # becomes Q plus the row's own total
    values -= totals
    values += _UPPER_TRIANGLE[:count, :count]
    least, best_row = math.inf, 0
    row_minima = np.minimum.reduce(values, axis=1).tolist()
    for row, (value, total) in enumerate(zip(row_minima, totals.tolist(), strict=True)):
        if value < least + total:
            least, best_row = value - total, row
    return best_row, int(values[best_row].argmin())


class _RowBounds:
    """Finds the same pair as `_best_pair`, but skips the rows that cannot hold it.

    Call total / (n - 2) a node's offset. Then Q / (n - 2) is the distance minus both offsets, and a
    join changes the offsets only a little. For each row i, `_bounds[i]` is never more than the least
    distance(i, j) - offset(j) over the columns j after i. Searching a row makes its bound exact.
    """

    def __init__(self, matrix: Array) -> None:
        self._offsets = matrix.sum(axis=0) / (len(matrix) - 2)
        self._bounds = np.full(len(matrix), -np.inf)
        self._margin = _ROUNDING * max(matrix.max(), -matrix.min())

    def best_pair(self, matrix: Array, totals: Array) -> tuple[int, int]:
        scale = len(matrix) - 2.0
        lowest = (self._bounds[:-1] - self._offsets[:-1] - self._margin) * scale

        # The most promising row gives a Q that any other row has to reach.
        promising = int(lowest.argmin())
        to_reach = self._search(matrix, totals, promising)[0] - totals.item(promising)
        rows = np.flatnonzero(lowest <= to_reach)
        least, pair = math.inf, (0, 1)
        for row, bound in zip(rows.tolist(), lowest[rows].tolist(), strict=True):
            if bound < least:
                value, column = self._search(matrix, totals, row)
                if value < least + totals.item(row):
                    least, pair = value - totals.item(row), (row, column)
        return pair

    def follow_join(self, matrix: Array, totals: Array, new: int, moved: int) -> None:
        """Keep the bounds true now that row `new` is a new node and the last has gone to `moved`."""
        offsets = totals / (len(matrix) - 2)
        self._offsets[moved], self._offsets[new] = self._offsets[-1], offsets[new]
        bounds = self._bounds[:-1]
        bounds -= (offsets - self._offsets[:-1]).max()
        np.minimum(bounds[:new], matrix[new, :new] - offsets[new], out=bounds[:new])
        self._bounds, self._offsets = bounds, offsets
        for row in (new, moved):
            if row < len(matrix) - 1:
                self._search(matrix, totals, row)

    def _search(self, matrix: Array, totals: Array, row: int) -> tuple[float, int]:
        """The row's least Q plus its own total, and the first column that has it."""
        scale = len(matrix) - 2.0
        values = matrix[row, row + 1 :] * scale
        values -= totals[row + 1 :]
        place = int(values.argmin())
        value: float = values.item(place)
        self._bounds[row] = value / scale
        return value, row + 1 + place

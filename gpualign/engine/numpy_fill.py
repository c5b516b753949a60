"""The cell rule in NumPy, over a batch of pairs and a whole anti-diagonal at a time.

kernels/cell.h states the recurrence, and is the same rule for the devices.
"""

from collections.abc import Callable

import numpy as np

from gpualign.engine import paths
from gpualign.engine.population import KIND_BITS
from gpualign.engine.recurrence import Variant
from gpualign.ragged import Array

_BORDER = 2  # rows and columns of zeros before the first cell; expansions look back by two


def _cell_rule(
    variant: Variant,
    cost: Callable[[str], Array],
    at: Callable[[str, int, int], Array],
    *,
    record: bool = False,
    notes: bool = False,
) -> Array | None:
    """Fill a set of cells. `at(plane, up, left)` gives their neighbours so far up and left.

    With `notes`, each score notes the kind of its last column, as population.py describes.
    """

    def noted(score: Array, kind: str) -> Array:
        if notes:
            score &= ~KIND_BITS
            score |= cost(f"{kind}_note")
        return score

    paired = matched = noted(at("best", 1, 1) + cost("match"), "match")
    if variant.expansions:
        split = noted(at("best", 1, 2) + cost("split"), "split")
        merged = noted(at("best", 2, 1) + cost("merge"), "merge")
        paired = np.maximum(matched, np.maximum(split, merged))
    if variant.local:
        paired = np.maximum(
            paired, noted(np.zeros_like(paired), "start") if notes else at("zero", 0, 0)
        )

    right = right_longer = at("right" if variant.affine else "best", 0, 1)
    down = down_longer = at("down" if variant.affine else "best", 1, 0)
    if variant.extension_costs:
        right = right_longer = right + cost("right_extend")
        down = down_longer = down + cost("down_extend")
    if variant.affine:
        right_opened = at("not_right", 0, 1) + cost("right_open")
        down_opened = at("not_down", 1, 0) + cost("down_open")
        right = np.maximum(right_opened, right_longer, out=at("right", 0, 0))
        down = np.maximum(down_opened, down_longer, out=at("down", 0, 0))
    right, down = noted(right, "right"), noted(down, "down")
    if variant.affine:
        np.maximum(paired, right, out=at("not_down", 0, 0))
    not_right = np.maximum(paired, down, out=at("not_right", 0, 0) if variant.affine else None)
    np.maximum(not_right, right, out=at("best", 0, 0))
    if not record:
        return None

    bits = [
        (paired >= right, paths.PAIRED_OVER_RIGHT),
        (paired >= down, paths.PAIRED_OVER_DOWN),
        (right >= down, paths.RIGHT_OVER_DOWN),
    ]
    if variant.expansions:
        expanded = paired > matched
        bits += [(expanded & (paired == split), paths.SPLIT)]
        bits += [(expanded & (paired > split), paths.MERGE)]
    if variant.local:
        bits += [(paired == 0, paths.STOP)]
    if variant.affine:
        bits += [
            (right_opened > right_longer, paths.RIGHT_OPENS),
            (right_opened >= right_longer, paths.RIGHT_MAY_OPEN),
            (down_opened >= down_longer, paths.DOWN_MAY_OPEN),
        ]
    moves = np.zeros(paired.shape, np.uint8)
    for holds, bit in bits:
        moves |= holds.view(np.uint8) * np.uint8(bit)
    return moves


def _by_diagonal(cube: Array, rows: int, columns: int) -> Array:
    """A view whose entry d, i is cell i, d - i. An axis of length 1 serves every row or column."""
    down, across = (cube.strides[axis] * (cube.shape[axis] > 1) for axis in (0, 1))
    return np.lib.stride_tricks.as_strided(
        cube,
        (rows + columns - 1, rows, *cube.shape[2:]),
        (across, down - across, *cube.strides[2:]),
    )


def expansion_costs(half: Array, rest: Array, axis: int, floor: int) -> Array:
    """What an expansion scores that ends in each cell, with its two symbols along `axis`."""
    total = half + rest
    ending, begun = total.swapaxes(0, axis), half.swapaxes(0, axis)
    ending[0] = floor
    ending[1:] += begun[:-1]
    return total


def fill(
    variant: Variant,
    costs: dict[str, Array],
    floor: int,
    *,
    record: bool,
    borders: tuple[Array, Array] | None = None,
) -> tuple[Array, Array | None]:
    """Each cell's best score, with the zero border, and on request each cell's move byte.

    Each of `costs` broadcasts to (rows, columns, batch axes), which is the shape of "match".
    `borders` gives row 0 and column 0 in place of zeros, for scores that carry notes.
    """
    n, m, *batch = costs["match"].shape
    dtype = costs["match"].dtype
    shape = (n + _BORDER, m + _BORDER, *batch)
    planes = {"best": np.empty(shape, dtype)}
    planes["best"][:_BORDER] = planes["best"][:, :_BORDER] = 0
    if variant.affine:
        # Unless moves are wanted, a gap's states are needed for one cell only in each row or column.
        sideways = shape if record else (shape[0], 1, *batch)
        downwards = shape if record else (1, *shape[1:])
        for name, size in (("right", sideways), ("down", downwards)):
            planes |= {name: np.full(size, floor, dtype), f"not_{name}": np.zeros(size, dtype)}
    if borders:
        planes["best"][1, 1:], planes["best"][1:, 1] = borders
        if variant.affine:
            planes["not_down"][0, 1:], planes["not_right"][1:, 0] = borders
    skewed = {name: _by_diagonal(plane, *shape[:2]) for name, plane in planes.items()}
    skewed_costs = {name: _by_diagonal(cube, n, m) for name, cube in costs.items()}
    zero = np.zeros(batch, dtype)  # NumPy's maximum is several times slower against a scalar
    skewed["zero"] = _by_diagonal(zero[None, None], *shape[:2])

    def cost(name: str) -> Array:
        return skewed_costs[name][diagonal, top:bottom]

    def on_diagonal(name: str, up: int, left: int) -> Array:
        offset = _BORDER - up
        return skewed[name][diagonal + offset + _BORDER - left, top + offset : bottom + offset]

    def everywhere(name: str, up: int, left: int) -> Array:
        if name == "zero":
            return zero
        return planes[name][_BORDER - up :, _BORDER - left :][:n, :m]

    for diagonal in range(n + m - 1):
        top, bottom = max(0, diagonal - m + 1), min(n, diagonal + 1)
        _cell_rule(variant, cost, on_diagonal, notes=bool(borders))

    # With all neighbours known, one more pass over the whole matrix gives every move at once.
    moves = _cell_rule(variant, costs.__getitem__, everywhere, record=True) if record else None
    return planes["best"][_BORDER - 1 :, _BORDER - 1 :], moves


def trace(variant: Variant, moves: Array, lengths: Array, ends: Array) -> Array:
    """Walk each pair back from its end cell. Gives the slots of `paths.compact`, a row a pair."""
    slots = np.zeros((moves.shape[2], sum(moves.shape[:2])), np.uint8)
    walks = paths.WALKS[int(variant.affine)]
    starts = ends.copy()
    pairs = np.flatnonzero(ends.all(axis=0))
    (i, j), state = ends[:, pairs], np.zeros(len(pairs), np.uint8)
    while len(pairs):
        walk = walks[state, moves[i - 1, j - 1, pairs]]
        step, state = walk & 7, walk >> 3
        up, left, column = paths.STEPS[step].T
        slots[pairs, i + j - 1] = column
        if variant.expansions:
            two = (column & paths.JOINED) != 0
            slots[pairs[two], (i + j - 2)[two]] = paths.HAS_FIRST | paths.HAS_SECOND
        i, j = i - up, j - left
        starts[0, pairs], starts[1, pairs] = i, j
        going = (step != paths.STOP) & (i > 0) & (j > 0)
        pairs, i, j, state = pairs[going], i[going], j[going], state[going]

    slot = np.arange(slots.shape[1])
    outside = paths.OUTSIDE * variant.local
    for origin, (rows, columns) in ((0, starts), (ends.sum(axis=0), lengths - ends)):
        along = slot - np.reshape(origin, (-1, 1))
        slots[(along >= 0) & (along < (rows + columns)[:, None])] = paths.HAS_SECOND | outside
        slots[(along >= 0) & (along < rows[:, None])] = paths.HAS_FIRST | outside
    return slots

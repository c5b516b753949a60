"""Fills a batch of matrices in NumPy, a whole anti-diagonal at a time, and walks back through them."""

from collections.abc import Callable

import numpy as np

from gpualign._util.ragged import Array
from gpualign.engine.model import paths
from gpualign.engine.model.cell import Before, Costs, Notes, States, fill_cell
from gpualign.engine.model.recurrence import Variant

_BORDER = 2  # rows and columns of zeros before the first cell; expansions look back by two


def _by_diagonal(cube: Array, rows: int, columns: int) -> Array:
    """A view whose entry d, i is cell i, d - i. An axis of length 1 serves every row or column."""
    down, across = (cube.strides[axis] * (cube.shape[axis] > 1) for axis in (0, 1))
    return np.lib.stride_tricks.as_strided(
        cube,
        (rows + columns - 1, rows, *cube.shape[2:]),
        (across, down - across, *cube.strides[2:]),
    )


def fill(
    variant: Variant,
    costs: Costs,
    floor: int,
    *,
    record: bool,
    borders: tuple[Array, Array] | None = None,
    notes: Notes | None = None,
) -> tuple[Array, Array | None]:
    """Each cell's best score, with the zero border, and on request each cell's move byte.

    Each of `costs` broadcasts to (rows, columns, batch axes), which is the shape of `costs.match`.
    `borders` gives row 0 and column 0 in place of zeros, for scores that carry `notes`.
    """
    n, m, *batch = costs.match.shape
    dtype = costs.match.dtype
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
    zero = np.zeros(batch, dtype)  # NumPy's maximum is several times slower against a scalar

    def rule(
        at: Callable[[str, int, int], Array], own: list[Array | None], record: bool = False
    ) -> Array:
        """`at(state, up, left)` gives the cells' neighbours so far up and left."""
        split, merge = (at("best", 1, 2), at("best", 2, 1)) if variant.expansions else (None, None)
        before = Before(at("best", 1, 1), split, merge, zero)
        if variant.affine:
            left = States(not_right=at("not_right", 0, 1), right=at("right", 0, 1))
            up = States(not_down=at("not_down", 1, 0), down=at("down", 1, 0))
            out = States(*[at(state, 0, 0) for state in States._fields])
        else:
            left, up, out = (States(at("best", *step)) for step in ((0, 1), (1, 0), (0, 0)))
        own_notes = Notes(*own[len(costs) :]) if notes else None
        moves: Array = fill_cell(
            variant, np.maximum, before, left, up, own[: len(costs)], out, own_notes, record
        )
        return moves

    cubes = [*costs, *(notes or ())]
    skewed = {state: _by_diagonal(plane, *shape[:2]) for state, plane in planes.items()}
    skewed_cubes = [None if cube is None else _by_diagonal(cube, n, m) for cube in cubes]

    def on_diagonal(state: str, up: int, left: int) -> Array:
        offset = _BORDER - up
        return skewed[state][diagonal + offset + _BORDER - left, top + offset : bottom + offset]

    def everywhere(state: str, up: int, left: int) -> Array:
        return planes[state][_BORDER - up :, _BORDER - left :][:n, :m]

    for diagonal in range(n + m - 1):
        top, bottom = max(0, diagonal - m + 1), min(n, diagonal + 1)
        rule(on_diagonal, [c if c is None else c[diagonal, top:bottom] for c in skewed_cubes])

    # With all neighbours known, one more pass over the whole matrix gives every move at once.
    moves = rule(everywhere, cubes, record=True) if record else None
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

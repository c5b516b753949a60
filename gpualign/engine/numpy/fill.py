"""Fills a batch of matrices in NumPy, a whole anti-diagonal at a time, and walks back through them."""

from collections.abc import Callable

import numpy as np

from gpualign._util.ragged import Array
from gpualign.engine.model import paths
from gpualign.engine.model.cell import COSTS, STATES, fill_cell
from gpualign.engine.model.population import NOTES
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
    states = {number: planes[name] for number, name in enumerate(STATES) if name in planes}
    zero = np.zeros(batch, dtype)  # NumPy's maximum is several times slower against a scalar

    def rule(
        at: Callable[[int, int, int], Array], own: list[Array | None], record: bool = False
    ) -> Array:
        """`at(state, up, left)` gives the cells' neighbours so far up and left."""
        diagonals = [at(0, 1, 1), None, None, zero]
        if variant.expansions:
            diagonals[1:3] = at(0, 1, 2), at(0, 2, 1)
        left: list[Array | None]
        up: list[Array | None]
        out: list[Array | None]
        if variant.affine:
            left = [None, at(1, 0, 1), at(2, 0, 1)]
            up = [None, None, None, at(3, 1, 0), at(4, 1, 0)]
            out = [at(state, 0, 0) for state in range(len(STATES))]
        else:
            left, up, out = [at(0, 0, 1)], [at(0, 1, 0)], [at(0, 0, 0), None]
        notes = own[len(COSTS) :] if borders else None
        moves: Array = fill_cell(
            variant, np.maximum, diagonals, left, up, own[: len(COSTS)], out, notes, record
        )
        return moves

    cubes = [costs.get(name) for name in COSTS + NOTES]
    skewed = {number: _by_diagonal(plane, *shape[:2]) for number, plane in states.items()}
    skewed_cubes = [None if cube is None else _by_diagonal(cube, n, m) for cube in cubes]

    def on_diagonal(state: int, up: int, left: int) -> Array:
        offset = _BORDER - up
        return skewed[state][diagonal + offset + _BORDER - left, top + offset : bottom + offset]

    def everywhere(state: int, up: int, left: int) -> Array:
        return states[state][_BORDER - up :, _BORDER - left :][:n, :m]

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

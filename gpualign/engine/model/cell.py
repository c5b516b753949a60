"""The cell rule in Python, for arrays of cells and for one cell alike.

kernels/cell.h states the recurrence, and is the same rule for the devices.
"""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from gpualign.engine.model import paths
from gpualign.engine.model.population import KIND_BITS
from gpualign.engine.model.recurrence import Variant

#: What a cell leaves for its neighbours. Without affine gaps only the first is read.
STATES = ("best", "not_right", "right", "not_down", "down")
#: What the columns that end in a cell score. Those that a variant has no use for may be None.
COSTS = ("match", "split", "merge", "right_open", "right_extend", "down_open", "down_extend")

_NOWHERE = (None,) * len(STATES)


def fill_cell(
    variant: Variant,
    larger: Callable[..., Any],
    diagonals: Sequence[Any],
    left: Sequence[Any],
    up: Sequence[Any],
    costs: Sequence[Any],
    out: Sequence[Any] = _NOWHERE,
    notes: Sequence[Any] | None = None,
    record: bool = False,
) -> Any:
    """The cell's STATES, from those of its neighbours; or, to `record`, its move byte.

    `diagonals` has the best scores that a match, a split and a merge would follow, and then zero.
    `larger` is `np.maximum` or its like for integers, and may write each state to `out`.
    `notes` are the NOTES of population.py, for scores that carry them.
    """
    local, affine, extension_costs, _, expansions = variant
    match, split, merge, right_open, right_extend, down_open, down_extend = costs

    paired = matched = diagonals[0] + match
    if notes:
        _note(matched, notes[0])
    if expansions:
        split, merge = diagonals[1] + split, diagonals[2] + merge
        if notes:
            _note(split, notes[1])
            _note(merge, notes[2])
        paired = larger(matched, larger(split, merge))
    if local:
        paired = larger(paired, diagonals[3] | notes[5] if notes else diagonals[3])

    right = right_longer = left[2 if affine else 0]
    down = down_longer = up[4 if affine else 0]
    if extension_costs:
        right = right_longer = right + right_extend
        down = down_longer = down + down_extend
    if affine:
        right_opened, down_opened = left[1] + right_open, up[3] + down_open
        right = larger(right_opened, right_longer, out=out[2])
        down = larger(down_opened, down_longer, out=out[4])
    if notes:
        _note(right, notes[3])
        _note(down, notes[4])

    if not record:
        not_down = larger(paired, right, out=out[3]) if affine else None
        not_right = larger(paired, down, out=out[1])
        return larger(not_right, right, out=out[0]), not_right, right, not_down, down

    # An array of truths times a NumPy byte stays bytes.
    bit = int if type(paired) is int else np.uint8
    move = (
        (paired >= right) * bit(paths.PAIRED_OVER_RIGHT)
        | (paired >= down) * bit(paths.PAIRED_OVER_DOWN)
        | (right >= down) * bit(paths.RIGHT_OVER_DOWN)
    )
    if expansions:
        expanded = paired > matched
        move |= (expanded & (paired == split)) * bit(paths.SPLIT)
        move |= (expanded & (paired > split)) * bit(paths.MERGE)
    if local:
        move |= (paired == 0) * bit(paths.STOP)
    if affine:
        move |= (right_opened > right_longer) * bit(paths.RIGHT_OPENS)
        move |= (right_opened >= right_longer) * bit(paths.RIGHT_MAY_OPEN)
        move |= (down_opened >= down_longer) * bit(paths.DOWN_MAY_OPEN)
    return move


def _note(scores: Any, note: Any) -> None:
    scores &= ~KIND_BITS
    scores |= note

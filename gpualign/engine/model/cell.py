"""The cell rule in Python, for arrays of cells and for one cell alike.

kernels/cell.h states the recurrence, and is the same rule for the devices. The records here name
the fields of what `fill_cell` takes and gives. It unpacks them in order, so that a caller who fills
single cells may pass plain tuples, which are quicker to make.
"""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import numpy as np

from gpualign.engine.model import paths
from gpualign.engine.model.population import KIND_MASK
from gpualign.engine.model.recurrence import Variant


class States(NamedTuple):
    """What a cell leaves for its neighbours. Without affine gaps only `best` is read.

    `right` is the best score that ends in a gap in row one, and `not_right` the best that does not.
    `down` and `not_down` are the same for row two.
    """

    best: Any = None
    not_right: Any = None
    right: Any = None
    not_down: Any = None
    down: Any = None


class Costs(NamedTuple):
    """What the columns that end in a cell score. Those that a variant never reads may be None."""

    match: Any
    split: Any = None
    merge: Any = None
    right_open: Any = None
    right_extend: Any = None
    down_open: Any = None
    down_extend: Any = None


class Before(NamedTuple):
    """The best scores that a match, a split and a merge would follow, and a score of zero."""

    match: Any
    split: Any
    merge: Any
    zero: Any


class Notes(NamedTuple):
    """The low bits that each kind of column leaves in a score, as population.py describes."""

    match: Any
    split: Any
    merge: Any
    right: Any
    down: Any
    start: Any


def fill_cell(
    variant: Variant,
    larger: Callable[..., Any],
    before: Sequence[Any],
    left: Sequence[Any],
    up: Sequence[Any],
    costs: Sequence[Any],
    out: Sequence[Any] = tuple(States()),
    notes: Notes | None = None,
    record: bool = False,
) -> Any:
    """The cell's `States`, from those of the cells to its `left` and `up`; or, to `record`, its move byte.

    `larger` is `np.maximum` or its like for integers, and may write each state to `out`.
    """
    local, affine, extension_costs, _, expansions = variant
    match, split, merge, right_open, right_extend, down_open, down_extend = costs
    before_match, before_split, before_merge, zero = before
    left_best, left_not_right, left_right, _, _ = left
    up_best, _, _, up_not_down, up_down = up
    out_best, out_not_right, out_right, out_not_down, out_down = out

    paired = matched = before_match + match
    if notes:
        _note(matched, notes.match)
    if expansions:
        split, merge = before_split + split, before_merge + merge
        if notes:
            _note(split, notes.split)
            _note(merge, notes.merge)
        paired = larger(matched, larger(split, merge))
    if local:
        paired = larger(paired, zero | notes.start if notes else zero)

    right = right_longer = left_right if affine else left_best
    down = down_longer = up_down if affine else up_best
    if extension_costs:
        right = right_longer = right + right_extend
        down = down_longer = down + down_extend
    if affine:
        right_opened, down_opened = left_not_right + right_open, up_not_down + down_open
        right = larger(right_opened, right_longer, out=out_right)
        down = larger(down_opened, down_longer, out=out_down)
    if notes:
        _note(right, notes.right)
        _note(down, notes.down)

    if not record:
        not_down = larger(paired, right, out=out_not_down) if affine else None
        not_right = larger(paired, down, out=out_not_right)
        return larger(not_right, right, out=out_best), not_right, right, not_down, down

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
    scores &= ~KIND_MASK
    scores |= note

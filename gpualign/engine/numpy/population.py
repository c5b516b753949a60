"""population.py in NumPy. A batch is some pairs by some members; kernels/population.h is its twin."""

from itertools import accumulate

import numpy as np

from gpualign._util.ragged import Array
from gpualign.engine.model.cell import Costs, Notes
from gpualign.engine.model.costs import expansion_costs
from gpualign.engine.model.population import (
    FORMULAS,
    NEVER,
    NOTE_MASK,
    NOTE_START,
    SCORE_UNIT,
    WRONG,
    GoldCells,
)
from gpualign.engine.model.tables import FORBIDDEN
from gpualign.engine.numpy import fill


def values_of(gold_cells: GoldCells, coefficients: Array) -> Array:
    """By formula and member, with room for the notes."""
    values = gold_cells.formulas.values(coefficients)
    return np.where(values == FORBIDDEN, values, values * np.int32(SCORE_UNIT))


def right_pairs(gold_cells: GoldCells, pairs: Array, values: Array) -> Array:
    """By pair and member, whether the member reproduces the pair's links."""
    n, m = gold_cells.words.lengths[2 * pairs], gold_cells.words.lengths[2 * pairs + 1]
    i, j = np.arange(n.max())[:, None, None], np.arange(m.max())[:, None]
    cells = gold_cells.cells.values.take(gold_cells.cells.offsets[pairs] + i * m + j, mode="clip")
    padding = (i >= n) | (j >= m)

    def by_formula(name: str) -> Array:
        numbers = np.where(padding, NEVER, cells[name])
        if (numbers == numbers.flat[0]).all():  # as a gap's often are
            numbers = numbers[:1, :1, :1] if name != "match" else numbers
        return values.take(numbers, axis=0)

    wanted = [
        name
        for name in FORMULAS
        if name != "halfway" and (gold_cells.variant.affine or "open" not in name)
    ]
    costs = {name: by_formula(name) for name in wanted}
    notes = Notes(*(cells[f"{name}_note"][..., None].copy() for name in Notes._fields))
    if gold_cells.variant.expansions:
        half = values.take(np.where(padding, NEVER, cells["halfway"]), axis=0)
        for axis, name in enumerate(("merge", "split")):
            costs[name] = expansion_costs(half, cells[name][..., None].copy(), axis, FORBIDDEN)

    borders = []
    for words in (2 * pairs + 1, 2 * pairs):
        gaps, border_notes = (
            gold_cells.words.with_values(gold_cells.borders[name]).padded(words, 0)
            for name in ("gap", "note")
        )
        # NumPy's cumsum along a first axis takes ten times as long.
        totals = accumulate(values[gaps])
        scores = [total | note[:, None] for total, note in zip(totals, border_notes, strict=True)]
        borders.append(np.stack([np.full_like(scores[0], NOTE_START), *scores]))
    best, _ = fill.fill(
        gold_cells.variant,
        Costs(**costs),
        FORBIDDEN,
        record=False,
        borders=(borders[0], borders[1]),
        notes=notes,
    )
    if not gold_cells.variant.local:
        right: Array = np.equal(best[n, m, np.arange(len(pairs))] & WRONG, 0)
        return right

    end = np.repeat(gold_cells.if_empty[pairs, None], values.shape[1], axis=1)
    for row, end_notes in zip(best[1:, 1:], cells["end_note"][..., None], strict=True):
        for scores, note in zip(row, end_notes, strict=True):  # the first best cell wins
            end += (scores > end | NOTE_MASK) * ((scores | note) - end)
    ends_right: Array = np.equal(end & WRONG, 0)
    return ends_right

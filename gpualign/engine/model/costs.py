"""What the columns that end in each cell of a matrix score, for one pair or for a batch."""

from typing import Any

import numpy as np

from gpualign._util.ragged import Array
from gpualign.engine.model.cell import Costs
from gpualign.engine.model.recurrence import Recurrence, places_after
from gpualign.engine.model.tables import FORBIDDEN


def cell_costs(
    recurrence: Recurrence,
    first: Array,
    second: Array,
    first_lengths: Array | int,
    second_lengths: Array | int,
    dtype: type = np.int32,
    floor: int = FORBIDDEN,
    matches: Array | None = None,
) -> Costs:
    """Each cost broadcasts to (rows, columns, batch axes), and is None if the variant never reads it.

    `first` and `second` are padded words, with the position on axis 0. Their other axes are none for
    one pair, one for listed pairs, and a column and a row for a grid. `floor` stands for FORBIDDEN
    in `dtype`, and `matches` takes the place of the table of matches.
    """
    variant, rule, batch_axes = recurrence.variant, recurrence.expansions, first.ndim - 1

    def floored(entries: Array) -> Array:
        return entries if floor == FORBIDDEN else entries.clip(min=floor).astype(dtype)

    def by_cell(table: Array) -> Array:
        """`table[first[i], second[j]]` at i, j."""
        if batch_axes < 2:
            return table[first[:, None], second]
        symbols, index = np.unique(first, return_inverse=True)
        profile = floored(table[symbols]).take(second[:, 0], axis=1)
        return profile.take(index.reshape(first.shape[:2]), axis=0).swapaxes(1, 2)

    costs = {"match": by_cell(recurrence.match) if matches is None else matches}
    half = by_cell(rule.half) if rule else first
    for gap, expansion, axis, own, other, other_lengths in (
        ("down", "merge", 0, first[:, None], second[None], second_lengths),
        ("right", "split", 1, second[None], first[:, None], first_lengths),
    ):
        place: Any = 0
        if variant.placed_gaps:
            positions = np.arange(1, other.shape[1 - axis] + 1)
            is_last = positions.reshape(*other.shape[:2], *[1] * batch_axes) == other_lengths
            place = places_after(recurrence.boundary, other, is_last)
        if variant.affine:
            costs[f"{gap}_open"] = floored(recurrence.gaps[0])[place, own]
        if variant.extension_costs:
            costs[f"{gap}_extend"] = floored(recurrence.gaps[1])[place, own]
        if rule:
            single: Array = rule.single.astype(dtype, copy=False)[other]
            total = costs[expansion] = expansion_costs(half, single, axis, floor)
            pair: Array = rule.pair.astype(dtype, copy=False)[own].swapaxes(0, axis)
            total.swapaxes(0, axis)[1:] += np.minimum(pair[1:], pair[:-1])
    return Costs(**costs)


def expansion_costs(half: Array, rest: Array, axis: int, floor: int) -> Array:
    """What an expansion scores that ends in each cell, with its two symbols along `axis`."""
    total = half + rest
    ending, begun = total.swapaxes(0, axis), half.swapaxes(0, axis)
    ending[0] = floor
    ending[1:] += begun[:-1]
    return total

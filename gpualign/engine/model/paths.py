"""How a path is recorded while filling, read back, and scored.

Filling leaves a *move* byte in each cell. Walking back from the end, `WALKS` turns the walk's
state and the cell's byte into the next step. The table goes to the devices as it is, so the order
that breaks ties stands here and in the comparisons that set the bits:

    match, split (one against two), merge (two against one), gap in row one, gap in row two

A local alignment ends in the first best cell, by rows, and starts where its score was last zero.
"""

from dataclasses import dataclass

import numpy as np

from gpualign._util.ragged import Array, Ragged, offsets_of
from gpualign.engine.model.tables import Tables

# Steps. The low two bits of a move byte hold the best of the first four.
MATCH, SPLIT, MERGE, STOP, RIGHT, DOWN = range(6)

# The other bits of a move byte. "Paired" is the best score that does not end in a gap.
PAIRED_OVER_RIGHT, PAIRED_OVER_DOWN, RIGHT_OVER_DOWN = 4, 8, 16  # each also set on a tie
RIGHT_OPENS, RIGHT_MAY_OPEN, DOWN_MAY_OPEN = 32, 64, 128

# A path is a byte for each column of the alignment.
HAS_FIRST, HAS_SECOND = 1, 2
JOINED = 4  #: the second column of an expansion
OUTSIDE = 8  #: an unaligned end of a local alignment

#: For each step: how far up and left it goes back, and the column that it ends with.
STEPS = np.array(
    [
        (1, 1, HAS_FIRST | HAS_SECOND),
        (1, 2, HAS_SECOND | JOINED),
        (2, 1, HAS_FIRST | JOINED),
        (0, 0, 0),
        (0, 1, HAS_SECOND),
        (1, 0, HAS_FIRST),
    ],
    np.uint8,
)

# States of the walk: what the column to the right allows this one to be.
_ANY, _IN_RIGHT, _IN_DOWN, _NOT_RIGHT, _RIGHT_TIED, _NOT_DOWN = range(6)


def _walk(affine: bool, state: int, move: int) -> int:
    """The step to take in the low three bits, and the next state above them."""
    paired, over_right, over_down = move & 3, move & PAIRED_OVER_RIGHT, move & PAIRED_OVER_DOWN
    gap = RIGHT if move & RIGHT_OVER_DOWN else DOWN
    step = {
        _ANY: paired if over_right and over_down else gap,
        _IN_RIGHT: RIGHT,
        _IN_DOWN: DOWN,
        _NOT_RIGHT: paired if over_down else DOWN,
        _RIGHT_TIED: paired if over_down else RIGHT,
        _NOT_DOWN: paired if over_right else RIGHT,
    }[state]
    state = _ANY
    if affine and step == RIGHT:
        tied = _RIGHT_TIED if move & RIGHT_MAY_OPEN else _IN_RIGHT
        state = _NOT_RIGHT if move & RIGHT_OPENS else tied
    elif affine and step == DOWN:
        state = _NOT_DOWN if move & DOWN_MAY_OPEN else _IN_DOWN
    return step | state << 3


#: WALKS[affine, state, move]
WALKS = np.array(
    [[[_walk(a, state, move) for move in range(256)] for state in range(6)] for a in (False, True)],
    np.uint8,
)


@dataclass(frozen=True, eq=False)
class Paths:
    """For each pair, its score and its columns."""

    scores: Array
    columns: Ragged


def compact(slots: Ragged) -> Ragged:
    """Columns from *slots*: a pair has n + m, and the column ending in cell i, j is in i + j - 1."""
    return slots.where(slots.values != 0)


def positions(columns: Ragged) -> Array:
    """For both rows and each column, the index in its word of the last symbol used so far."""
    rows = []
    for bit in (HAS_FIRST, HAS_SECOND):
        used = offsets_of((columns.values & bit) != 0)
        rows.append(used[1:] - np.repeat(used[columns.starts], columns.lengths) - 1)
    return np.stack(rows)


def is_link(kinds: Array) -> Array:
    """Whether each column links two symbols."""
    linked: Array = (kinds == HAS_FIRST | HAS_SECOND) | (kinds & JOINED != 0)
    return linked


def linked_cells(columns: Ragged, words: Ragged) -> Array:
    """For each pair, row by row, whether its path links each cell. Pair p is words 2p and 2p + 1."""
    n, m = words.lengths[::2], words.lengths[1::2]
    linked = is_link(columns.values)
    (i, j), pair = positions(columns)[:, linked], columns.owners()[linked]
    cells = np.zeros(int(n @ m), bool)
    cells[offsets_of(n * m)[pair] + i * m[pair] + j] = True
    return cells


def mirrored_order(columns: Ragged) -> Array:
    """The order of the columns in the same alignments with both words back to front.

    The two columns of an expansion keep their order.
    """
    order = columns.with_values(np.arange(len(columns.values))).reversed().values
    joined = np.flatnonzero(columns.values[order] & JOINED)
    order[joined], order[joined + 1] = order[joined + 1], order[joined]
    return order


def column_scores(tables: Tables, first: Ragged, second: Ragged, columns: Ragged) -> Array:
    """What each column adds to its alignment. An expansion scores in the first of its two."""
    kinds, pair = columns.values, columns.owners()
    at = positions(columns)
    words = (first, second)
    symbols = [
        np.append(word.values, 0)[word.offsets[pair] + at[row]] for row, word in enumerate(words)
    ]
    scores = np.zeros(len(kinds), np.int64)
    both = kinds == HAS_FIRST | HAS_SECOND
    scores[both] = tables.match[symbols[0][both], symbols[1][both]]

    for row, own in enumerate(symbols):
        if tables.expansions:
            k = np.flatnonzero(kinds == (HAS_FIRST, HAS_SECOND)[row] | JOINED)
            scores[k - 1] = tables.expansions.score(symbols[1 - row][k], own[k - 1], own[k])
        gap, opens = _charged_gaps(columns, at, row, words[1 - row].lengths[pair], tables.mode)
        scores[gap] = np.where(opens[gap], tables.open[own[gap]], tables.extend[own[gap]])
    return scores


def gapped_positions(columns: Ragged, words: Ragged, mode: str) -> tuple[Array, Array]:
    """For each symbol of `words`, whether it is charged a gap, and whether that opens a run.
    Pair p is words 2p and 2p + 1."""
    at, pair = positions(columns), columns.owners()
    gapped, opened = np.zeros((2, len(words.values)), bool)
    for row in (0, 1):
        gap, opens = _charged_gaps(columns, at, row, words.lengths[2 * pair + 1 - row], mode)
        places = (words.offsets[2 * pair + row] + at[row])[gap]
        gapped[places], opened[places] = True, opens[gap]
    return gapped, opened


def _charged_gaps(
    columns: Ragged, at: Array, row: int, other_lengths: Array, mode: str
) -> tuple[Array, Array]:
    """For each column, whether it charges a symbol of `row` for a gap, and whether as an opening."""
    bit, leading = (HAS_FIRST, HAS_SECOND)[row], at[1 - row] < 0
    gap = (columns.values == bit) & (mode != "dialign")
    if mode == "overlap":
        gap &= ~leading & (at[1 - row] < other_lengths - 1)
    return gap, ~leading & (columns.neighbours(0)[0] != bit)

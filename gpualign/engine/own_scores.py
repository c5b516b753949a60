"""Pairs that each bring their own match scores, such as two profiles of a multiple alignment."""

import numpy as np

from gpualign._util.batching import batches
from gpualign._util.ragged import Array, Ragged, cell_positions, offsets_of
from gpualign.engine.choice.placement import Placement
from gpualign.engine.front import Engine
from gpualign.engine.model.paths import Paths
from gpualign.engine.model.recurrence import Recurrence
from gpualign.engine.model.tables import FORBIDDEN, Tables
from gpualign.errors import InputError

#: In one job. Each position may need a symbol of its own, and symbols have 16 bits.
_MOST_POSITIONS = np.iinfo(np.uint16).max - 1


def best_paths(mode: str, gaps: Ragged, boundary: Array, matches: Array, where: Placement) -> Paths:
    """Pair p is word 2p with word 2p + 1. All scores are integers.

    `gaps` has an opening and an extension score for each position of each word, and `boundary` a
    flag. `matches` has the pairs' matrices, one after another and row by row.
    """
    lengths, found = gaps.lengths.reshape(-1, 2), []
    cells = Ragged(matches, offsets_of(lengths.prod(axis=1)))
    flags = gaps.with_values(boundary)
    for run in batches(lengths.sum(axis=1), _MOST_POSITIONS):
        words = slice(2 * run.start, 2 * run.stop)
        batch = gaps.part(words), flags.part(words).values, cells.part(run).values
        found.append(_best_paths(mode, *batch, where))
    scores = np.concatenate([part.scores for part in found])
    return Paths(scores, Ragged.join([part.columns for part in found]))


def _best_paths(
    mode: str, gaps: Ragged, boundary: Array, matches: Array, where: Placement
) -> Paths:
    opening, extending = gaps.values.astype(np.int64).T
    keys = (opening << 32) + (extending << 1) + boundary
    _, first, symbols = np.unique(keys, return_index=True, return_inverse=True)
    longest = max(gaps.longest, 1)
    if int(abs(matches[matches > FORBIDDEN]).max(initial=0)) * longest >= -FORBIDDEN // 2:
        raise InputError("The scheme's scores are too large. Scale its parameters down.")
    recurrence = Recurrence(
        Tables(mode, np.zeros((0, 0), np.int32), opening[first], extending[first], boundary[first])
    )

    cells, i, j = cell_positions(gaps)
    match_scores = cells.with_values(recurrence.own_matches(matches, symbols[i], symbols[j]))
    numbers = np.arange(len(gaps), dtype=np.int32)
    engine = Engine(recurrence, gaps.with_values(symbols), where)
    return engine.paths(numbers[::2], numbers[1::2], match_scores=match_scores)

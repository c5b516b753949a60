"""How well alignments agree with gold ones."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import combinations

import numpy as np

from gpualign.errors import InputError, some_of
from gpualign.phonetics.readers import IpaReader
from gpualign.phonetics.sounds import Kind
from gpualign.words.alignment import Alignment

ColumnSet = set[tuple[int, ...]]


@dataclass(frozen=True)
class Evaluation:
    """Shares from 0 to 1. The order of neighbouring gap columns does not count."""

    #: Of the alignments, those that have exactly the gold columns (PAS).
    perfect: float
    #: Gold columns found, as the mean over alignments (CS).
    column: float
    #: Gold pairs of matched segments found, as the mean over alignments (SPS).
    sum_of_pairs: float
    count: int
    #: Alignments with a swap in the gold, those of them where one was found, and those with a
    #: swap that the gold lacks.
    swaps: int = 0
    swaps_found: int = 0
    swaps_false: int = 0


def evaluate(
    test: Iterable[Alignment] | Alignment, gold: Iterable[Alignment] | Alignment
) -> Evaluation:
    """Compare each alignment with the gold one at the same place."""
    tested, wanted = (
        [side] if isinstance(side, Alignment) else list(side) for side in (test, gold)
    )
    if len(tested) != len(wanted) or not wanted:
        raise InputError(
            f"There are {len(tested):,} alignments to test and {len(wanted):,} gold ones."
        )
    shares = []
    for number, (one, right) in enumerate(zip(tested, wanted, strict=True)):
        words = one.words
        if len(words) == len(right.rows) and [*map(bool, words)] != [*map(bool, right.words)]:
            shares.append((0.0, 0.0, 0.0))  # a word could not be read
            continue
        expected = gold_columns(right, words)
        if expected is None:
            raise InputError(
                f"Alignment {number + 1} ({right.label or 'no label'}) is not of the same segments as "
                f"the gold one: {_difference(words, right.words)}."
            )
        found = {column for column in one.columns if max(column) >= 0}
        shares.append(
            (found == expected, _recall(found, expected), _recall(_links(found), _links(expected)))
        )
    flagged = [
        (bool(one.swaps), bool(right.swaps)) for one, right in zip(tested, wanted, strict=True)
    ]
    found_swaps, missed = flagged.count((True, True)), flagged.count((False, True))
    perfect, column, pairs = np.mean(shares, axis=0).tolist()
    return Evaluation(
        perfect,
        column,
        pairs,
        len(shares),
        found_swaps + missed,
        found_swaps,
        flagged.count((True, False)),
    )


def gold_columns(gold: Alignment, words: Sequence[Sequence[str]]) -> ColumnSet | None:
    """The gold's columns as positions in `words`, which are the gold's words as a scheme read them.

    Reading drops what is not a sound, and separates groups such as `k.j`. The result is None if the
    words differ in any other way.
    """
    columns = gold.columns
    if tuple(words) != gold.words:
        if len(words) != len(gold.rows):
            return None
        moved = [_matched(own, read) for own, read in zip(gold.words, words, strict=True)]
        if None in moved:
            return None
        groups = [
            [
                row[position] if row and position >= 0 else []
                for row, position in zip(moved, column, strict=True)
            ]
            for column in columns
        ]
        columns = [
            tuple(cell[k] if k < len(cell) else -1 for cell in group)
            for group in groups
            for k in range(max(map(len, group)))
        ]
    return {column for column in columns if max(column) >= 0}


def _matched(own: Sequence[str], read: Sequence[str]) -> list[list[int]] | None:
    """For each token of a gold word, the positions in `read` that came from it."""
    found, at = [], 0
    for token in own:
        segments = IpaReader().read(token)
        readings = ([token], [segment.written for segment in segments])
        fitting = (one for one in readings if one == list(read[at : at + len(one)]))
        reading = next(fitting, None)
        if reading is None and any(segment.sound.kind is Kind.PHONE for segment in segments):
            return None
        found.append(list(range(at, at + len(reading or ()))))
        at += len(found[-1])
    return found if at == len(read) else None


def _links(columns: ColumnSet) -> ColumnSet:
    filled = ([cell for cell in enumerate(column) if cell[1] >= 0] for column in columns)
    return {(*one, *other) for cells in filled for one, other in combinations(cells, 2)}


def _recall(found: ColumnSet, wanted: ColumnSet) -> float:
    return len(found & wanted) / len(wanted) if wanted else 1.0


def _difference(words: Sequence[Sequence[str]], gold: Sequence[Sequence[str]]) -> str:
    if len(words) != len(gold):
        return f"it has {len(words):,} rows, against {len(gold):,}"
    differing = [
        f"row {row} has {' '.join(word)!r} against {' '.join(own)!r}"
        for row, (word, own) in enumerate(zip(words, gold, strict=True), 1)
        if _matched(own, word) is None
    ]
    return some_of(differing, 3)

"""From the engine's paths to the rows of alignments, for `align` and for a batch alike."""

from typing import NamedTuple

import numpy as np

from gpualign._util.ragged import Array, Ragged
from gpualign.engine import paths
from gpualign.jobs.job import Job
from gpualign.words.alignment import GAP, JOIN, Alignment

#: What a cell shows if it has no segment. In `RowLayout.cells` these are -2 and -1.
SIGNS = [JOIN, GAP]
_ROW_BITS = np.array([[paths.HAS_FIRST], [paths.HAS_SECOND]])


class RowLayout(NamedTuple):
    """What some paths say about their alignments, whatever the words are.

    The columns of all paths follow each other, and each path reads from left to right.
    """

    #: By row and column, the segment's position in its word, or -1. This is `Alignment.index`.
    positions: Array
    #: The same, but with -2 for a `<`, so that it indexes a word's segments followed by SIGNS.
    cells: Array
    #: For each path, the start and the stop of its aligned columns.
    spans: list[tuple[int, int]]
    #: For each column, its place in the engine's paths. They differ if the scheme aligns backwards.
    order: Array


def lay_out(columns: Ragged, *, backwards: bool) -> RowLayout:
    order = np.arange(len(columns.values))
    if backwards:
        order = paths.mirrored_order(columns)
        columns = columns.with_values(columns.values[order])
    kinds = columns.values
    filled = kinds & _ROW_BITS != 0
    positions = np.where(filled, paths.positions(columns), -1)
    cells = positions - (~filled & (kinds & paths.JOINED != 0))

    aligned = columns.with_values(columns.positions()).where(kinds & paths.OUTSIDE == 0)
    starts = np.append(aligned.values, 0)[aligned.starts] * (aligned.lengths > 0)
    spans = list(zip(starts.tolist(), (starts + aligned.lengths).tolist(), strict=True))
    return RowLayout(positions, cells, spans, order)


def as_alignments(
    job: Job, pairs: Array, columns: Ragged, measures: list[Array] | None = None
) -> list[Alignment]:
    """Build the alignments of some of a job's pairs from their paths.

    `measures` are the pairs' scores and distances. Without them, the alignments have no scores.
    """
    layout = lay_out(columns, backwards=job.scheme.backwards)
    points: tuple[float, ...] = ()
    if measures:
        first, second = (job.words.take(numbers[pairs]) for numbers in job.numbers)
        units = paths.column_scores(job.tables, first, second, columns)[layout.order]
        points = tuple((units / job.scheme.resolution).tolist())

    rows, owners = [], pairs[columns.owners()]
    for words, cells in zip(job.encoded, layout.cells, strict=True):
        written, filled = words.distinct, cells >= 0
        places = written.words.offsets[words.rows[owners]] + cells
        shown = cells.copy()
        shown[filled] = written.words.values[places[filled]]
        rows.append(tuple(np.append(written.spellings, SIGNS)[shown].tolist()))

    (top, bottom), bounds, index = rows, columns.offsets.tolist(), layout.positions
    scores, distances = (values.tolist() for values in measures or np.full((2, len(pairs)), np.nan))
    found = []
    for i, j, span, score, distance in zip(
        bounds, bounds[1:], layout.spans, scores, distances, strict=False
    ):
        found.append(one := object.__new__(Alignment))  # a frozen class's own __init__ is slow
        vars(one).update(
            rows=(top[i:j], bottom[i:j]),
            index=index[:, i:j],
            span=span,
            score=score,
            distance=distance,
            column_scores=points[i:j],
        )
    return found

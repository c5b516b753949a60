"""Aligning listed pairs of words."""

from collections.abc import Iterator, Sequence
from typing import Any, overload

import numpy as np

from gpualign.alignment import GAP, JOIN, Alignment
from gpualign.encoding import Words, one_word
from gpualign.engine import paths
from gpualign.formats.sheets import Columns, Tabular
from gpualign.job import Job, Request
from gpualign.phonetics.transcripts import Word
from gpualign.ragged import Array, Ragged
from gpualign.schemes import SchemeLike

_CHUNK = 4096  # pairs whose rows are worked out together
_ROW_BITS = np.array([[paths.HAS_FIRST], [paths.HAS_SECOND]])


class Alignments(Sequence[Alignment], Tabular):
    """Many alignments, held in arrays. An `Alignment` is made only when it is asked for."""

    def __init__(self, job: Job) -> None:
        self.scheme, self.made_with = job.scheme, job.scheme.made_with
        self._job = job
        a, b = job.numbers
        engine = job.engine(3 * len(a))
        found = engine.paths(a, b, job.where.counter(len(a)))
        self._columns = found.columns
        measures = job.measure("score", engine), job.measure("distance", engine)
        self._exact = [measure.of(found.scores, a, b, np.float64) for measure in measures]
        #: A float32 for each pair, as `paired` gives them.
        self.scores, self.distances = (measure.of(found.scores, a, b) for measure in measures)

    def __len__(self) -> int:
        return len(self.scores)

    def __repr__(self) -> str:
        return f"<{len(self):,} alignments by {self.scheme.name}>"

    @overload
    def __getitem__(self, index: int) -> Alignment: ...
    @overload
    def __getitem__(self, index: slice) -> list[Alignment]: ...
    def __getitem__(self, index: int | slice) -> Alignment | list[Alignment]:
        chosen = range(len(self))[index]
        if isinstance(chosen, range):
            return self._made(np.array(chosen, np.intp))
        return self._made(np.array([chosen]))[0]

    def __iter__(self) -> Iterator[Alignment]:
        for start in range(0, len(self), _CHUNK):
            yield from self._made(np.arange(start, min(start + _CHUNK, len(self))))

    def columns(self) -> Columns:
        """With spaces between segments, and `|` around a local alignment that leaves any out."""
        rows = [[" ".join(row) for row in alignment.marked_rows()] for alignment in self]
        sides = {f"alignment_{side}": [pair[k] for pair in rows] for k, side in enumerate("ab")}
        return {**sides, "score": self._exact[0], "distance": self._exact[1]}

    def _made(self, pairs: Array) -> list[Alignment]:
        return as_alignments(
            self._job, pairs, self._columns.take(pairs), [values[pairs] for values in self._exact]
        )


def as_alignments(
    job: Job, pairs: Array, columns: Ragged, measures: list[Array] | None = None
) -> list[Alignment]:
    """Some of a job's pairs, from their paths; with `measures`, their scores and distances."""
    if measures:
        first, second = (job.words.take(numbers[pairs]) for numbers in job.numbers)
        units = columns.with_values(paths.column_scores(job.tables, first, second, columns))
    if job.scheme.backwards:
        columns = paths.mirrored(columns)
        if measures:
            units, joined = units.reversed(), np.flatnonzero(columns.values & paths.JOINED)
            units.values[joined - 1], units.values[joined] = units.values[joined], 0

    kinds, owners = columns.values, pairs[columns.owners()]
    index = np.where(kinds & _ROW_BITS != 0, paths.positions(columns), -1)
    cells = []
    for words, row in zip(job.encoded, index, strict=True):
        found = words.transcripts
        signs = len(found.segments) + (kinds & paths.JOINED != 0)
        signs[row >= 0] = found.words.values[(found.words.offsets[owners] + row)[row >= 0]]
        cells.append(tuple(np.append(found.spellings, [GAP, JOIN])[signs].tolist()))

    aligned = columns.with_values(columns.positions()).where(kinds & paths.OUTSIDE == 0)
    starts = np.append(aligned.values, 0)[aligned.starts] * (aligned.lengths > 0)
    spans = zip(starts.tolist(), (starts + aligned.lengths).tolist(), strict=True)
    (top, bottom), bounds = cells, columns.offsets.tolist()
    points = tuple((units.values / job.scheme.resolution).tolist()) if measures else ()
    scores, distances = (values.tolist() for values in measures or np.full((2, len(pairs)), np.nan))
    return [
        Alignment((top[i:j], bottom[i:j]), index[:, i:j], span, score, distance, points[i:j])
        for i, j, span, score, distance in zip(
            bounds, bounds[1:], spans, scores, distances, strict=False
        )
    ]


def align_pairs(
    words_a: Words, words_b: Words, *, scheme: SchemeLike | None = None, **options: Any
) -> Alignments:
    """Align each word of one list with the word at the same place in the other."""
    request = Request(align_pairs, {"words_a": words_a, "words_b": words_b}, scheme, options)
    request.check_paired()
    return Alignments(Job(request))


def align(a: Word, b: Word, *, scheme: SchemeLike | None = None, **options: Any) -> Alignment:
    """Align two words.

    >>> print(align("tɔxtər", "dɔːtər"))
    t  ɔ   x  t  ə  r
    d  ɔː  -  t  ə  r
    """
    words = {"a": one_word(a, "the first word"), "b": one_word(b, "the second word")}
    return Alignments(Job(Request(align, words, scheme, options)))[0]

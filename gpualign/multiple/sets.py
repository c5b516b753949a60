"""Aligning sets of words: the public calls, and the batch that they all share."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import replace
from itertools import chain
from typing import Any

import numpy as np

from gpualign.alignment import GAP, Alignment
from gpualign.encoding import Column, EncodedWords, Words, as_column
from gpualign.engine.backend import batches
from gpualign.engine.measure import Formula
from gpualign.job import Job, Request
from gpualign.memory import allocate
from gpualign.multiple import library, progressive
from gpualign.multiple.profiles import Merger, run_together
from gpualign.multiple.stages import Stages, Weights, splits_from
from gpualign.multiple.swaps import find_swaps
from gpualign.multiple.word_sets import Pairs, WordSet
from gpualign.ragged import Array, offsets_of
from gpualign.schemes import SchemeLike

_BATCH_CELLS = 1 << 24  # pairs of segments, over all the sets that are under way at once


def align_sets(
    lists_of_words: "Iterable[Words] | Grouped",
    *,
    scheme: SchemeLike | None = None,
    tree: str = "single",
    library: bool = True,
    blend: bool = False,
    refinement: bool | str | Iterable[str] = True,
    swaps: bool = True,
    **options: Any,
) -> list[Alignment]:
    """Align the words of each set with each other, all sets in one batch.

    `tree` is the guide tree: "single" (nearest words first), "nj" or "upgma". `library` adds what
    all pairwise alignments say. `blend` adds the finer scores of the ASJP model.
    `refinement` is True, False, or some of "gaps", "clusters" and "outliers".
    """
    if isinstance(lists_of_words, Grouped):
        grouped = lists_of_words
    else:
        columns = [
            as_column(words, f"lists_of_words[{k}]") for k, words in enumerate(lists_of_words)
        ]
        grouped = Grouped.of([c.source if isinstance(c, EncodedWords) else c for c in columns])
    job = _job(align_sets, grouped.words, scheme, options)
    stages = Stages(
        tree, bool(library), bool(blend), splits_from(refinement), bool(swaps), Weights()
    )
    return _aligned_sets(job, grouped.offsets, stages)


def align_multiple(words: Words, *, scheme: SchemeLike | None = None, **options: Any) -> Alignment:
    """Align any number of words with each other. The options are those of `align_sets`.

    >>> print(align_multiple(["voldemort", "valdemar", "vladimir"]))
    v  o  l  -  d  e  m  o  r  t
    v  a  l  -  d  e  m  a  r  -
    v  -  l  a  d  i  m  i  r  -
    """
    column = as_column(words, "words")
    return align_sets(Grouped(column, np.array([0, len(column)])), scheme=scheme, **options)[0]


class Grouped:
    """Sets as runs of one list of words, so that it is read and encoded as a whole."""

    def __init__(self, words: Column | EncodedWords, offsets: Array) -> None:
        self.words, self.offsets = words, offsets

    @classmethod
    def of(cls, columns: Sequence[Column]) -> "Grouped":
        offsets = offsets_of(np.array([len(column) for column in columns], np.int64))

        def row_name(row: int) -> str:
            own = int(np.searchsorted(offsets, row, "right")) - 1
            return columns[own].row_name(row - int(offsets[own]))

        words = list(chain.from_iterable(column.words for column in columns))
        return cls(
            replace(columns[0], words=words, row_name=row_name)
            if columns
            else Column([], row_name),
            offsets,
        )


def _job(
    call: Callable[..., Any], words: Words, scheme: SchemeLike | None, options: Mapping[str, Any]
) -> Job:
    """A column has one segment from each word, and a match must be worth something."""
    job = Job(Request(call, {"words": words}, scheme, options).local(), every_row=True)
    changes: dict[str, Any] = {"expansions": False} if "expansions" in job.scheme.settings else {}
    changes |= {"match": 1} if job.scheme.formula is Formula.PER_LENGTH else {}
    job = job.with_scheme(
        job.scheme.replace(mode="overlap" if job.scheme.mode == "overlap" else "global", **changes)
    )
    job.words = job.words.reversed() if job.scheme.backwards else job.words
    return job


def _aligned_sets(job: Job, offsets: Array, stages: Stages) -> list[Alignment]:
    sets = WordSet.all_of(job, offsets, finer=stages.blend)
    sizes = np.array([len(one.words.values) for one in sets], np.int64) ** 2
    allocate((int(sizes.max(initial=0)), 6), np.float32, "Split the largest set into smaller ones.")
    advance, found = job.where.counter(len(sets)), []
    for batch in batches(sizes, _BATCH_CELLS):
        several = [one for one in sets[batch] if len(one.numbers) > 1]
        rows = {}
        if several:
            pairs = Pairs(several)
            pairs.measure_distances()
            links = [pairs.links(mode) for mode in library.MODES if stages.library]
            mergers = (
                Merger(one, library.segment_scores(one, links, k, stages), stages)
                for k, one in enumerate(several)
            )
            rows = dict(
                zip(
                    several,
                    run_together(map(progressive.aligned, mergers), job.scheme.mode, job.where),
                    strict=True,
                )
            )
        found += [_as_alignment(one, rows.get(one), stages) for one in sets[batch]]
        advance(batch.stop - batch.start)
    return found


def _as_alignment(one: WordSet, rows: Array | None, stages: Stages) -> Alignment:
    """With a row for each of the set's words as they were given. A missing one is all gaps."""
    if rows is None:
        rows = np.arange(len(one.words.values)).reshape(len(one.numbers), len(one.words.values))
    positions = np.where(rows >= 0, rows - one.words.starts[:, None], -1)
    index = np.vstack([positions, np.full(rows.shape[1], -1)])[one.distinct_of]
    found = one.job.encoded[0].transcripts
    places = np.where(index >= 0, found.words.offsets[one.given, None] + index, -1)
    cells = np.full(index.shape, GAP, object)
    cells[index >= 0] = found.spellings[found.words.values[places[index >= 0]]]
    scores = one.column_scores(rows)
    return Alignment(
        rows=tuple(map(tuple, cells.tolist())),
        index=index,
        span=(0, index.shape[1]),
        score=float(scores.sum()) if len(rows) else np.nan,
        distance=float(one.distances.mean()) if len(rows) > 1 else 0.0 if len(rows) else np.nan,
        column_scores=tuple(scores.tolist()),
        swaps=find_swaps(one, rows) if stages.swaps and len(rows) > 1 else (),
    )

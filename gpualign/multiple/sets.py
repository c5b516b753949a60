"""Aligning sets of words: the public calls, and the batch that they all share."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import replace
from itertools import chain
from typing import Any

import numpy as np

from gpualign._util.batching import padded_batches
from gpualign._util.ragged import Array, offsets_of
from gpualign.engine import Formula
from gpualign.errors import InputError
from gpualign.jobs.job import Job, Request
from gpualign.multiple import progressive
from gpualign.multiple.library import segment_scores
from gpualign.multiple.memory_need import check_memory
from gpualign.multiple.profiles import Scoring
from gpualign.multiple.refinement import refined
from gpualign.multiple.stages import Stages, splits_from, weights_for
from gpualign.multiple.swaps import find_swaps
from gpualign.multiple.word_sets import WordSets, distinct_words
from gpualign.schemes import SchemeLike
from gpualign.words.alignment import GAP, Alignment
from gpualign.words.encoding import Column, EncodedWords, Words, as_column

_BATCH_CELLS = 1 << 23  # pairs of segments, over all the sets that are under way at once


def align_sets(
    lists_of_words: "Iterable[Words] | Grouped",
    *,
    scheme: SchemeLike | None = None,
    tree: str = "single",
    library: bool = True,
    refinement: bool | str | Iterable[str] = True,
    swaps: bool = True,
    **options: Any,
) -> list[Alignment]:
    """Align the words of each set with each other, all sets in one batch.

    `tree` is the guide tree: "single" (nearest words first), "nj" or "upgma". `library` adds what
    all pairwise alignments say. `refinement` is True, False, or some of "gaps", "clusters" and
    "outliers".
    """
    if isinstance(lists_of_words, Grouped):
        grouped = lists_of_words
    else:
        columns = [
            as_column(words, f"lists_of_words[{k}]") for k, words in enumerate(lists_of_words)
        ]
        sources = [c.source if isinstance(c, EncodedWords) else c for c in columns]
        grouped = Grouped.of(sources, options.get("segmented"))
    job = _job(align_sets, grouped.words, scheme, options)
    stages = Stages(tree, bool(library), splits_from(refinement), bool(swaps))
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
    def of(cls, columns: Sequence[Column], segmented: bool | None = None) -> "Grouped":
        """What one set's file declares holds for that set alone. `segmented` is the user's option."""
        offsets = offsets_of(np.array([len(column) for column in columns], np.int64))

        def row_name(row: int) -> str:
            own = int(np.searchsorted(offsets, row, "right")) - 1
            return columns[own].row_name(row - int(offsets[own]))

        if len({column.alphabet == "asjp" for column in columns}) > 1:
            raise InputError("Only some of these sets are in ASJP code. Align them in two calls.")
        first, listed = Column([], row_name), [column.words for column in columns]
        if len({(column.segmented, column.segmented_option) for column in columns}) == 1:
            first = columns[0]
        elif columns:
            first = replace(first, alphabet=columns[0].alphabet)
            listed = [column.explicit_words(segmented) for column in columns]
        words = list(chain.from_iterable(listed))
        return cls(replace(first, words=words, row_name=row_name), offsets)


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
    numbers, places = distinct_words(job, offsets)
    lengths = numbers.with_values(job.words.lengths[numbers.values])
    sizes = lengths.sums(lengths.values)
    order = np.argsort(sizes, kind="stable")
    batches = list(padded_batches(sizes[order] + 1, sizes[order] + 1, _BATCH_CELLS))
    check_memory([lengths.take(order[batch]) for batch in batches])

    weights, advance, found = weights_for(job.scheme), job.where.counter(len(order)), {}
    for batch in batches:
        sets = WordSets(job, numbers.take(order[batch]))
        scoring = Scoring(sets, segment_scores(sets, weights.library * stages.library), weights)
        columns = progressive.aligned(scoring, stages.tree)
        if stages.splits:
            columns = refined(scoring, columns, stages.splits)
        for k, number in enumerate(order[batch].tolist()):
            given = slice(*offsets[number : number + 2])
            found[number] = _as_alignment(sets, k, sets.rows(k, columns), given, places, stages)
        advance(len(sets))
        del sets, scoring  # or they would still be there while the next batch is scored
    return [found[number] for number in range(len(found))]


def _as_alignment(
    sets: WordSets, number: int, rows: Array, given: slice, places: Array, stages: Stages
) -> Alignment:
    """With a row for each of the job's words in `given`. A missing one is all gaps."""
    filled = np.vstack([rows >= 0, np.zeros(rows.shape[1], bool)])[places[given]]
    written = sets.job.encoded[0].transcripts
    cells = np.full(filled.shape, GAP, object)
    cells[filled] = written.spellings[written.words.part(given).values]
    scores, distances = sets.column_scores(number, rows), sets.distances[number]
    return Alignment(
        rows=tuple(map(tuple, cells.tolist())),
        index=np.where(filled, filled.cumsum(axis=1) - 1, -1),
        span=(0, rows.shape[1]),
        score=float(scores.sum()) if len(rows) else np.nan,
        distance=float(distances.sum()) / max(len(distances), 1) if len(rows) else np.nan,
        column_scores=tuple(scores.tolist()),
        swaps=find_swaps(sets, number, rows) if stages.swaps and len(rows) > 1 else (),
    )

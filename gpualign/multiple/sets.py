"""Aligning sets of words: the public calls, and the batch that they all share."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from itertools import chain
from typing import Any, Unpack

import numpy as np

from gpualign._util.batching import padded_batches
from gpualign._util.ragged import Array, offsets_of
from gpualign.engine import Formula
from gpualign.errors import InputError, OptionError, refuse_unused
from gpualign.jobs.job import Job
from gpualign.jobs.options import Options
from gpualign.jobs.request import Request
from gpualign.multiple import progressive
from gpualign.multiple.library import segment_scores
from gpualign.multiple.memory_need import check_memory
from gpualign.multiple.profiles import Scoring
from gpualign.multiple.refinement import refined
from gpualign.multiple.stages import Refinement, Stages, weights_for
from gpualign.multiple.swaps import find_swaps
from gpualign.multiple.word_sets import WordSets, distinct_words
from gpualign.schemes import SchemeLike, SchemeSettings
from gpualign.words.alignment import GAP, Alignment
from gpualign.words.encoding import EncodedWords, WordColumn, Words, as_column

_BATCH_CELLS = 1 << 23  # pairs of segments, over all the sets that are under way at once


def align_sets(
    lists_of_words: Iterable[Words],
    *,
    scheme: SchemeLike | None = None,
    tree: str = "single",
    library: bool = True,
    refinement: Refinement = True,
    swaps: bool = True,
    **options: Unpack[Options],
) -> list[Alignment]:
    """Align the words of each set with each other, all sets in one batch.

    `tree` is the guide tree: "single" (nearest words first), "nj" or "upgma". `library` adds what
    all pairwise alignments say. `refinement` is True, False, or some of "gaps", "clusters" and
    "outliers".
    """
    stages = Stages.of(tree, library, refinement, swaps)
    columns = [as_column(words, f"lists_of_words[{k}]") for k, words in enumerate(lists_of_words)]
    sources = [c.source if isinstance(c, EncodedWords) else c for c in columns]
    words = _concatenated(sources, options.get("segmented"))
    request = request_for_sets(align_sets, words, scheme, options)
    return aligned_sets(request, list(map(len, sources)), stages)


def align_multiple(
    words: Words,
    *,
    scheme: SchemeLike | None = None,
    tree: str = "single",
    library: bool = True,
    refinement: Refinement = True,
    swaps: bool = True,
    **options: Unpack[Options],
) -> Alignment:
    """Align any number of words with each other. The options are those of `align_sets`.

    >>> print(align_multiple(["voldemort", "valdemar", "vladimir"]))
    v  o  l  -  d  e  m  o  r  t
    v  a  l  -  d  e  m  a  r  -
    v  -  l  a  d  i  m  i  r  -
    """
    stages = Stages.of(tree, library, refinement, swaps)
    request = request_for_sets(align_multiple, words, scheme, options)
    return aligned_sets(request, [len(request.inputs[0])], stages)[0]


def _concatenated(columns: Sequence[WordColumn], segmented: bool | None) -> WordColumn:
    """The words of all sets as one list, so that they are read and encoded together.

    What one set's file declares still holds for that set alone. `segmented` is the user's option.
    """
    offsets = offsets_of(np.array([len(column) for column in columns], np.int64))

    def row_name(row: int) -> str:
        number = int(np.searchsorted(offsets, row, "right")) - 1
        return columns[number].row_name(row - int(offsets[number]))

    if len({column.alphabet == "asjp" for column in columns}) > 1:
        raise InputError("Only some of these sets are in ASJP code. Align them in two calls.")
    template, lists = WordColumn([], row_name), [column.words for column in columns]
    if len({(column.segmented, column.segmented_option) for column in columns}) == 1:
        template = columns[0]
    elif columns:
        template = replace(template, alphabet=columns[0].alphabet)
        lists = [column.explicit_words(segmented) for column in columns]
    return replace(template, words=list(chain.from_iterable(lists)), row_name=row_name)


def request_for_sets(
    call: Callable[..., Any], words: Words, scheme: SchemeLike | None, options: Options
) -> Request:
    """Check a call's options, and refuse the settings that multiple alignment would overrule."""
    request = Request.of(call, {"words": words}, scheme, options)
    if options.get("mode") in ("local", "dialign"):
        raise OptionError(
            f'`mode="{options["mode"]}"` has no effect on multiple alignment, which aligns whole '
            "words in global or overlap mode. Leave it out."
        )
    refuse_unused(
        "on multiple alignment, where a column has one segment from each word",
        expansions=options.get("expansions") or None,
        expansion=options.get("expansion"),
    )
    return request


def _job(request: Request) -> Job:
    """The job, with its scheme adapted to multiple alignment.

    Whole words are aligned from left to right, without expansions. A match must score above 0,
    because the scores of each set are scaled by its matches.
    """
    job = Job.of(request, every_row=True)
    changes: SchemeSettings = {"mode": "overlap" if job.scheme.mode == "overlap" else "global"}
    if "expansions" in job.scheme.settings:
        changes["expansions"] = False
    if job.scheme.formula is Formula.PER_LENGTH:
        changes["match"] = 1
    job = job.with_scheme(job.scheme.replace(**changes))
    return replace(job, words=job.words.reversed()) if job.scheme.backwards else job


def aligned_sets(request: Request, set_sizes: Sequence[int], stages: Stages) -> list[Alignment]:
    """Align the request's one list of words, in which the sets follow each other."""
    job, offsets = _job(request), offsets_of(np.array(set_sizes, np.int64))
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
        del sets, scoring  # frees their memory before the next batch is scored
    return [found[number] for number in range(len(found))]


def _as_alignment(
    sets: WordSets, number: int, rows: Array, given: slice, places: Array, stages: Stages
) -> Alignment:
    """One set's result, with a row for each of its `given` words. A missing word is all gaps."""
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

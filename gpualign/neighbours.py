"""Exact search for close words, without ever holding all distances."""

from collections.abc import Callable
from functools import partial
from numbers import Real
from operator import itemgetter
from typing import Any

import numpy as np

from gpualign.encoding import Column, Words
from gpualign.engine.parts import cut, in_parts, reduce_step
from gpualign.engine.reductions import Between, Reduced, Reduction, Smallest, joined
from gpualign.errors import InputError, check_count
from gpualign.formats.sheets import Columns, Indexed, Tabular
from gpualign.job import Job, Request
from gpualign.memory import allocate
from gpualign.ragged import Array, Ragged, offsets_of
from gpualign.schemes import SchemeLike

_PART_PAIRS = 1 << 29


class _Found(tuple[Array, ...], Tabular):
    """A tuple of arrays, which also knows the IDs and spellings of the words that they point to."""

    sides: tuple[Column, Column]
    measure = "distance"

    def _described(self, queries: Array, targets: Array, values: Array, **more: Array) -> Columns:
        query = labels_of("query", self.sides[0], queries)
        target = labels_of("target", self.sides[1], targets)
        return {**query, **more, **target, self.measure: values}


class Neighbours(_Found):
    """`(indices, distances)`, each with a row for each query, the nearest first."""

    indices = property(itemgetter(0))
    distances = property(itemgetter(1))

    def columns(self) -> Columns:
        """A query with no neighbours has one row, which is blank but for the query."""
        queries, ranks = np.nonzero((self[0] >= 0) | (np.arange(self[0].shape[1]) == 0))
        return self._described(
            queries, self[0][queries, ranks], self[1][queries, ranks], rank=ranks + 1
        )


class Matches(_Found):
    """`(query indices, target indices, distances)`, in order of query and then of target."""

    queries = property(itemgetter(0))
    targets = property(itemgetter(1))
    distances = property(itemgetter(2))

    def columns(self) -> Columns:
        return self._described(*self)


def labels_of(name: str, words: Column, rows: Array) -> Columns:
    """Columns that tell a reader which words these are."""
    about = {f"{name}_{key}": Indexed(values, rows) for key, values in words.about().items()}
    return {
        f"{name}_id": Indexed(range(len(words)), rows),
        **about,
        name: Indexed(words.texts(), rows),
    }


class _Search:
    """Queries that encode alike are searched for once, in order of length."""

    def __init__(
        self,
        call: Callable[..., Any],
        queries: Words,
        targets: Words | None,
        scheme: Any,
        options: Any,
    ) -> None:
        words = {"queries": queries, "targets": queries if targets is None else targets}
        self.job = Job(Request(call, words, scheme, options), targets_first=True)
        self.among_themselves = targets is None
        self.queries, self.targets = self.job.numbers
        firsts, self.distinct_of = self.job.words.take(self.queries).distinct()
        self.grid = self.job.against_targets(self.queries[firsts])
        self.engine = self.job.engine(self.grid.size)

    def reduced(self, reduction: Reduction, measure: str) -> Reduced:
        before = reduction.pairs_before()
        step = partial(reduce_step, reduction, self.job.measure(measure, self.engine))
        found, size = {}, 0
        # Parts exist to bound what is listed at once, and to share the work between machines.
        is_small = isinstance(reduction, Smallest) and not self.job.where.client
        most = int(before[-1]) if is_small else _PART_PAIRS
        parts = cut(before, most, self.job.where)
        for part, arrays in in_parts(self.engine, step, parts, before):
            found[part.start] = arrays
            size += sum(array.nbytes for array in arrays)
            allocate((size,), np.int32, "Narrow the search.")  # room to sort it all out at the end
        return joined(found[start] for start in sorted(found))

    def between(self, max_distance: Any, min_score: Any, *, listed: bool) -> Between:
        limit = min_score if max_distance is None else max_distance
        if (
            (max_distance is None) == (min_score is None)
            or not isinstance(limit, Real)
            or limit != limit
        ):
            raise InputError("Give a number for either max_distance or min_score.")
        low, high = (-np.inf, limit) if min_score is None else (limit, np.inf)
        return Between(self.grid, np.float32(low), np.float32(high), listed)

    def result(self, kind: Any, arrays: Reduced, measure: str = "distance") -> Any:
        found = kind(arrays)
        found.sides = tuple(words.source for words in self.job.encoded)
        found.measure, found.made_with = measure, self.job.scheme.made_with
        return found


def nearest(
    queries: Words,
    targets: Words | None = None,
    *,
    k: int = 10,
    scheme: SchemeLike | None = None,
    **options: Any,
) -> Neighbours:
    """The k nearest targets of each query, or all if there are fewer. Ties go to the lower index.

    Without targets the search is among the queries, each leaving out itself but not its homophones.
    Where missing words leave too few, the index is -1 and the distance NaN.
    """
    k = check_count("k", k)
    search = _Search(nearest, queries, targets, scheme, options)
    count, spare = len(search.queries), int(search.among_themselves)
    k = max(0, min(k, len(search.targets) - spare))
    indices = allocate((count, k), np.int64, "Ask for fewer neighbours.")
    distances = np.empty(indices.shape, np.float32)
    if indices.size:
        reduced = search.reduced(Smallest(search.grid, k + spare), "distance")
        found, values = (array[search.distinct_of] for array in reduced)
        other = found != np.arange(count)[:, None] if spare else np.ones(found.shape, bool)
        other &= other.cumsum(axis=1) <= k
        indices[:], distances[:] = found[other].reshape(count, k), values[other].reshape(count, k)
    result: Neighbours = search.result(Neighbours, (indices, distances))
    return result


def within(
    queries: Words,
    targets: Words | None = None,
    *,
    max_distance: float | None = None,
    min_score: float | None = None,
    scheme: SchemeLike | None = None,
    **options: Any,
) -> Matches:
    """All pairs at `max_distance` or less, or else all that score `min_score` or more.

    Without targets the search is among the queries, each leaving out itself but not its homophones.
    """
    search = _Search(within, queries, targets, scheme, options)
    reduction = search.between(max_distance, min_score, listed=True)
    measure = "distance" if min_score is None else "score"
    arrays: Reduced = np.empty(0, np.int64), np.empty(0, np.int64), np.empty(0, np.float32)
    if search.grid.size:
        counts, columns, values = search.reduced(reduction, measure)
        allocate((int(counts[search.distinct_of].sum()), 5), np.int64, "Narrow the search.")
        places = Ragged(np.arange(len(columns)), offsets_of(counts)).take(search.distinct_of)
        arrays = places.owners(), columns[places.values].astype(np.int64), values[places.values]
        if search.among_themselves:
            other = arrays[0] != arrays[1]
            arrays = tuple(array[other] for array in arrays)
    result: Matches = search.result(Matches, arrays, measure)
    return result


def count_within(
    queries: Words,
    targets: Words | None = None,
    *,
    max_distance: float | None = None,
    min_score: float | None = None,
    scheme: SchemeLike | None = None,
    **options: Any,
) -> Array:
    """How many pairs `within` finds for each query: its neighbourhood density.

    With the levenshtein scheme, `min_score=-1` counts the words that are one edit away at most.
    """
    search = _Search(count_within, queries, targets, scheme, options)
    reduction = search.between(max_distance, min_score, listed=False)
    measure = "distance" if min_score is None else "score"
    if not search.grid.size:
        return np.zeros(len(search.queries), np.int64)
    counts: Array = search.reduced(reduction, measure)[0][search.distinct_of].astype(np.int64)
    if search.among_themselves:
        own = search.queries
        scores = search.engine.scores(own, own)
        values = search.job.measure(measure, search.engine).of(scores, own, own)
        counts -= (values >= reduction.low) & (values <= reduction.high)
    return counts

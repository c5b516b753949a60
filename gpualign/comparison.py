"""Compares the languages of a word list, concept by concept."""

from collections.abc import Iterator
from functools import partial

import numpy as np

from gpualign.engine.backend import Advance, Backend
from gpualign.engine.group_sums import Cells, GroupSums, SameTopicPairs
from gpualign.engine.measure import Measure
from gpualign.engine.parts import Step, cut, in_parts, reduce_step
from gpualign.engine.reductions import Reduced
from gpualign.engine.sources import SUM_UNIT
from gpualign.job import Job
from gpualign.memory import allocate
from gpualign.ragged import Array
from gpualign.wordlist import Wordlist

_GRID_FROM_WORDS = 300  # to a concept; with fewer, listing the pairs is quicker
_LISTED_PAIRS, _GRID_PAIRS, _SUMS = 1 << 21, 1 << 31, 1 << 22  # the most of each in one part


class Comparison:
    def __init__(
        self, job: Job, words: Wordlist, *, mean: bool, loans: bool, chance_corrected: bool
    ) -> None:
        self._job, self._mean, self._corrected = job, mean, chance_corrected
        sizes = np.bincount(words.concept_of).astype(np.int64)
        self._pairs = (len(words) ** 2 if chance_corrected else int(sizes @ sizes)) // 2
        self._engine = job.engine(self._pairs)
        self._measure = job.measure("distance", self._engine)

        usable = np.flatnonzero((self._measure.norms > 0) & (loans | ~words.loans)).astype(np.int32)
        self._rows = usable, words.language_of[usable], words.concept_of[usable]
        self._count = len(words.languages)
        #: By language and concept.
        self.has = np.zeros((self._count, len(words.concepts)), bool)
        self.has[self._rows[1:]] = True
        self._cells = Cells.of(*self._rows, self._count)

    def sums(self) -> Iterator[tuple[range, Array]]:
        """For some languages at a time, `GroupSums` with every later language, as distances.

        The columns before the first of those languages hold nothing.
        """
        words, language_of, concepts = self._rows
        step: Step[Reduced]
        if not self._corrected and self._pairs < len(words) * _GRID_FROM_WORDS // 2:
            listed = SameTopicPairs(self._cells)
            before, most = listed.pairs_before(), _LISTED_PAIRS
            step = partial(_listed_sums, listed, self._measure, self._mean)
        else:
            order = np.argsort(concepts, kind="stable")
            edges = np.flatnonzero(np.diff(concepts[order])) + 1
            chosen = [order] if self._corrected else np.split(order, edges)
            parts = [
                Cells.of(words[rows], language_of[rows], concepts[rows], self._count)
                for rows in chosen
            ]
            reduction = GroupSums(parts, self.has, self._mean)
            before, most = reduction.pairs_before(), _GRID_PAIRS
            step = partial(reduce_step, reduction, self._measure)
        if not self._corrected:
            same_topic = self._cells, self.has, self._mean, self._measure
            step = partial(_same_topic_sums, *same_topic, before, step)
        height = max(1, _SUMS // self._count)
        runs = [
            run[k : k + height]
            for run in cut(before, most, self._job.where)
            for k in range(0, len(run), height)
        ]
        for languages, (sums,) in in_parts(self._engine, step, runs, before):
            distances, later = np.empty(sums.shape), slice(languages.start, None)
            np.multiply(sums[:, later], 1 / SUM_UNIT, out=distances[:, later])
            yield languages, distances

    def by_concept(self) -> Array:
        """For each concept the distance of each pair of languages, condensed; 0 where one lacks it."""
        count, listed = self._count, SameTopicPairs(self._cells)
        found = allocate(
            (self.has.shape[1], count * (count - 1) // 2), np.float32, "Bootstrap fewer languages."
        )
        found[:] = 0
        before = listed.pairs_before()
        step = partial(_listed_terms, listed, self._measure, self._mean)
        parts = cut(before, _LISTED_PAIRS)
        for _, (one, other, terms) in in_parts(self._engine, step, parts, before):
            a, b = self._cells.groups[one], self._cells.groups[other]
            found[self._cells.topics[one], a * (2 * count - a - 3) // 2 + b - 1] = terms / SUM_UNIT
        return found


def _same_topic_sums(
    cells: Cells,
    has: Array,
    mean: bool,
    measure: Measure,
    before: Array,
    otherwise: Step[Reduced],
    backend: Backend,
    languages: range,
    advance: Advance,
) -> Reduced:
    sums = backend.same_topic_sums(cells, has, mean, languages, measure)
    if sums is None:
        return otherwise(backend, languages, advance)
    advance(int(before[languages.stop] - before[languages.start]))
    return sums


def _listed_terms(
    listed: SameTopicPairs,
    measure: Measure,
    mean: bool,
    backend: Backend,
    languages: range,
    advance: Advance,
) -> Reduced:
    def distances(a: Array, b: Array) -> Array:
        out = np.empty(len(a), np.float32)
        backend.fill_pairs(a, b, measure, out, advance)
        return out

    return listed.terms(languages, mean, distances)


def _listed_sums(
    listed: SameTopicPairs,
    measure: Measure,
    mean: bool,
    backend: Backend,
    languages: range,
    advance: Advance,
) -> Reduced:
    one, other, terms = _listed_terms(listed, measure, mean, backend, languages, advance)
    groups, count = listed.cells.groups, len(listed.cells.cell_starts) - 1
    sums = np.zeros((len(languages), count, 2), np.int64)
    places = (groups[one] - languages.start) * count + groups[other]
    np.add.at(sums.reshape(-1), 2 * places, terms)
    return (sums,)

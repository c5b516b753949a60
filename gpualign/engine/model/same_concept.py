"""Reductions of only those pairs of words that have the same concept."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from gpualign._util.ragged import Array, offsets_of, ranges
from gpualign.engine.model import language_sums
from gpualign.engine.model.backend import Advance, Backend
from gpualign.engine.model.language_sums import Entries, LanguageSums, whole
from gpualign.engine.model.measure import Measure
from gpualign.engine.model.reductions import Reduced, Reduction

_LISTED_PAIRS = 1 << 21  # in one task
_GRID_FROM_WORDS = 300  # for a concept; with fewer, listing the pairs is quicker than a grid


@dataclass(frozen=True, eq=False)
class ConceptTerms(Reduction):
    """For each entry and each later language's entry for its concept: both entries, and their term.

    Their words run as listed pairs. The items are the languages.
    """

    entries: Entries
    mean: bool

    def __len__(self) -> int:
        return len(self.entries.entry_starts) - 1

    def task_size(self) -> tuple[int, int]:
        return _LISTED_PAIRS, max(1, language_sums.MOST_SUMS // len(self))

    @cached_property
    def _partners(self) -> tuple[Array, Array, Array]:
        """The entries in order of concept, and for each entry the range there of its later partners."""
        order = np.argsort(self.entries.concepts, kind="stable")
        after = np.argsort(order) + 1
        ends = np.searchsorted(self.entries.concepts[order], self.entries.concepts, "right")
        return order, after, ends - after

    def pairs_before(self) -> Array:
        order, after, counts = self._partners
        sizes = np.diff(self.entries.word_starts)
        running = offsets_of(sizes[order])
        pairs = sizes * (running[after + counts] - running[after])
        before: Array = offsets_of(pairs)[self.entries.entry_starts]
        return before

    def run(
        self, backend: Backend, items: range, measure: Measure, advance: Advance
    ) -> list[Reduced]:
        (order, after, counts), starts = self._partners, self.entries.word_starts
        own = np.arange(*self.entries.entry_starts[[items.start, items.stop]])
        one, other = np.repeat(own, counts[own]), order[ranges(after[own], counts[own])]
        words, sizes = self.entries.words, np.diff(starts)

        # Most entries have one word, so the first words come in bulk and the other pairs after them.
        sizes_other = sizes[other]
        pairs = sizes[one] * sizes_other
        more = np.flatnonzero(pairs > 1)
        owner = np.repeat(more, pairs[more] - 1)
        i, j = np.divmod(ranges(np.ones_like(more), pairs[more] - 1), sizes_other[owner])
        firsts = words[starts[:-1]]
        a = np.append(firsts[one], words[starts[one[owner]] + i])
        b = np.append(firsts[other], words[starts[other[owner]] + j])
        found = np.empty(len(a), np.float32)
        backend.fill_pairs(a, b, measure, found, advance)
        bulk, rest = found[: len(one)], found[len(one) :]
        if not self.mean:
            np.fmin.at(bulk, owner, rest)
            return [(one, other, whole(bulk))]
        terms = whole(bulk, pairs)
        np.add.at(terms, owner, whole(rest, pairs[owner]))
        return [(one, other, terms)]


@dataclass(frozen=True, eq=False)
class SameConceptSums(Reduction):
    """The first of the two `LanguageSums`, by the quickest way that the back end has."""

    entries: Entries
    has: Array  #: by language and concept
    mean: bool

    def __len__(self) -> int:
        return len(self.has)

    @cached_property
    def _general_way(self) -> ConceptTerms | LanguageSums:
        """Listed pairs, or a grid for each concept."""
        entries, concepts = self.entries, self.entries.by_word[0]
        sizes = np.bincount(concepts)
        if sizes @ sizes <= len(concepts) * _GRID_FROM_WORDS:
            return ConceptTerms(entries, self.mean)
        subsets = [
            Entries.of(entries.words[some], entries.word_languages[some], concepts[some], len(self))
            for some in np.split(np.argsort(concepts, kind="stable"), sizes.cumsum()[:-1])
        ]
        return LanguageSums(subsets, self.has, self.mean)

    @cached_property
    def _before(self) -> Array:
        return self._general_way.pairs_before()

    def pairs_before(self) -> Array:
        return self._before

    def task_size(self) -> tuple[int, int]:
        return self._general_way.task_size()

    def run(
        self, backend: Backend, items: range, measure: Measure, advance: Advance
    ) -> list[Reduced]:
        if direct := backend.same_concept_sums(self.entries, self.has, self.mean, items, measure):
            advance(int(self._before[items.stop] - self._before[items.start]))
            return [direct]
        runs = self._general_way.run(backend, items, measure, advance)
        if isinstance(self._general_way, LanguageSums):
            return runs
        ((one, other, terms),), languages = runs, self.entries.languages
        sums = np.zeros((len(items), len(self), 2), np.int64)
        places = (languages[one] - items.start) * len(self) + languages[other]
        np.add.at(sums.reshape(-1), 2 * places, terms)
        return [(sums,)]

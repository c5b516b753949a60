"""Sums of distances between the words of languages: the reduction behind distances between languages.

A language has an *entry* of one or more words (synonyms) for some of the concepts. Two entries are
as far apart as their closest words, or as the mean of all their pairs. Each term is cut to a whole
number of 1 / SUM_UNIT before it is added, so no sum depends on the order of its terms.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from gpualign._util.ragged import Array, offsets_of
from gpualign.engine.model.grid import Band, Grid
from gpualign.engine.model.reductions import BandReduction, Reduced

SUM_UNIT = 1 << 30  #: a distance of 1, in the units in which distances are added up
MOST_SUMS = 1 << 22  #: pairs of languages in one task


@dataclass(frozen=True, eq=False)
class Entries:
    """Words in order of language and then of concept."""

    words: Array
    word_starts: Array  #: for each entry, and then the end
    concepts: Array  #: for each entry
    entry_starts: Array  #: for each language, and then the end

    @classmethod
    def of(cls, words: Array, languages: Array, concepts: Array, language_count: int) -> "Entries":
        order = np.lexsort((concepts, languages))
        languages, concepts = languages[order], concepts[order]
        firsts = np.flatnonzero(np.diff(languages, prepend=-1) | np.diff(concepts, prepend=-1))
        entry_starts = np.searchsorted(languages[firsts], np.arange(language_count + 1))
        return cls(words[order], np.append(firsts, len(words)), concepts[firsts], entry_starts)

    @cached_property
    def grid(self) -> Grid:
        return Grid(self.words, self.words)

    @cached_property
    def languages(self) -> Array:
        """For each entry."""
        return np.repeat(np.arange(len(self.entry_starts) - 1), np.diff(self.entry_starts))

    @cached_property
    def language_starts(self) -> Array:
        """Each language's first word, and then the end."""
        starts: Array = self.word_starts[self.entry_starts]
        return starts

    @cached_property
    def by_word(self) -> tuple[Array, Array]:
        """The concept and the size of each word's entry."""
        sizes = np.diff(self.word_starts)
        return np.repeat(self.concepts, sizes), np.repeat(sizes, sizes)

    @cached_property
    def word_languages(self) -> Array:
        """For each word."""
        return np.repeat(self.languages, np.diff(self.word_starts))

    def by_concept(self, concept_count: int) -> Array:
        """The entry for each language and concept, or -1."""
        entries = np.full((len(self.entry_starts) - 1, concept_count), -1, np.int32)
        entries[self.languages, self.concepts] = np.arange(len(self.concepts))
        return entries

    def band(self, languages: range) -> Band:
        top, bottom = self.language_starts[[languages.start, languages.stop]].tolist()
        return Band(self.grid, top, bottom, left=top)


def whole(distances: Array, sizes: Array | int = 1) -> Array:
    """Terms of a sum: distances over the number of word pairs in their entries, in units of 1 / SUM_UNIT."""
    shares = np.nan_to_num(distances) / np.float32(sizes)
    terms: Array = (shares * np.float32(SUM_UNIT)).astype(np.int64)
    return terms


def _by_blocks(join: np.ufunc, values: Array, row_starts: Array, column_starts: Array) -> Array:
    return join.reduceat(join.reduceat(values, row_starts, axis=0), column_starts, axis=1)


@dataclass(frozen=True, eq=False)
class LanguageSums(BandReduction):
    """For each language and each later one, two sums over the concepts that both have: of the entries for
    one concept, and of the entries for two different ones. Only entries in one of `subsets` are compared.
    """

    subsets: list[Entries]
    has: Array  #: by language and concept
    mean: bool

    def __len__(self) -> int:
        return len(self.has)

    def pairs_before(self) -> Array:
        starts = np.array([subset.language_starts for subset in self.subsets])
        return offsets_of((np.diff(starts) * (starts[:, -1:] - starts[:, :-1])).sum(axis=0))

    def task_size(self) -> tuple[int, int]:
        return 1 << 31, max(1, MOST_SUMS // len(self))

    def stop(self, start: int, limit: int, pairs: int) -> int:
        starts = max(
            (subset.language_starts for subset in self.subsets),
            key=lambda starts: starts[-1] - starts[start],
        )
        # A band works out the pairs below the diagonal too, so keep it thin.
        height = min(pairs // max(1, starts[-1] - starts[start]), max(512, starts[-1] // 8))
        fitting = int(np.searchsorted(starts, starts[start] + height, "right")) - 1
        return min(limit, max(start + 1, min(fitting, start + pairs // (4 * len(self)))))

    def bands(self, items: range) -> Iterator[tuple[Entries, Band]]:
        bands = ((subset, subset.band(items)) for subset in self.subsets)
        return ((subset, band) for subset, band in bands if band.bottom > band.top)

    def in_numpy(self, items: range, results: Callable[[Band], Array]) -> Reduced:
        sums = np.zeros((len(items), len(self), 2), np.int64)
        for subset, band in self.bands(items):
            values = results(band).reshape(-1, band.width)
            first, last = subset.entry_starts[[items.start, items.stop]]
            starts, height = subset.word_starts[first:] - band.left, last - first
            if self.mean:
                sizes = subset.by_word[1][band.left :]
                values = whole(values, sizes[: len(values), None] * sizes)
            join = np.add if self.mean else np.fmin
            terms = _by_blocks(join, values, starts[:height], starts[:-1])
            terms = terms if self.mean else whole(terms)

            languages, concepts = subset.languages[first:], subset.concepts[first:]
            terms *= (
                self.has[languages[:height]][:, concepts]
                & self.has[:, concepts[:height]][languages].T
            )
            same = terms * (concepts[:height, None] == concepts)
            rows, row_starts = np.unique(languages[:height], return_index=True)
            columns, column_starts = np.unique(languages, return_index=True)
            later = rows[:, None] < columns
            for kind, chosen in enumerate((same, terms - same)):
                total = _by_blocks(np.add, chosen, row_starts, column_starts)
                sums[rows[:, None] - items.start, columns, kind] += total * later
        return (sums,)

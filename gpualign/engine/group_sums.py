"""Sums of distances between groups of words: the reduction behind distances between languages.

A *group* (a language) has a *cell* of one or more words (synonyms) for some of the *topics*
(concepts). Two cells are as far apart as their closest words, or as the mean of all their pairs.
Each term is cut to a whole number of 1 / SUM_UNIT before it is added, so no sum depends on the order.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from gpualign.engine.grid import Band, Grid
from gpualign.engine.reductions import Reduced, Reduction
from gpualign.engine.sources import SUM_UNIT
from gpualign.ragged import Array, offsets_of, ranges


@dataclass(frozen=True, eq=False)
class Cells:
    """Words in order of group and then of topic."""

    words: Array
    word_starts: Array  #: for each cell, and then the end
    topics: Array  #: for each cell
    cell_starts: Array  #: for each group, and then the end

    @classmethod
    def of(cls, words: Array, groups: Array, topics: Array, group_count: int) -> "Cells":
        order = np.lexsort((topics, groups))
        groups, topics = groups[order], topics[order]
        firsts = np.flatnonzero(np.diff(groups, prepend=-1) | np.diff(topics, prepend=-1))
        cell_starts = np.searchsorted(groups[firsts], np.arange(group_count + 1))
        return cls(words[order], np.append(firsts, len(words)), topics[firsts], cell_starts)

    @cached_property
    def grid(self) -> Grid:
        return Grid(self.words, self.words)

    @cached_property
    def groups(self) -> Array:
        """For each cell."""
        return np.repeat(np.arange(len(self.cell_starts) - 1), np.diff(self.cell_starts))

    @cached_property
    def group_starts(self) -> Array:
        """Each group's first word, and then the end."""
        starts: Array = self.word_starts[self.cell_starts]
        return starts

    @cached_property
    def by_word(self) -> tuple[Array, Array]:
        """The topic and the size of each word's cell."""
        sizes = np.diff(self.word_starts)
        return np.repeat(self.topics, sizes), np.repeat(sizes, sizes)

    @cached_property
    def word_groups(self) -> Array:
        """For each word."""
        return np.repeat(self.groups, np.diff(self.word_starts))

    def by_topic(self, topic_count: int) -> Array:
        """The cell for each group and topic, or -1."""
        cells = np.full((len(self.cell_starts) - 1, topic_count), -1, np.int32)
        cells[self.groups, self.topics] = np.arange(len(self.topics))
        return cells

    def band(self, groups: range) -> Band:
        top, bottom = self.group_starts[[groups.start, groups.stop]].tolist()
        return Band(self.grid, top, bottom, left=top)


def whole(distances: Array, sizes: Array | int = 1) -> Array:
    """Terms of a sum: distances over the number of word pairs in their cells, in units of 1 / SUM_UNIT."""
    shares = np.nan_to_num(distances) / np.float32(sizes)
    terms: Array = (shares * np.float32(SUM_UNIT)).astype(np.int64)
    return terms


def _by_blocks(join: np.ufunc, values: Array, row_starts: Array, column_starts: Array) -> Array:
    return join.reduceat(join.reduceat(values, row_starts, axis=0), column_starts, axis=1)


@dataclass(frozen=True, eq=False)
class GroupSums(Reduction):
    """For each group and each later one, two sums over the topics that both have: of the cells for
    one topic, and of the cells for two different ones. Only cells in one of `parts` are compared.
    """

    parts: list[Cells]
    has: Array  #: by group and topic
    mean: bool

    def __len__(self) -> int:
        return len(self.has)

    def pairs_before(self) -> Array:
        starts = np.array([part.group_starts for part in self.parts])
        return offsets_of((np.diff(starts) * (starts[:, -1:] - starts[:, :-1])).sum(axis=0))

    def stop(self, start: int, limit: int, pairs: int) -> int:
        starts = max(
            (part.group_starts for part in self.parts),
            key=lambda starts: starts[-1] - starts[start],
        )
        # A band works out the pairs below the diagonal too, so keep it thin.
        height = min(pairs // max(1, starts[-1] - starts[start]), max(512, starts[-1] // 8))
        fitting = int(np.searchsorted(starts, starts[start] + height, "right")) - 1
        return min(limit, max(start + 1, min(fitting, start + pairs // (4 * len(self)))))

    def bands(self, items: range) -> Iterator[tuple[Cells, Band]]:
        bands = ((part, part.band(items)) for part in self.parts)
        return ((part, band) for part, band in bands if band.bottom > band.top)

    def in_numpy(self, items: range, results: Callable[[Band], Array]) -> Reduced:
        sums = np.zeros((len(items), len(self), 2), np.int64)
        for part, band in self.bands(items):
            values = results(band).reshape(-1, band.width)
            first, last = part.cell_starts[[items.start, items.stop]]
            starts, height = part.word_starts[first:] - band.left, last - first
            if self.mean:
                sizes = part.by_word[1][band.left :]
                values = whole(values, sizes[: len(values), None] * sizes)
            join = np.add if self.mean else np.fmin
            terms = _by_blocks(join, values, starts[:height], starts[:-1])
            terms = terms if self.mean else whole(terms)

            groups, topics = part.groups[first:], part.topics[first:]
            terms *= self.has[groups[:height]][:, topics] & self.has[:, topics[:height]][groups].T
            same = terms * (topics[:height, None] == topics)
            rows, row_starts = np.unique(groups[:height], return_index=True)
            columns, column_starts = np.unique(groups, return_index=True)
            later = rows[:, None] < columns
            for kind, chosen in enumerate((same, terms - same)):
                total = _by_blocks(np.add, chosen, row_starts, column_starts)
                sums[rows[:, None] - items.start, columns, kind] += total * later
        return (sums,)


@dataclass(frozen=True, eq=False)
class SameTopicPairs:
    """The pairs of cells for one topic as listed pairs, where a grid a topic would be mostly overhead."""

    cells: Cells

    @cached_property
    def _partners(self) -> tuple[Array, Array, Array]:
        """The cells in order of topic, and for each cell the range there of its later partners."""
        order = np.argsort(self.cells.topics, kind="stable")
        after = np.argsort(order) + 1
        ends = np.searchsorted(self.cells.topics[order], self.cells.topics, "right")
        return order, after, ends - after

    def pairs_before(self) -> Array:
        order, after, counts = self._partners
        sizes = np.diff(self.cells.word_starts)
        running = offsets_of(sizes[order])
        pairs = sizes * (running[after + counts] - running[after])
        before: Array = offsets_of(pairs)[self.cells.cell_starts]
        return before

    def terms(
        self, groups: range, mean: bool, distances: Callable[[Array, Array], Array]
    ) -> Reduced:
        """Each cell of these groups with each later partner: both cells, and their term."""
        (order, after, counts), starts = self._partners, self.cells.word_starts
        own = np.arange(*self.cells.cell_starts[[groups.start, groups.stop]])
        one, other = np.repeat(own, counts[own]), order[ranges(after[own], counts[own])]
        words, sizes = self.cells.words, np.diff(starts)

        # Most cells have one word, so the first words come in bulk and the other pairs after them.
        sizes_other = sizes[other]
        pairs = sizes[one] * sizes_other
        more = np.flatnonzero(pairs > 1)
        owner = np.repeat(more, pairs[more] - 1)
        i, j = np.divmod(ranges(np.ones_like(more), pairs[more] - 1), sizes_other[owner])
        firsts = words[starts[:-1]]
        a = np.append(firsts[one], words[starts[one[owner]] + i])
        found = distances(a, np.append(firsts[other], words[starts[other[owner]] + j]))
        bulk, rest = found[: len(one)], found[len(one) :]
        if not mean:
            np.fmin.at(bulk, owner, rest)
            return one, other, whole(bulk)
        terms = whole(bulk, pairs)
        np.add.at(terms, owner, whole(rest, pairs[owner]))
        return one, other, terms

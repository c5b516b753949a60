"""Merging profiles, which are alignments of some of a set's words. Many merges are one job."""

from dataclasses import dataclass

import numpy as np

from gpualign._util.ragged import Array, Ragged, cell_positions, offsets_of, ranges
from gpualign.engine import best_paths, paths
from gpualign.multiple.stages import Weights
from gpualign.multiple.word_sets import WordSets

_UNITS = 1000  # in one point; the engine takes whole numbers


@dataclass(frozen=True, eq=False)
class Scoring:
    sets: WordSets
    #: Each segment's score against each segment of its set, from `library.segment_scores`.
    scores: Array
    weights: Weights


class Merges:
    """A batch of merges. Merge k aligns profile 2k with profile 2k + 1, which should be the larger.

    `profiles` lists each profile's words, and `columns` gives the current column of every segment
    of the sets. A profile keeps only the columns in which it has a segment. Those of all profiles
    are numbered consecutively.
    """

    def __init__(self, scoring: Scoring, profiles: Ragged, columns: Array) -> None:
        self._scoring, self._row_counts = scoring, profiles.lengths
        words, lengths = scoring.sets.words, scoring.sets.words.lengths[profiles.values]
        #: For each profile, the segments of its words.
        self.segments = Ragged(
            ranges(words.starts[profiles.values], lengths), offsets_of(lengths)[profiles.offsets]
        )
        given = columns[self.segments.values]
        width = int(given.max()) + 1
        keys = self.segments.owners() * width + given
        counts = np.bincount(keys, minlength=len(profiles) * width)
        filled = offsets_of(counts > 0)
        #: For each of `segments.values`, its profile's column.
        self.column_of = filled[keys]
        #: For each profile, the number in `columns` of each of its own columns.
        self.old_columns = Ragged(np.flatnonzero(counts) % width, filled[::width])

        self._counts, self._profile_of = counts[counts > 0], self.old_columns.owners()
        self._cells, self._i, self._j = cell_positions(self.old_columns)
        self._sums = self._summed()

    def _by_column(self, values: Array) -> Array:
        """Sum a value that is given for every segment of the sets over each profile's columns."""
        return np.bincount(self.column_of, values[self.segments.values])

    def _summed(self) -> Array:
        """For each two columns of a merge, the summed score of all their pairs of segments."""
        from scipy.sparse import csr_array

        scores, segments, given = self._scoring.scores, self.segments, self.old_columns
        is_first = self._profile_of % 2 == 0
        own, second = is_first[self.column_of], self._profile_of[is_first] + 1
        entries = (np.cumsum(is_first) - 1)[self.column_of[own]], segments.values[own]
        ones = np.ones(len(entries[0]), np.float32)
        by_segment = csr_array((ones, entries), shape=(len(second), len(scores))) @ scores

        # Each column of a first profile meets each segment of the second.
        lengths = segments.lengths[second]
        met = ranges(segments.starts[second], lengths)
        places = self._scoring.sets.places[segments.values][met]
        places += np.repeat(np.arange(len(second)) * scores.shape[1], lengths)
        row_starts = offsets_of(given.lengths[second])[:-1] - given.starts[second]
        cells = self.column_of[met] + np.repeat(row_starts, lengths)
        return np.bincount(cells, by_segment.ravel()[places])

    def best(self) -> Array:
        """For each profile's column, where it stands in the best alignment of its merge."""
        sets, weights = self._scoring.sets, self._scoring.weights
        fullness = self._counts / self._row_counts[self._profile_of]
        filled = fullness[self._i] * fullness[self._j]
        means = self._sums / (self._counts[self._i] * self._counts[self._j])
        matches = means * filled / (filled + weights.gap_pair * (1 - filled))
        matches += weights.link * filled

        # A column that few rows fill is cheaper to align with a gap.
        opening, extending = (
            self._by_column(gaps) / self._counts * np.sqrt(fullness) for gaps in sets.gaps
        )
        extension = weights.extension * extending - weights.full_gap * fullness
        gaps = [extension + weights.opening * (opening - extending) - weights.run, extension]
        boundaries = self._by_column(sets.job.tables.boundary[sets.symbols.values])
        found = best_paths(
            sets.job.scheme.mode,
            self.old_columns.with_values(np.rint(np.column_stack(gaps) * _UNITS)),
            2 * boundaries > self._counts,
            np.rint(matches * _UNITS).astype(np.int64),
            sets.job.where,
        ).columns

        positions, places = found.positions(), np.empty(len(fullness), np.int64)
        for side, bit in enumerate((paths.HAS_FIRST, paths.HAS_SECOND)):
            places[self._profile_of % 2 == side] = positions[found.values & bit != 0]
        return places

    def sum_of_pairs(self, places: Array) -> Array:
        """For each merge, the part of its set's sum-of-pairs score that depends on where the
        columns of its two profiles stand."""
        weights, i, j = self._scoring.weights, self._i, self._j
        linked = np.flatnonzero(places[i] == places[j])
        i, j, sums = i[linked], j[linked], self._sums[linked]
        # Against leaving both unlinked, a link saves a column, and a gap for each pair of segments.
        opening, counts = self._by_column(self._scoring.sets.gaps[0]), self._counts
        gaps = opening[i] * counts[j] + opening[j] * counts[i]
        merge = self._profile_of[i] // 2
        row_counts = self._row_counts[::2] + self._row_counts[1::2]
        gains = sums - weights.refining_gap * gaps + weights.column * row_counts[merge]
        return np.bincount(merge, gains, len(row_counts))

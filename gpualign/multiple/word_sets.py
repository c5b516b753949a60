"""The sets to align, each as its distinct words, and what aligning their pairs shows."""

from dataclasses import dataclass, field
from functools import cached_property
from itertools import pairwise

import numpy as np

from gpualign.encoding import encode_transcripts
from gpualign.engine import paths
from gpualign.engine.tables import FORBIDDEN
from gpualign.errors import InputError
from gpualign.job import Job, Request
from gpualign.ragged import Array, Ragged, offsets_of
from gpualign.schemes import load_scheme


@dataclass(eq=False)
class WordSet:
    """A set's distinct words, in an order that depends on nothing but the words. Their segments are
    numbered one word after another; an alignment is a matrix of those numbers, with -1 for a gap."""

    job: Job
    #: The numbers in the job of the words as they were given, and of the distinct ones.
    given: Array
    numbers: Array
    #: For each given word its place among the distinct ones, or -1 if it is missing.
    distinct_of: Array
    #: The same words under the ASJP model, if it is blended in.
    finer: Job | None
    #: Between the distinct words, condensed, once `Pairs` has measured them.
    distances: Array = field(default_factory=lambda: np.zeros(0))

    @classmethod
    def all_of(cls, job: Job, offsets: Array, *, finer: bool) -> list["WordSet"]:
        other = _under_asjp(job) if finer else None
        keys = np.zeros(len(job.words.values), np.int64)
        for one in filter(None, (job, other)):
            rank = np.argsort(np.argsort([repr(symbol) for symbol in one.alphabet]))
            keys = keys * len(rank) + rank[one.words.values]
        # Big-endian, so that words sort as their symbols do, whatever else is in the job.
        _, places = job.words.with_values(keys.astype(">i8")).distinct()
        sets = []
        for start, stop in pairwise(offsets.tolist()):
            given = np.arange(start, stop, dtype=np.int32)
            present = given[job.words.lengths[given] > 0]
            _, first, inverse = np.unique(places[present], return_index=True, return_inverse=True)
            distinct_of = np.full(len(given), -1)
            distinct_of[present - start] = inverse
            sets.append(cls(job, given, present[first], distinct_of, other))
        return sets

    @cached_property
    def words(self) -> Ragged:
        return self.job.words.take(self.numbers)

    @cached_property
    def unit(self) -> float:
        """How many of the scheme's points make one of SCA's, in which a match is about 10."""
        own = self.job.tables.match.diagonal()[self.words.values] / self.job.scheme.resolution
        return max(float(own.mean()), 1 / self.job.scheme.resolution) / 10

    def match(
        self, first: Array | slice = slice(None), second: Array | slice = slice(None)
    ) -> Array:
        """Between segments, by default all of them, in points."""
        return _points(self.job, self.words.values[first], self.words.values[second], self.unit)

    def finer_match(self) -> Array:
        assert self.finer
        symbols = self.finer.words.take(self.numbers).values
        return _points(self.finer, symbols, symbols, 1)

    def column_scores(self, rows: Array) -> Array:
        """For each column, the mean over pairs of rows of what their segments score; a gap scores 0."""
        own = (column[column >= 0] for column in rows.T)
        pairs = max(1, len(rows) * (len(rows) - 1) // 2)
        return np.array(
            [
                np.triu(self.match(cells, cells), len(rows) > 1).sum(dtype=np.float64) / pairs
                for cells in own
            ]
        )

    @cached_property
    def gaps(self) -> Array:
        """For each segment, and last for a gap: opening and extending in points, and
        whether it is a boundary.
        """
        tables, points = self.job.tables, self.job.scheme.resolution
        own = np.column_stack([tables.open / points, tables.extend / points, tables.boundary])[
            self.words.values
        ]
        return np.vstack([own, np.zeros(3)])

    def row(self, word: int) -> Array:
        """A word as an alignment of its own."""
        return np.arange(*self.words.offsets[word : word + 2])[None]


def _points(job: Job, first: Array, second: Array, unit: float) -> Array:
    """A forbidden match scores far below any other, but can be outweighed in a large column."""
    scores = job.tables.match[first][:, second].astype(np.float32)
    points: Array = np.where(
        scores <= FORBIDDEN, np.float32(-50 * unit), scores / np.float32(job.scheme.resolution)
    )
    return points


def _under_asjp(job: Job) -> Job:
    if "alphabet" not in job.scheme.settings:
        raise InputError(
            f"blend needs the sounds of the IPA, which the {job.scheme.name} scheme does not read."
        )
    words = job.encoded[0]
    encoded = encode_transcripts(
        words.transcripts, load_scheme("asjp", prosody=False), words.source, words.findings
    )
    return Job(Request(WordSet, {"words": encoded}, None, {}))


@dataclass(frozen=True, eq=False)
class Links:
    """Of all pairs of words in all sets, in one mode: each link's two segments and weight, by set."""

    first: Ragged
    second: Array
    weights: Array


class Pairs:
    """All pairs of words within each of the sets, as one job."""

    def __init__(self, sets: list[WordSet]) -> None:
        self._sets, self._job = sets, sets[0].job
        places = [np.triu_indices(len(one.numbers), 1) for one in sets]
        self._offsets = offsets_of(np.array([len(rows) for rows, _ in places]))
        self._numbers, self._starts = (
            [
                np.concatenate([own[pair[side]] for own, pair in zip(values, places, strict=True)])
                for side in (0, 1)
            ]
            for values in ([one.numbers for one in sets], [one.words.starts for one in sets])
        )

    def measure_distances(self) -> None:
        a, b = self._numbers
        engine = self._job.engine(4 * len(a))
        distances = np.nan_to_num(
            self._job.measure("distance", engine).of(engine.scores(a, b), a, b), nan=1
        )
        for k, one in enumerate(self._sets):
            one.distances = distances[self._offsets[k] : self._offsets[k + 1]]

    def links(self, mode: str) -> Links:
        """A link weighs the mean of its own score and its alignment's score for each column."""
        job = self._job.with_scheme(self._job.scheme.replace(mode=mode))
        a, b = self._numbers
        found = job.engine(4 * len(a)).paths(a, b)
        columns = found.columns
        linked = paths.is_link(columns.values)
        (i, j), pair = paths.positions(columns)[:, linked], columns.owners()[linked]
        each_column = found.scores / columns.sums(columns.values & paths.OUTSIDE == 0).clip(min=1)
        symbols = (
            job.words.values[job.words.offsets[side[pair]] + at] for side, at in ((a, i), (b, j))
        )
        weights = (each_column[pair] + job.tables.match[tuple(symbols)]) / (
            2 * job.scheme.resolution
        )
        by_set = Ragged(self._starts[0][pair] + i, np.searchsorted(pair, self._offsets))
        return Links(by_set, self._starts[1][pair] + j, weights)

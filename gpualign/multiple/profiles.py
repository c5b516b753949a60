"""Merging two alignments of one set's words. Each is a matrix of segment numbers, -1 for a gap."""

from collections.abc import Generator, Iterable
from typing import NamedTuple, TypeVar

import numpy as np

from gpualign.engine import paths
from gpualign.engine.driver import Placement
from gpualign.engine.own_scores import best_paths
from gpualign.multiple.stages import Stages
from gpualign.multiple.word_sets import WordSet
from gpualign.ragged import Array, Ragged, offsets_of

_UNITS = 1000  # to a point of SCA's size

T = TypeVar("T")


class Merge(NamedTuple):
    one: Array
    other: Array
    #: For each two columns, the sum over their pairs of segments, and the mean in units.
    sums: Array
    means: Array
    #: For the columns of both: opening and extending in units, and the share that are boundaries.
    gaps: Array


#: Yields merges that do not depend on each other, and is sent the columns of each one's path.
Task = Generator[list[Merge], list[Array], T]


class Merger:
    def __init__(self, words: WordSet, scores: Array, stages: Stages) -> None:
        self.words, self.stages, self._scores = words, stages, scores
        self._units = _UNITS / words.unit

    def merge(self, one: Array, other: Array) -> Merge:
        sums = self._sums(one, other) if len(one) <= len(other) else self._sums(other, one).T
        both, weights = np.concatenate, self.stages.weights
        counts = [(side >= 0).sum(axis=0) for side in (one, other)]
        filled = counts[0][:, None] * counts[1]
        means = sums * (
            self._units / (filled + weights.gap_pair * (len(one) * len(other) - filled))
        )

        gaps = (
            both([self.words.gaps[side].sum(axis=0) for side in (one, other)])
            / both(counts)[:, None]
        )
        # A column that few rows fill is cheaper to pass over.
        fullness = np.sqrt(both([counts[0] / len(one), counts[1] / len(other)]))
        gaps[:, :2] *= fullness[:, None] * (weights.gap * self.stages.total_weight * self._units)
        return Merge(one, other, sums, means, gaps)

    def _sums(self, few: Array, many: Array) -> Array:
        by_column = np.einsum("rcs,rc->cs", self._scores[few], few >= 0, dtype=np.float64)
        sums: Array = np.einsum("crd,rd->cd", by_column[:, many], many >= 0)
        return sums


def joined(merge: Merge, columns: Array) -> Array:
    rows = np.full((len(merge.one) + len(merge.other), len(columns)), -1)
    rows[: len(merge.one), columns & paths.HAS_FIRST != 0] = merge.one
    rows[len(merge.one) :, columns & paths.HAS_SECOND != 0] = merge.other
    return rows


def run_together(tasks: Iterable[Task[T]], mode: str, where: Placement) -> list[T]:
    """Run every task a step at a time, with all the merges of a step as one job for the engine."""
    running = dict(enumerate(tasks))
    answers: dict[int, list[Array]] = {}
    results: dict[int, T] = {}
    while running:
        asked = {}
        for number, task in list(running.items()):
            try:
                asked[number] = task.send(answers[number]) if number in answers else next(task)
            except StopIteration as stop:
                results[number] = stop.value
                del running[number]
        if merges := [merge for own in asked.values() for merge in own]:
            gaps = np.concatenate([merge.gaps for merge in merges])
            lengths = np.array([merge.means.shape for merge in merges]).ravel()
            matches = np.rint(np.concatenate([merge.means.ravel() for merge in merges])).astype(
                np.int64
            )
            found = best_paths(
                mode,
                Ragged(np.rint(gaps[:, :2]), offsets_of(lengths)),
                gaps[:, 2] > 0.5,
                matches,
                where,
            )
            columns = iter(np.split(found.columns.values, found.columns.offsets[1:-1]))
            answers = {number: [next(columns) for _ in own] for number, own in asked.items()}
    return [results[number] for number in sorted(results)]

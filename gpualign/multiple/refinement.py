"""Realigns some of a set's rows against the others, and keeps what raises the sum of pairs."""

import numpy as np

from gpualign._util.batching import batches
from gpualign._util.ragged import Array, Ragged, numbered, offsets_of, ranges
from gpualign.multiple.profiles import Merges, Scoring

_MOST_ROUNDS = 8
_LEAST_GAIN = 0.01  # points; less may be rounding
_BATCH_SCORES = 1 << 22  # of a column with a segment


def refined(scoring: Scoring, columns: Array, kinds: tuple[str, ...]) -> Array:
    """Each round tries all splits of all sets that the last one changed, and keeps each set's best."""
    sets = scoring.sets
    changed = np.flatnonzero(sets.numbers.lengths > 2).tolist()
    by_distance = {
        number: _by_distance(sets.distances[number], kinds, scoring.weights.cluster)
        for number in changed
    }
    for _ in range(_MOST_ROUNDS):
        splits, owners, widths = [], [], []
        for number in changed:
            filled = sets.rows(number, columns) >= 0
            own = _distinct(by_distance[number] + (_by_gaps(filled) if "gaps" in kinds else []))
            splits += own
            owners += [number] * len(own)
            widths += [filled.shape[1]] * len(own)

        best: dict[int, float] = {}
        improved = columns.copy()
        for run in batches(np.array(widths) * sets.symbols.longest, _BATCH_SCORES):
            merges = Merges(scoring, _halves(sets.numbers, owners[run], splits[run]), columns)
            places = merges.best()
            gains = merges.worth(places) - merges.worth(merges.given.values)
            for k in np.flatnonzero(gains > _LEAST_GAIN).tolist():
                if gains[k] > best.get(number := owners[run.start + k], 0):
                    best[number] = gains[k]
                    both = slice(merges.segments.offsets[2 * k], merges.segments.offsets[2 * k + 2])
                    improved[merges.segments.values[both]] = places[merges.column_of[both]]
        changed, columns = list(best), improved
    return columns


def _by_gaps(filled: Array) -> list[Array]:
    """The rows that fill one column, and the rows that have all their gaps alike."""
    return [filled.T, _each_group(numbered([row.tobytes() for row in filled])[1])]


def _by_distance(distances: Array, kinds: tuple[str, ...], threshold: float) -> list[Array]:
    """Clusters of similar words, and each word that is farther from the others than is usual."""
    from scipy.cluster.hierarchy import linkage
    from scipy.spatial.distance import squareform

    splits, square = [], squareform(distances)
    if "clusters" in kinds:
        # SciPy's fcluster gives the same, but takes longer over its checks than a set takes in all.
        joins, count = linkage(distances, "average").tolist(), len(square)
        cluster = list(range(2 * count - 1))
        for node, (one, other, height, _) in reversed(list(enumerate(joins, count))):
            if height <= threshold:
                cluster[int(one)] = cluster[int(other)] = cluster[node]
        splits.append(_each_group(numbered(cluster[:count])[1]))
    if "outliers" in kinds:
        apart = square.mean(axis=1)
        splits.append(np.flatnonzero(apart > apart.mean())[:, None] == np.arange(len(square)))
    return splits


def _each_group(groups: Array) -> Array:
    members: Array = groups == np.arange(groups.max() + 1)[:, None]
    return members


def _distinct(parts: list[Array]) -> list[Array]:
    """Each split of a set's rows once, as whether a row is in the larger half."""
    splits = np.concatenate(parts)
    splits ^= splits[:, :1]
    splits ^= 2 * splits.sum(axis=1, keepdims=True) < splits.shape[1]
    return list({split.tobytes(): split for split in splits[~splits.all(axis=1)]}.values())


def _halves(numbers: Ragged, owners: list[int], splits: list[Array]) -> Ragged:
    """The words of each split's smaller half, and then of its larger."""
    sizes = numbers.lengths[owners]
    half = 2 * np.repeat(np.arange(len(owners)), sizes) + np.concatenate(splits)
    words = ranges(numbers.starts[owners], sizes)
    return Ragged(words[np.argsort(half, kind="stable")], offsets_of(np.bincount(half)))

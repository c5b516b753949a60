"""Realigns some of a set's rows against the others, and keeps what raises the sum of pairs."""

from itertools import pairwise

import numpy as np

from gpualign._util.batching import batches
from gpualign._util.ragged import Array, Ragged, numbered, offsets_of, ranges
from gpualign.multiple.profiles import Merges, Scoring

_MOST_ROUNDS = 8
_LEAST_GAIN = 0.01  # points; less may be rounding
_BATCH_SCORES = 1 << 22  # scores of a column with a segment, in one batch


def refined(scoring: Scoring, columns: Array, kinds: tuple[str, ...]) -> Array:
    """Refine in rounds. A round tries every split of each set that the previous round changed,
    and keeps the one realignment that gains most for that set."""
    sets = scoring.sets
    changed = np.flatnonzero(sets.numbers.lengths > 2).tolist()
    by_distance: dict[int, list[Array]] = {number: [] for number in changed}
    if "clusters" in kinds and changed:
        clusters = _flat_clusters([sets.distances[k] for k in changed], scoring.weights.cluster)
        for number, labels in zip(changed, clusters, strict=True):
            by_distance[number].append(_each_group(labels))
    if "outliers" in kinds:
        for number in changed:
            by_distance[number].append(_outliers(sets.distances[number]))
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
            gains = merges.sum_of_pairs(places) - merges.sum_of_pairs(merges.old_columns.values)
            for k in np.flatnonzero(gains > _LEAST_GAIN).tolist():
                if gains[k] > best.get(number := owners[run.start + k], 0):
                    best[number] = gains[k]
                    both = slice(merges.segments.offsets[2 * k], merges.segments.offsets[2 * k + 2])
                    improved[merges.segments.values[both]] = places[merges.column_of[both]]
        changed, columns = list(best), improved
    return columns


def _by_gaps(filled: Array) -> list[Array]:
    """Splits by gaps: the rows that fill a column, and the rows whose gaps are all the same."""
    return [filled.T, _each_group(numbered([row.tobytes() for row in filled])[1])]


def _flat_clusters(distances: list[Array], threshold: float) -> list[Array]:
    """For each set, the cluster of each of its words, by average linkage up to `threshold`.

    A call of `fcluster` costs as much as aligning a small set. So the trees of all sets are put
    under one root, with joins above the threshold, and cut in a single call.
    """
    from scipy.cluster.hierarchy import fcluster, linkage

    trees = [linkage(own, "average") for own in distances]
    sizes = np.array([len(tree) + 1 for tree in trees])
    first_words, count = offsets_of(sizes), int(sizes.sum())
    # SciPy numbers all leaves first, and then the joins in order.
    first_joins = count + offsets_of(sizes - 1)
    joins, owner = np.concatenate(trees), np.repeat(np.arange(len(trees)), sizes - 1)[:, None]
    is_word = joins[:, :2] < sizes[owner]
    joins[:, :2] += np.where(is_word, first_words[owner], first_joins[owner] - sizes[owner])
    roots = first_joins[1:] - 1
    earlier = np.append(roots[0], first_joins[-1] + np.arange(len(trees)))[: len(trees) - 1]
    above = np.column_stack(
        [earlier, roots[1:], np.full(len(earlier), threshold + 1), first_words[2:]]
    )
    labels = fcluster(np.vstack([joins, above]), threshold, "distance").tolist()
    return [numbered(labels[i:j])[1] for i, j in pairwise(first_words.tolist())]


def _outliers(distances: Array) -> Array:
    """A split for each word whose mean distance from the others is above the set's average."""
    from scipy.spatial.distance import squareform

    apart = squareform(distances).mean(axis=1)
    splits: Array = np.flatnonzero(apart > apart.mean())[:, None] == np.arange(len(apart))
    return splits


def _each_group(groups: Array) -> Array:
    members: Array = groups == np.arange(groups.max() + 1)[:, None]
    return members


def _distinct(groups: list[Array]) -> list[Array]:
    """Drop repeated splits. A split says for each row whether it is in the larger half."""
    splits = np.concatenate(groups)
    splits ^= splits[:, :1]
    splits ^= 2 * splits.sum(axis=1, keepdims=True) < splits.shape[1]
    return list({split.tobytes(): split for split in splits[~splits.all(axis=1)]}.values())


def _halves(numbers: Ragged, owners: list[int], splits: list[Array]) -> Ragged:
    """The words of each split's smaller half, and then of its larger."""
    sizes = numbers.lengths[owners]
    half = 2 * np.repeat(np.arange(len(owners)), sizes) + np.concatenate(splits)
    words = ranges(numbers.starts[owners], sizes)
    return Ragged(words[np.argsort(half, kind="stable")], offsets_of(np.bincount(half)))

"""One set's alignment: merges along a guide tree, and then refinement."""

from collections.abc import Iterator

import numpy as np

from gpualign.engine import paths
from gpualign.multiple.profiles import Merge, Merger, Task, joined
from gpualign.ragged import Array
from gpualign.trees import build_tree

_MOST_ROUNDS = 8


def aligned(merger: Merger) -> Task[Array]:
    """The set's words in their own order."""
    words = merger.words
    nodes = {word: words.row(word) for word in range(len(words.numbers))}
    waiting = dict(enumerate(_guide_tree(merger), len(nodes)))
    while waiting:
        ready = {
            node: pair for node, pair in waiting.items() if all(child in nodes for child in pair)
        }
        merges = [merger.merge(*map(nodes.pop, waiting.pop(node))) for node in ready]
        nodes |= dict(zip(ready, map(joined, merges, (yield merges)), strict=True))
    rows = _in_order(*nodes.values())

    for _ in range(_MOST_ROUNDS if len(rows) > 2 else 0):
        splits = list(
            {
                (split ^ split[0]).tobytes(): split
                for split in _splits(merger, rows)
                if not split.all()
            }.values()
        )
        if not splits:
            break
        merges = [
            merger.merge(*(half[:, (half >= 0).any(axis=0)] for half in (rows[s], rows[~s])))
            for s in splits
        ]
        gain, best = 1e-3, None
        for split, merge, new in zip(splits, merges, (yield merges), strict=True):
            first: Array = np.any(rows[split] >= 0, axis=0)
            second: Array = np.any(rows[~split] >= 0, axis=0)
            old = first * paths.HAS_FIRST | second * paths.HAS_SECOND
            if (
                not np.array_equal(old, new)
                and (change := _worth(merger, merge, new) - _worth(merger, merge, old)) > gain
            ):
                gain, best = change, joined(merge, new)
        if best is None:
            break
        rows = _in_order(best)
    return rows


def _in_order(rows: Array) -> Array:
    ordered: Array = rows[np.argsort(rows.max(axis=1))]
    return ordered


def _guide_tree(merger: Merger) -> list[tuple[int, int]]:
    """The two children of each inner node, numbered on from the words."""
    from scipy.cluster.hierarchy import linkage
    from scipy.spatial.distance import squareform

    distances, count = merger.words.distances, len(merger.words.numbers)
    if count < 3:
        return [(0, 1)] * (count - 1)
    if merger.stages.tree != "nj":
        joins = linkage(distances, "single" if merger.stages.tree == "single" else "average")
        return [(int(one), int(other)) for one, other in joins[:, :2]]
    numbers = list(range(count))
    pairs: list[tuple[int, int]] = []
    for first, *others in build_tree([""] * count, squareform(distances), "nj").children[count:]:
        node = numbers[first]
        for other in others:  # the root may have three
            pairs.append((node, numbers[other]))
            node = count + len(pairs) - 1
        numbers.append(node)
    return pairs


def _splits(merger: Merger, rows: Array) -> Iterator[Array]:
    """Rows to realign against the others."""
    from scipy.cluster.hierarchy import fcluster, linkage
    from scipy.spatial.distance import squareform

    kinds, distances = merger.stages.splits, merger.words.distances
    groupings = []
    if "gaps" in kinds:
        yield from (
            rows >= 0
        ).T  # those with a gap in one column, and then those with all gaps alike
        patterns: dict[bytes, int] = {}
        groupings.append(
            np.array([patterns.setdefault(row.tobytes(), len(patterns)) for row in rows >= 0])
        )
    if "clusters" in kinds:
        groupings.append(
            fcluster(linkage(distances, "average"), merger.stages.weights.cluster, "distance")
        )
    for groups in groupings:
        yield from groups == np.unique(groups)[:, None]
    if "outliers" in kinds:
        apart = squareform(distances).mean(axis=1)
        yield from np.eye(len(rows), dtype=bool)[apart > apart.mean()]


def _worth(merger: Merger, merge: Merge, columns: Array) -> float:
    """The part of the sum-of-pairs score that depends on how these two halves are joined."""
    words, weights, rows = merger.words, merger.stages.weights, joined(merge, columns)
    i, j = (np.cumsum(columns & bit != 0) - 1 for bit in (paths.HAS_FIRST, paths.HAS_SECOND))
    linked = paths.is_link(columns)
    gaps = words.gaps[rows, 0].sum(axis=0) @ (rows < 0).sum(axis=0)
    costs = weights.refining_gap * gaps - weights.column * words.unit * rows.size
    return float(merge.sums[i[linked], j[linked]].sum() + merger.stages.total_weight * costs)

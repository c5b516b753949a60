"""Merges along each set's guide tree. All merges at one depth are one job."""

import numpy as np

from gpualign._util.ragged import Array, Ragged
from gpualign.languages.trees import build_tree
from gpualign.multiple.profiles import Merges, Scoring


def aligned(scoring: Scoring, tree: str) -> Array:
    """Align each set progressively, and return the column of each segment."""
    sets = scoring.sets
    by_depth: dict[int, list[list[int]]] = {}
    for number in np.flatnonzero(sets.numbers.lengths > 1).tolist():
        words = range(*sets.numbers.offsets[number : number + 2])
        nodes = [(0, [word]) for word in words]
        for pair in _guide_tree(sets.distances[number], len(words), tree):
            depths, children = zip(*(nodes[child] for child in pair), strict=True)
            by_depth.setdefault(max(depths), []).extend(sorted(children, key=len))
            nodes.append((max(depths) + 1, children[0] + children[1]))

    columns = sets.words.positions()
    for depth in sorted(by_depth):
        merges = Merges(scoring, Ragged.of(by_depth[depth]), columns)
        columns[merges.segments.values] = merges.best()[merges.column_of]
    return columns


def _guide_tree(distances: Array, count: int, method: str) -> list[list[int]]:
    """The two children of each inner node. The words are nodes 0 to count - 1."""
    from scipy.cluster.hierarchy import linkage
    from scipy.spatial.distance import squareform

    if count == 2:
        return [[0, 1]]
    if method != "nj":
        joins = linkage(distances, "single" if method == "single" else "average")
        return joins[:, :2].astype(int).tolist()  # type: ignore[no-any-return]
    numbers = list(range(count))
    pairs: list[list[int]] = []
    for first, *others in build_tree([""] * count, squareform(distances), "nj").children[count:]:
        node = numbers[first]
        for other in others:  # the root may have three
            pairs.append([node, numbers[other]])
            node = count + len(pairs) - 1
        numbers.append(node)
    return pairs

"""Trees from distances. Nothing here recurses, so a tree can be as deep as it has leaves."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

import numpy as np

from gpualign.errors import InputError, check_choice
from gpualign.formats import newick
from gpualign.outputs import PICTURE_EXTENSIONS, write_text
from gpualign.ragged import Array
from gpualign.textfiles import PathLike

METHODS = ("nj", "upgma")
NEWICK_EXTENSIONS = (".nwk", ".newick", ".tre", ".tree", ".txt")


@dataclass(frozen=True, eq=False, repr=False)
class Tree:
    """The first nodes are the leaves. Each later one comes after its children; the last is the root."""

    names: Sequence[str]
    #: For each node.
    children: list[tuple[int, ...]]
    #: For each node, the length of the branch above it.
    lengths: list[float]
    #: By inner node, the share of bootstrap trees that have its branch.
    support: dict[int, float] = field(default_factory=dict)
    made_with: str = ""

    def __repr__(self) -> str:
        return f"<tree of {len(self.names):,} leaves>"

    def newick(self) -> str:
        """With support as whole percentages on the inner nodes."""
        return newick.text(self.names, self.children, self.lengths, self.support)

    def save(self, path: PathLike) -> None:
        """Write Newick (.nwk, .tre), or draw PNG, SVG or PDF, by the extension."""
        extension = check_choice(
            "The extension", Path(path).suffix.lower(), NEWICK_EXTENSIONS + PICTURE_EXTENSIONS
        )
        if extension in NEWICK_EXTENSIONS:
            write_text(path, self.newick() + "\n")
        else:
            from gpualign.plots.languages import save_tree

            save_tree(path, self)

    def leaf_order(self) -> list[int]:
        order, stack = [], [len(self.children) - 1]
        while stack:
            node = stack.pop()
            stack += reversed(self.children[node])
            order += [] if self.children[node] else [node]
        return order

    def clades(self, *, rooted: bool) -> list[int]:
        """For each node, its leaves as bits. Unrooted, the side of its branch without the first leaf."""
        masks: list[int] = []
        for node, children in enumerate(self.children):
            masks.append(sum(masks[child] for child in children) or 1 << node)
        return masks if rooted else [mask ^ masks[-1] if mask & 1 else mask for mask in masks]

    def supported_by(self, others: Iterable["Tree"], *, rooted: bool) -> "Tree":
        inner = range(len(self.names), len(self.children) - 1)
        own = self.clades(rooted=rooted)
        seen = [
            [own[node] in found for node in inner]
            for found in (set(t.clades(rooted=rooted)) for t in others)
        ]
        return replace(self, support=dict(zip(inner, np.mean(seen, axis=0).tolist(), strict=True)))


def build_tree(names: Sequence[str], distances: Array, method: str) -> Tree:
    """UPGMA by SciPy, or neighbour joining by scikit-bio with the root at the midpoint."""
    check_choice("method", method, METHODS)
    if len(names) < 2:
        raise InputError("A tree needs at least two languages.")
    children: list[tuple[int, ...]] = [()] * len(names)
    if method == "upgma" or len(names) == 2:
        from scipy.cluster.hierarchy import linkage
        from scipy.spatial.distance import squareform

        joins = linkage(squareform(distances, checks=False), "average")
        heights = np.append(np.zeros(len(names)), joins[:, 2] / 2)
        pairs, lengths = joins[:, :2].astype(int), np.zeros(len(heights))
        lengths[pairs] = heights[len(names) :, None] - heights[pairs]
        return Tree(names, children + [tuple(pair) for pair in pairs.tolist()], lengths.tolist())

    from skbio import DistanceMatrix
    from skbio.tree import nj

    matrix = DistanceMatrix(np.array(distances, np.float64, order="C"), validate=False)
    root = nj(matrix, inplace=True)
    if distances.any():
        root = root.root_at_midpoint(inplace=True)
    numbers: dict[int, int] = {}
    branch_lengths = [0.0] * len(names)
    for node in root.postorder():
        if node.children:
            children.append(tuple(numbers[id(child)] for child in node.children))
            branch_lengths.append(0.0)
        numbers[id(node)] = len(children) - 1 if node.children else int(node.name)
        branch_lengths[numbers[id(node)]] = float(node.length or 0)
    return Tree(names, children, branch_lengths)

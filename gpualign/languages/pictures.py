"""Drawing a tree."""

from collections.abc import Mapping, Sequence
from typing import Protocol

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection

from gpualign._util.ragged import Array
from gpualign._util.textfiles import PathLike
from gpualign.formats.results.figures import ACCENT, INK, picture

MOST_NAMES = 400  # more could not be read in one picture


class Drawable(Protocol):
    """What a drawing needs of a `Tree`, which imports this module in order to save itself."""

    @property
    def names(self) -> Sequence[str]: ...
    @property
    def children(self) -> Sequence[tuple[int, ...]]: ...
    @property
    def lengths(self) -> Sequence[float]: ...
    @property
    def support(self) -> Mapping[int, float]: ...
    @property
    def made_with(self) -> str: ...
    def leaf_order(self) -> list[int]: ...


def row_height(count: int) -> tuple[float, float]:
    """The height of each language's row in inches, and the font size that fits it."""
    inches = float(np.clip(9 / count, 0.11, 0.34)) * min(1, MOST_NAMES / count)
    return inches, min(10, 60 * inches)


def draw_branches(axes: Axes, tree: Drawable, width: float) -> tuple[Array, Array]:
    """Draws from the root on the left, with leaf k of the order at height k. Gives each node's place."""
    x, y = np.zeros((2, len(tree.children)))
    y[tree.leaf_order()] = np.arange(len(tree.names))
    inner = range(len(tree.names), len(tree.children))
    for node in reversed(inner):
        x[list(tree.children[node])] = [
            x[node] + tree.lengths[child] for child in tree.children[node]
        ]
    lines = []
    for node in inner:
        below = list(tree.children[node])
        y[node] = (y[below].min() + y[below].max()) / 2
        lines += [
            [(x[node], y[node]), (x[node], y[child]), (x[child], y[child])] for child in below
        ]
    axes.add_collection(LineCollection(lines, colors=INK, linewidths=width))
    axes.set(xlim=(-0.01 * x.max(), x.max() or 1), ylim=(len(tree.names) - 0.5, -0.5), yticks=[])
    axes.spines[["left", "top", "right"]].set_visible(False)
    return x, y


def save_tree(path: PathLike, tree: Drawable) -> None:
    count = len(tree.names)
    inches, points = row_height(count)
    with picture(path, (7, count * inches + 0.2), tree.made_with) as figure:
        axes = figure.add_axes((0, 0, 1, 1))
        x, y = draw_branches(axes, tree, 1 if count <= 100 else 0.6)
        axes.set_xlabel(
            "distance from the root" + "; bootstrap support in per cent" * bool(tree.support)
        )
        if count > MOST_NAMES:
            return
        for leaf, name in enumerate(tree.names):
            axes.text(x[leaf], y[leaf], f" {name}", size=points, va="center")
        for node, share in tree.support.items():
            axes.text(
                x[node],
                y[node],
                f"{100 * share:.0f} ",
                size=0.75 * points,
                color=ACCENT,
                ha="right",
                va="bottom",
            )

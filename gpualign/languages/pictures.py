"""A tree, and a heat map of distances in the order of one."""

from collections.abc import Sequence

import matplotlib
import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection

from gpualign._util.ragged import Array
from gpualign._util.textfiles import PathLike
from gpualign.formats.results.figures import ACCENT, INK, picture
from gpualign.languages.trees import Tree, build_tree

_MOST_NAMES = 400  # more could not be read in one picture


def _row_height(count: int) -> tuple[float, float]:
    """Inches to a language, and the size of type that fits them."""
    inches = float(np.clip(9 / count, 0.11, 0.34)) * min(1, _MOST_NAMES / count)
    return inches, min(10, 60 * inches)


def _draw(axes: Axes, tree: Tree, width: float) -> tuple[Array, Array]:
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


def save_tree(path: PathLike, tree: Tree) -> None:
    count = len(tree.names)
    inches, points = _row_height(count)
    with picture(path, (7, count * inches + 0.2), tree.made_with) as figure:
        axes = figure.add_axes((0, 0, 1, 1))
        x, y = _draw(axes, tree, 1 if count <= 100 else 0.6)
        axes.set_xlabel(
            "distance from the root" + "; bootstrap support in per cent" * bool(tree.support)
        )
        if count > _MOST_NAMES:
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


def save_heat_map(path: PathLike, names: Sequence[str], values: Array, made_with: str) -> None:
    count = len(names)
    known = values[~np.isnan(values) & ~np.eye(count, dtype=bool)]
    low, high = (known.min(), known.max()) if len(known) else (0, 1)
    tree = build_tree(names, np.nan_to_num(values, nan=high), "upgma")
    order = tree.leaf_order()
    inches, points = _row_height(count)
    side = max(3, count * inches)
    with picture(path, (side, side), made_with) as figure:
        axes = figure.add_axes((0, 0, 1, 1))
        colours = matplotlib.colormaps["viridis_r"].with_extremes(bad="#dddddd")
        shown = values[np.ix_(order, order)].astype(np.float32)
        image = axes.imshow(
            shown, colours, vmin=low, vmax=high, aspect="auto", interpolation="nearest"
        )
        labels = [names[leaf] for leaf in order] if count <= _MOST_NAMES else []
        axes.set_xticks(range(len(labels)), labels, rotation=90, size=points)
        axes.set_yticks(range(len(labels)), labels, size=points)
        axes.yaxis.tick_right()
        axes.tick_params(length=0)

        branches = figure.add_axes((-0.205, 0, 0.2, 1))
        _draw(branches, tree, 1 if count <= 100 else 0.6)
        branches.set_axis_off()
        bar = figure.add_axes((0, 1 + 0.15 / side, min(1, 4 / side), 0.15 / side))
        note = "; grey where too few concepts are shared" * bool(np.isnan(values).any())
        figure.colorbar(image, bar, location="top", label=f"distance{note}")

"""How tuning converged, and what it found for each parameter (Downey et al. 2017, Figures 2 and 3)."""

import numpy as np

from gpualign._util.ragged import Array
from gpualign._util.textfiles import PathLike
from gpualign.formats.results.figures import ACCENT, INK, MUTED, picture
from gpualign.tuning.report import TuningReport

_ACROSS = 5


def save_tuning(
    path: PathLike, history: Array, kept: Array, report: TuningReport, made_with: str
) -> None:
    table = report.parameters
    free = [k for k, flag in enumerate(table.flags) if flag != "frozen"] if table else []
    rows = -(-len(free) // _ACROSS)
    with picture(path, (10, 3.2 + 1.7 * rows), made_with, layout="constrained") as figure:
        grid = figure.add_gridspec(1 + rows, _ACROSS, height_ratios=[2, *[1] * rows])
        axes = figure.add_subplot(grid[0, :])
        steps, shares = np.arange(1, len(history) + 1), 100 * history / report.pairs
        lines = axes.plot(steps, shares, color=MUTED, linewidth=1)
        axes.locator_params("x", integer=True)
        lines[0].set_label("the best member of each replicate" if table else "while training")
        axes.axhline(100 * report.default.value, color=ACCENT, linestyle="--", label="default")
        if report.held_out:
            axes.axhline(
                100 * report.held_out.value,
                color=INK,
                linestyle=":",
                label="tuned, on held-out pairs",
            )
        axes.set(xlabel="generation" if table else "stage", ylabel="pairs right (%)")
        axes.legend(frameon=False, loc="lower center", bbox_to_anchor=(0.5, 1), ncols=3)
        axes.spines[["top", "right"]].set_visible(False)
        if not table:
            return
        for place, k in enumerate(free):
            axes = figure.add_subplot(grid[1 + place // _ACROSS, place % _ACROSS])
            bounds = table.low[k], table.high[k]
            axes.hist(kept[:, k], bins=40, range=bounds, color=MUTED, alpha=0.45)
            axes.axvline(table.default[k], color=ACCENT, linestyle="--")
            axes.axvline(table.tuned[k], color=INK, linewidth=1)
            axes.set_title(table.names[k] + f" ({table.flags[k]})" * bool(table.flags[k]), size=9)
            axes.set_yticks([])
            axes.spines[["top", "right", "left"]].set_visible(False)
        figure.supxlabel(
            "The kept members of all replicates. Dashed: the default. Solid: the tuned value.",
            size=9,
        )

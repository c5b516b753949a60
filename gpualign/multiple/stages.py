"""The switches of multiple alignment, and the weights that it uses."""

from collections.abc import Iterable
from dataclasses import dataclass

from gpualign.errors import check_choice

TREES = ("single", "nj", "upgma")
SPLITS = ("gaps", "clusters", "outliers")


@dataclass(frozen=True)
class Weights:
    """`bench/bdpa.py` says how these were chosen. Points are those of SCA, where a match is about 10."""

    #: Of the library and of the ASJP model, beside 1 for the scheme's own match scores.
    library: float = 0.3
    blend: float = 0.5
    #: Of the scheme's gap scores, for each unit of weight above.
    gap: float = 0.5
    #: In the mean score of two columns, what a pair of cells with a gap counts for.
    gap_pair: float = 0.2
    #: In refinement, the weight of gaps, and what a column costs each row.
    refining_gap: float = 0.25
    column: float = 3
    #: The distance under which words form a cluster.
    cluster: float = 0.3


@dataclass(frozen=True)
class Stages:
    tree: str
    library: bool
    blend: bool
    splits: tuple[str, ...]
    swaps: bool
    weights: Weights

    def __post_init__(self) -> None:
        check_choice("tree", self.tree, TREES)
        for split in self.splits:
            check_choice("refinement", split, SPLITS)

    @property
    def total_weight(self) -> float:
        """About how many times the scheme's own the combined scores are."""
        return 1 + 0.6 * self.weights.library * self.library + 0.8 * self.weights.blend * self.blend


def splits_from(refinement: bool | str | Iterable[str]) -> tuple[str, ...]:
    if isinstance(refinement, bool):
        return SPLITS if refinement else ()
    return (refinement,) if isinstance(refinement, str) else tuple(refinement)

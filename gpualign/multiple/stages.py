"""The switches of multiple alignment, and the weights that it uses."""

from collections.abc import Iterable
from dataclasses import dataclass

from gpualign.errors import check_choice

TREES = ("single", "nj", "upgma")
SPLITS = ("gaps", "clusters", "outliers")


@dataclass(frozen=True)
class Weights:
    library: float = 0.3
    gap_pair: float = 0.2
    link: float = 0
    full_link: float = 0
    extension: float = 0.59
    opening: float = 0.59
    full_gap: float = 0
    run: float = 0
    refining_gap: float = 0.295
    refining_link: float = 0
    column: float = 3.54
    cluster: float = 0.3


@dataclass(frozen=True)
class Stages:
    tree: str
    library: bool
    splits: tuple[str, ...]
    swaps: bool

    def __post_init__(self) -> None:
        check_choice("tree", self.tree, TREES)
        for split in self.splits:
            check_choice("refinement", split, SPLITS)


def weights_for(scheme):
    return Weights()


def splits_from(refinement: bool | str | Iterable[str]) -> tuple[str, ...]:
    if isinstance(refinement, bool):
        return SPLITS if refinement else ()
    return (refinement,) if isinstance(refinement, str) else tuple(refinement)

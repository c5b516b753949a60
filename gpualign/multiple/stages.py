"""The switches of multiple alignment, and the weights that it uses."""

from collections.abc import Iterable
from dataclasses import dataclass

from gpualign.errors import check_choice
from gpualign.schemes import Scheme
from gpualign.schemes.learned import Learned

TREES = ("single", "nj", "upgma")
SPLITS = ("gaps", "clusters", "outliers")
#: True for all of SPLITS, False for none, or some of them by name.
Refinement = bool | str | Iterable[str]


@dataclass(frozen=True)
class Weights:
    """Scores are in SCA's points. The values were chosen on every second set of BDPA."""

    #: The weight of the library, against 1 for the scheme's own scores.
    library: float = 0.3
    #: The weight of a pair with a gap, in the mean score of two columns.
    gap_pair: float = 0.2
    #: A bonus for linking two columns, times the share of each that is filled.
    link: float = 0
    #: Factors for the scheme's gap scores: for each column of a gap, and for opening one.
    extension: float = 0.59
    opening: float = 0.59
    #: Extra costs: for a gap against a column, times its filled share; and for opening a gap.
    full_gap: float = 0
    run: float = 0
    #: In refinement: the factor for gap scores, and what one more column costs each row.
    refining_gap: float = 0.295
    column: float = 3.54
    #: The distance up to which words form a cluster.
    cluster: float = 0.3


#: Learned scores are fitted to pairs, with finer differences, and need firmer gaps in a profile.
_LEARNED = Weights(
    library=0.25,
    gap_pair=0.12,
    link=1.7,
    extension=0.8,
    opening=0.55,
    full_gap=1.1,
    run=1.4,
    refining_gap=0.07,
    column=4,
)


@dataclass(frozen=True)
class Stages:
    tree: str
    library: bool
    #: The ways in which refinement splits a set's rows in two.
    splits: tuple[str, ...]
    swaps: bool

    @classmethod
    def of(cls, tree: str, library: bool, refinement: Refinement, swaps: bool) -> "Stages":
        """Check the options of a public call."""
        if isinstance(refinement, bool):
            refinement = SPLITS if refinement else ()
        names = (refinement,) if isinstance(refinement, str) else refinement
        splits = tuple(check_choice("refinement", name, SPLITS) for name in names)
        return cls(check_choice("tree", tree, TREES), bool(library), splits, bool(swaps))


def weights_for(scheme: Scheme) -> Weights:
    return _LEARNED if isinstance(scheme, Learned) else Weights()

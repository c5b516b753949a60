"""How much memory multiple alignment takes, so that a set that is too large is refused at once."""

from collections.abc import Sequence

import numpy as np

from gpualign._util.memory import require
from gpualign._util.ragged import Ragged

_WORKSPACE = 160 << 20  # the most that the engine and refinement take for one step of their own


def bytes_needed(lengths: Ragged) -> int:
    """The peak memory of one batch, given the lengths of each set's distinct words.

    The factors are measured peaks of each stage, rounded up. A test checks them.
    """
    words, segments = lengths.lengths.astype(float), lengths.sums(lengths.values).astype(float)
    longest = np.zeros(len(lengths))
    np.maximum.at(longest, lengths.owners(), lengths.values)
    largest = segments.max(initial=0)
    scores = 4 * segments.sum() * largest  # of each segment with each other one of its set
    links = words @ segments  # the columns of all pairwise alignments
    cells = longest @ segments  # of a profile's columns with its set's segments
    workspace = min(_WORKSPACE, 100 * (words * longest) @ segments)
    library = scores + 14 * largest**2 + 20 * links
    return int(max(library, 64 * links, scores + 64 * cells + 12 * links) + workspace)


def check_memory(batches: Sequence[Ragged]) -> None:
    if not batches:
        return
    lengths = max(batches, key=bytes_needed)
    largest = lengths[int(lengths.sums(lengths.values).argmax())]
    what = f"Aligning a set of {len(largest):,} distinct words with {largest.sum():,} segments"
    require(bytes_needed(lengths), what, "Split the largest set into smaller ones.")

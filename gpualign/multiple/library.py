"""What two segments of a set score: by the scheme, and by what the other words say (T-Coffee)."""

import numpy as np

from gpualign.multiple.stages import Stages
from gpualign.multiple.word_sets import Links, WordSet
from gpualign.ragged import Array, ranges

MODES = ("global", "local", "dialign")
_MOST_THIRD_WORDS = 48


def segment_scores(one: WordSet, links: list[Links], number: int, stages: Stages) -> Array:
    """For set `number` of those in `links`. Two segments of one word score 0."""
    scores = one.match()
    if stages.blend:
        scores += one.finer_match() * np.float32(stages.weights.blend * one.unit)
    if links:
        scores += _library(one, links, number) * np.float32(stages.weights.library)
    owners = one.words.owners()
    scores[owners[:, None] == owners] = 0
    return scores


def _library(one: WordSet, links: list[Links], number: int) -> Array:
    """The mean weight with which two segments are linked: directly, and through each third word."""
    words = one.words
    weights, shares = np.zeros((2, len(words.values), len(words.values)), np.float32)
    for found in links:
        own = slice(*found.first.offsets[number : number + 2])
        for cells in (
            (found.first.values[own], found.second[own]),
            (found.second[own], found.first.values[own]),
        ):
            weights[cells] += found.weights[own] / len(links)
            shares[cells] += 1 / len(links)

    thirds = np.linspace(0, len(words) - 1, min(len(words), _MOST_THIRD_WORDS)).astype(np.intp)
    through = ranges(words.starts[thirds], words.lengths[thirds])
    indirect = weights[:, through] @ shares[through]
    indirect *= len(words) / len(thirds) / 2
    weights += indirect
    weights += indirect.T
    weights /= len(words) - 1
    library: Array = weights
    return library

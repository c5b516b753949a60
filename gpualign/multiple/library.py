"""What two segments of a set score: by the scheme, and by what the other words say (T-Coffee)."""

from typing import NamedTuple

import numpy as np

from gpualign._util.ragged import Array, Ragged, ranges
from gpualign.engine import paths
from gpualign.multiple.word_sets import WordSets

_MODES = ("global", "local", "dialign")
_MOST_THIRD_WORDS = 48


class _Links(NamedTuple):
    """The pairs of segments that are linked when all pairs of words are aligned in one mode."""

    #: For each set, its links as cells of its matrix of segments by segments.
    cells: Ragged
    weights: Array


def segment_scores(sets: WordSets, library_weight: float) -> Array:
    """A row for each segment, with its score against each segment of its set, padded with zeros."""
    links = [_links(sets, mode) for mode in _MODES if library_weight]
    scores = np.zeros((len(sets.symbols.values), sets.symbols.longest), np.float32)
    for number in np.flatnonzero(sets.numbers.lengths > 1).tolist():
        own = sets.segments_of(number)
        square = scores[own, : own.stop - own.start]
        square += sets.match(number, own, own)
        if links:
            square += _library(sets, links, number) * (library_weight / float(sets.units[number]))
    return scores


def _links(sets: WordSets, mode: str) -> _Links:
    """A link's weight is the mean of its own score and its alignment's mean score per column."""
    job = sets.job.with_scheme(sets.job.scheme.replace(mode=mode))
    (first, second), starts = sets.pairs, sets.words.starts
    found = job.engine.paths(*sets.pairs_in_job)
    columns = found.columns
    linked = paths.is_link(columns.values)
    (i, j), pair = paths.positions(columns)[:, linked], columns.owners()[linked]
    i, j = i + starts[first.values[pair]], j + starts[second[pair]]

    per_column = found.scores / columns.sums(columns.values & paths.OUTSIDE == 0).clip(min=1)
    own = job.tables.match[sets.symbols.values[i], sets.symbols.values[j]]
    by_set = Ragged(pair, np.searchsorted(pair, first.offsets))
    cells = sets.places[i] * np.repeat(sets.symbols.lengths, by_set.lengths) + sets.places[j]
    return _Links(by_set.with_values(cells), ((per_column[pair] + own) / 2).astype(np.float32))


def _library(sets: WordSets, links: list[_Links], number: int) -> Array:
    """The mean weight with which two segments are linked: directly, and through each third word."""
    words = sets.words.part(slice(*sets.numbers.offsets[number : number + 2]))
    size = len(words.values)
    weights, link_counts = np.zeros((2, size, size), np.float32)
    for cells, own in links:
        weights.ravel()[cells[number]] += cells.with_values(own)[number]
        link_counts.ravel()[cells[number]] += 1
    weights += weights.T
    link_counts += link_counts.T

    through: Array | slice = slice(None)
    thirds = min(len(words), _MOST_THIRD_WORDS)
    if thirds < len(words):
        chosen = np.linspace(0, len(words) - 1, thirds).astype(np.intp)
        through = ranges(words.starts[chosen], words.lengths[chosen])
    indirect = weights[:, through] @ link_counts[through]
    indirect *= len(words) / thirds / 2 / len(links)
    weights += indirect
    weights += indirect.T
    weights /= len(links) * (len(words) - 1)
    library: Array = weights
    return library

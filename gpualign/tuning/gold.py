"""Gold alignments, as pairs of words with the links that a scheme should find."""

import hashlib
import os
from collections.abc import Callable, Iterable, Mapping
from functools import cached_property
from itertools import chain, combinations, pairwise
from typing import Any

import numpy as np

from gpualign._util.ragged import Array, Ragged, numbered, offsets_of
from gpualign._util.textfiles import PathLike
from gpualign.engine import partners_of, paths
from gpualign.errors import InputError, notify, some_of
from gpualign.formats.reading import read_alignments
from gpualign.jobs.job import Job
from gpualign.jobs.request import Request
from gpualign.schemes import Scheme, SchemeLike
from gpualign.words.alignment import GAP, JOIN, Alignment
from gpualign.words.encoding import EncodedWords, WordColumn
from gpualign.words.evaluation import gold_columns

#: Alignments, or anything that `read_alignments` reads.
GoldLike = Iterable[Alignment] | PathLike
PAIRS_PER_SET = 10


def pairs_of(gold: GoldLike, per_set: int = PAIRS_PER_SET) -> list[Alignment]:
    """Pairs as they are, and from each larger set the `per_set` least similar pairs of distinct rows.

    Pairs from one set keep one label. Identical pairs would teach nothing, and a large set would
    outweigh the others.
    """
    alignments = read_alignments(gold) if isinstance(gold, str | os.PathLike) else list(gold)
    if not alignments or not all(isinstance(alignment, Alignment) for alignment in alignments):
        raise InputError(
            "The gold must be a file of alignments, or a list of at least one Alignment."
        )
    pairs = []
    for number, alignment in enumerate(alignments):
        if len(alignment.rows) == 2:
            pairs.append(alignment)
            continue
        rows = [row for row in dict.fromkeys(alignment.rows) if set(row) != {GAP}]
        places = list(combinations(range(len(rows)), 2))
        _, numbers = numbered([cell for row in rows for cell in row])
        cells = numbers.reshape(len(rows), -1 if rows else 0)
        unlike = (cells[:, None] != cells).sum(axis=2)[np.triu_indices(len(rows), 1)]
        label = f"{alignment.label} [{number + 1}]"
        for place in np.argsort(-unlike, kind="stable")[:per_set]:
            i, j = places[place]
            columns = [c for c in zip(rows[i], rows[j], strict=True) if c != (GAP, GAP)]
            pairs.append(Alignment.from_rows(zip(*columns, strict=True), label=label))
    if not pairs:
        raise InputError("The gold has no two different words in one alignment.")
    return pairs


class _GoldRows:
    """The rows of all pairs in arrays. Pair p has words 2p and 2p + 1."""

    def __init__(self, pairs: list[Alignment]) -> None:
        self._pairs = pairs
        self._index = np.concatenate([pair.index for pair in pairs], axis=1)
        self._owners = np.repeat(np.arange(len(pairs)), [len(pair.rows[0]) for pair in pairs])
        self._has_join = np.zeros(len(pairs), bool)
        self._segments: list[Ragged] = []
        self.words: list[list[str]] = [[]] * (2 * len(pairs))
        for side, filled in enumerate(self._index >= 0):
            cells = np.fromiter(
                chain.from_iterable([pair.rows[side] for pair in pairs]), object, len(filled)
            )
            self._has_join[self._owners[~filled][cells[~filled] == JOIN]] = True
            offsets = offsets_of(np.bincount(self._owners[filled], minlength=len(pairs)))
            self._segments.append(Ragged(cells[filled], offsets))
            segments = self._segments[side].values.tolist()
            self.words[side::2] = [segments[i:j] for i, j in pairwise(offsets.tolist())]

    def links(self, read: EncodedWords) -> tuple[Array, Array]:
        """Which pairs are usable, given how the scheme has `read` their words; and their links.

        A link is a row of three numbers: its pair, and its position in each of the two words.
        """
        plain, found = ~self._has_join, read.transcripts
        for side, own in enumerate(self._segments):
            plain &= (own.lengths == found.words.lengths[side::2]) & (own.lengths > 0)
            some = np.flatnonzero(plain)
            theirs = found.words.take(2 * some + side)
            differs = own.take(some).values != found.spellings[theirs.values]
            plain[some[theirs.owners()[differs]]] = False
        linked = (self._index >= 0).all(axis=0) & plain[self._owners]
        found_links = [np.vstack([self._owners, self._index])[:, linked].T]

        # The others have an expansion, or reading has dropped or cut some of their segments.
        usable = plain.copy()
        for k in np.flatnonzero(~plain).tolist():
            words = read[2 * k], read[2 * k + 1]
            columns = gold_columns(self._pairs[k], words) if all(words) else None
            usable[k] = columns is not None
            found_links += [
                np.array([(k, *link)]) for link in sorted(columns or ()) if min(link) >= 0
            ]
        links = np.concatenate(found_links, dtype=np.int64)
        return usable, links[np.argsort(links[:, 0], kind="stable")]


class GoldPairs:
    """Gold pairs, encoded for a scheme.

    A pair is left out, with a notice, if the scheme finds other segments in it than the gold has.
    """

    def __init__(
        self,
        call: Callable[..., Any],
        gold: GoldLike,
        scheme: SchemeLike | None,
        options: Mapping[str, Any],
        per_set: int = PAIRS_PER_SET,
    ) -> None:
        given = pairs_of(gold, per_set)

        def name(word: int) -> str:
            label = given[word // 2].label
            return f"gold pair {word // 2 + 1}" + (f" ({label})" if label else "")

        rows = _GoldRows(given)
        self.job = Job.of(
            Request.of(call, {"gold": WordColumn(rows.words, name)}, scheme, options),
            every_row=True,
        )
        self.scheme = self.job.scheme
        usable, links = rows.links(self.job.encoded[0])
        if unusable := [name(2 * k) for k in np.flatnonzero(~usable).tolist()]:
            problem = (
                f"{self.scheme.name} finds a missing word, or other segments than the gold, "
                f"in {some_of(unusable)}"
            )
            if len(unusable) == len(given):
                raise InputError(f"No pair can be used: {problem}.")
            notify(f"{len(unusable):,} pairs are left out: {problem}.")

        kept = np.flatnonzero(usable).tolist()
        self.pairs = [given[k] for k in kept]
        #: For each pair, the numbers in `job` of its two words.
        self.numbers = 2 * np.array(kept, np.int32)[:, None] + np.arange(2, dtype=np.int32)
        #: Pair p is word 2p with word 2p + 1.
        self.words: Ragged = self.job.words.take(self.numbers.ravel())
        #: Each link's pair and two positions, in the direction that the scheme aligns.
        self.links = np.column_stack([usable.cumsum()[links[:, 0]] - 1, links[:, 1:]])
        if self.scheme.backwards:
            lasts = self.words.lengths.reshape(-1, 2)[self.links[:, 0]] - 1
            self.links[:, 1:] = lasts - self.links[:, 1:]
        #: For each pair, its cognate set. A pair without a label is a set of its own.
        self.sets: Array = numbered([pair.label or k for k, pair in enumerate(self.pairs)])[1]

    def __len__(self) -> int:
        return len(self.pairs)

    @cached_property
    def digest(self) -> str:
        """A hash of the pairs and the scheme, by which a checkpoint recognises its run."""
        text = f"({[pair.rows for pair in self.pairs]}, {self.scheme.fingerprint})"
        return hashlib.sha256(text.encode()).hexdigest()

    @cached_property
    def cells(self) -> Ragged:
        """For each pair, row by row, whether the gold links each cell."""
        n, m = self.words.lengths.reshape(-1, 2).T
        pair, i, j = self.links.T
        cells = Ragged(np.zeros(int(n @ m), bool), offsets_of(n * m))
        cells.values[cells.offsets[pair] + i * m[pair] + j] = True
        return cells

    def aligned_by(self, scheme: Scheme) -> tuple[Array, Array]:
        """For each pair, whether `scheme` gets it right, and its distance.

        That scheme must give the words the same symbols as the one that encoded them.
        """
        job = self.job.with_scheme(scheme)
        a, b = self.numbers.T
        found = job.engine.paths(a, b)
        wrong = paths.linked_cells(found.columns, self.words) != self.cells.values
        return self.cells.sums(wrong) == 0, job.measure("distance").of(found.scores, a, b)

    def partners(self) -> Array:
        """For each segment, the positions that the gold links it with, as `GoldCells` takes them."""
        return partners_of(self.words, self.links)

    def folds(self, count: int | str, rng: np.random.Generator) -> Array:
        """For each pair its fold, from 0. "loo" makes each cognate set one."""
        sets = int(self.sets.max()) + 1
        if count != "loo" and (
            isinstance(count, bool) or not isinstance(count, int | np.integer) or count < 2
        ):
            raise InputError(
                f'`folds` must be at least 2, or "loo" for leave-one-out, or 0 for none; not {count!r}.'
            )
        if sets < (2 if count == "loo" else int(count)):
            raise InputError(
                f"`folds={count}` needs more cognate sets than the gold's {sets}. "
                "Pairs with one label are one set."
            )
        return self.sets if count == "loo" else (rng.permutation(sets) % int(count))[self.sets]

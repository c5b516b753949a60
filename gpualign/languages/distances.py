"""Distances between languages, from those between their words."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from typing import Any, Unpack

import numpy as np

from gpualign._util.frames import data_frame
from gpualign._util.memory import allocate
from gpualign._util.ragged import Array
from gpualign._util.textfiles import PathLike
from gpualign.errors import InputError, check_choice, check_count, notify, refuse_unused, some_of
from gpualign.formats.reading import read_wordlist
from gpualign.formats.results import distance_files
from gpualign.jobs.job import Job
from gpualign.jobs.options import ClusterOptions
from gpualign.jobs.request import Request
from gpualign.languages.comparison import LanguageComparison
from gpualign.languages.trees import Tree, build_tree
from gpualign.schemes import SchemeLike
from gpualign.words.wordlist import Wordlist

SYNONYMS = ("mean", "closest")
_STRIP = 64  # rows of the matrix that are worked out together, few enough to stay in the cache


@dataclass(frozen=True, eq=False)
class LanguageDistances:
    names: list[str]
    #: A symmetric matrix. NaN where two languages share too few concepts.
    values: Array
    #: How many concepts each two languages have in common.
    shared: Array
    #: The version and settings, for files that have room for them.
    made_with: str = field(default="", repr=False)
    # What a bootstrap resamples, and which of its languages these are.
    _source: tuple[LanguageComparison, Array] | None = field(default=None, repr=False)

    def __reduce__(self) -> tuple[Any, ...]:
        return LanguageDistances, (self.names, self.values, self.shared, self.made_with)

    def save(self, path: PathLike, *, plain_names: bool = False) -> None:
        """Write TSV, CSV, xlsx, Nexus (.nex), PHYLIP (.phy), LingPy's .dst or .npy, by the extension.

        `plain_names` writes only names that need no quotes, for R's ape and phangorn.
        """
        distance_files.write(path, self.names, self.values, self.made_with, plain_names=plain_names)

    def to_pandas(self) -> Any:
        return data_frame(self.values, index=self.names, columns=self.names)

    def drop_sparse(self) -> "LanguageDistances":
        """Drop the language with the most NaNs, and repeat until no distance is NaN."""
        missing = np.isnan(self.values)
        counts, kept = missing.sum(axis=1), np.ones(len(self.names), bool)
        sparseness = 1 / (2 + self.shared.diagonal())  # breaks ties
        while counts.any():
            worst = (counts + sparseness).argmax()
            kept[worst] = False
            counts = (counts - missing[worst]) * kept
        if kept.all():
            return self
        dropped = [name for name, keep in zip(self.names, kept, strict=True) if not keep]
        notify(
            f"{len(dropped):,} languages share too few concepts with others, "
            f"and are left out: {some_of(dropped, 20)}."
        )
        rows = np.flatnonzero(kept)
        return replace(
            self,
            names=[self.names[row] for row in rows],
            values=self.values[np.ix_(rows, rows)],
            shared=self.shared[np.ix_(rows, rows)],
            _source=self._source and (self._source[0], self._source[1][rows]),
        )

    def tree(self, method: str = "nj", *, bootstrap: int = 0, seed: int | None = None) -> Tree:
        """By neighbour joining ("nj") or "upgma". `bootstrap` resamples the concepts so many times."""
        if not bootstrap:
            refuse_unused("without `bootstrap`", seed=seed)
        distance_files.require_complete(self.names, self.values, "A tree")
        tree = build_tree(self.names, self.values, method)
        made_with = f"{self.made_with}; {method}"
        if check_count("bootstrap", bootstrap, least=0):
            seed = check_count("seed", 0 if seed is None else seed, least=0)
            tree = tree.with_support(self._resampled(bootstrap, seed), method, seed)
            made_with += f", {bootstrap} bootstrap samples, seed {seed}"
        return replace(tree, made_with=made_with)

    def plot(self, path: PathLike) -> None:
        """Draw a clustered heat map, as PNG, SVG or PDF."""
        from gpualign.languages.heat_map import save_heat_map

        save_heat_map(path, self.names, self.values, self.made_with)

    def _resampled(self, times: int, seed: int) -> Iterator[Array]:
        """The distances for each bootstrap sample of the concepts.

        The chance correction is not resampled. Two languages that share none of a sample's
        concepts keep their original distance.
        """
        from scipy.spatial.distance import squareform

        if self._source is None:
            raise InputError(
                "These distances no longer have their word list. Compute them again to bootstrap."
            )
        comparison, rows = self._source
        by_concept, has = comparison.by_concept(), comparison.has[rows].astype(np.float32)

        def means(weights: Array) -> Array:
            sums = squareform(weights @ by_concept)[np.ix_(rows, rows)]
            with np.errstate(invalid="ignore"):
                found: Array = sums / ((has * weights) @ has.T)
            return found

        count = has.shape[1]
        whole = means(np.ones(count, np.float32))
        rng = np.random.default_rng(seed)
        for _ in range(times):
            drawn = np.bincount(rng.integers(count, size=count), minlength=count)
            with np.errstate(invalid="ignore", divide="ignore"):
                ratios = means(drawn.astype(np.float32)) / whole
            yield self.values * np.nan_to_num(ratios, nan=1, posinf=1)


def language_distances(
    wordlist: Wordlist | PathLike | Any,
    *,
    scheme: SchemeLike | None = None,
    synonyms: str = "mean",
    min_shared: int = 1,
    loans: bool = True,
    chance_corrected: bool = False,
    **options: Unpack[ClusterOptions],
) -> LanguageDistances:
    """For each two languages, the mean distance of their words over the concepts that both have.

    Of `synonyms`, the "mean" of all pairs counts, or the "closest" pair, which draws a language with
    many synonyms towards all others. `loans=False` leaves loans out.
    `chance_corrected` divides by the mean distance between words for different concepts.
    """
    mean = check_choice("synonyms", synonyms, SYNONYMS) == "mean"
    least = max(check_count("min_shared", min_shared, least=0), 1 + chance_corrected)
    words = wordlist if isinstance(wordlist, Wordlist) else read_wordlist(wordlist)
    if not loans and not words.loans.any():
        notify(
            f"{words.source} marks no word as a loan, so leaving out loans changes nothing. "
            "Mark them in a column LOAN."
        )
    request = Request.of(language_distances, {"wordlist": words}, scheme, options)
    count = len(words.languages)
    values, shared = (
        allocate((count, count), kind, "Select fewer languages.") for kind in (np.float64, np.int32)
    )

    job = Job.of(request, every_row=True)
    comparison = LanguageComparison(
        job, words, mean=mean, loans=loans, chance_corrected=chance_corrected
    )
    has = comparison.has.astype(np.float32)
    for run, sums in comparison.sums():
        for first in range(0, len(run), _STRIP):
            start, stop = run.start + first, min(run.start + first + _STRIP, run.stop)
            common, distances = shared[start:stop, start:], values[start:stop, start:]
            counts, strip = has[start:stop] @ has[start:].T, sums[first : first + _STRIP, start:]
            common[:] = counts
            with np.errstate(invalid="ignore", divide="ignore"):
                if chance_corrected:
                    np.divide(strip[..., 0] * (common - 1), strip[..., 1], out=distances)
                    distances[np.isinf(distances)] = np.nan
                else:
                    np.divide(strip[..., 0], counts, out=distances)
            distances[counts < least] = np.nan
            square = np.triu(distances[:, : stop - start], 1)
            distances[:, : stop - start] = square + square.T
            for matrix in (values, shared):
                matrix[stop:, start:stop] = matrix[start:stop, stop:].T
    np.fill_diagonal(values, np.where(shared.diagonal(), 0, np.nan))

    settings = (
        f"synonyms {synonyms}"
        + ", no loans" * (not loans)
        + ", corrected for chance" * chance_corrected
    )
    made_with = f"{job.scheme.made_with}; {settings}"
    return LanguageDistances(
        list(words.languages), values, shared, made_with, (comparison, np.arange(count))
    )

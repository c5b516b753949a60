"""Scores a whole population against gold pairs."""

from contextlib import AbstractContextManager
from functools import partial
from typing import Any, Unpack

import numpy as np
from numpy.typing import ArrayLike

from gpualign._util.ragged import Array, Ragged, cell_positions
from gpualign.engine import GoldCells
from gpualign.errors import InputError
from gpualign.jobs.options import ClusterOptions
from gpualign.schemes import SchemeLike
from gpualign.tuning.gold import GoldLike, GoldPairs


def compared_symbols(words: Ragged, count: int) -> Array:
    """Which two symbols are compared in any pair, where pair p is word 2p with word 2p + 1."""
    _, i, j = cell_positions(words)
    occurs = np.zeros((count, count), bool)
    occurs[words.values[i], words.values[j]] = True
    return occurs | occurs.T


class Scorer:
    """Counts the gold pairs that members get right. `members` is about how many there will be."""

    def __init__(self, gold: GoldPairs, fold_of: Array | None, members: int) -> None:
        job = gold.job
        self.scheme, self.names = gold.scheme, list(gold.scheme.parameters)
        formulas, self._coefficients = self.scheme.formulas(
            job.alphabet, compared_symbols(gold.words, len(job.alphabet))
        )
        self.gold_cells = GoldCells(
            formulas,
            gold.words,
            gold.partners(),
            np.zeros(len(gold), int) if fold_of is None else fold_of,
        )
        self.gold, self._members = gold, members

    def gold_loaded(self) -> AbstractContextManager[None]:
        """Score members inside this context, so that a cluster keeps the gold between generations."""
        return self.gold.job.engine.gold_loaded(self.gold_cells, self._members)

    def counts(
        self, population: Array, held_out_fold: Array | None = None, *, by_pair: bool = False
    ) -> Array:
        """For each member, the pairs that it gets right, and how many of them are in its
        `held_out_fold`, which is -1 for none. With `by_pair`, a 1 for each pair that it gets right."""
        coefficients = self._coefficients(dict(zip(self.names, population.T, strict=True)))
        held = np.full(len(population), -1) if held_out_fold is None else held_out_fold
        return self.gold.job.engine.population(self.gold_cells, coefficients, held, by_pair=by_pair)


class Fitness:
    """`fitness` with the gold read and encoded once, for an optimiser that calls it many times."""

    def __init__(
        self, gold: GoldLike, *, scheme: SchemeLike | None = None, **options: Unpack[ClusterOptions]
    ) -> None:
        self._scorer = Scorer(
            GoldPairs(Fitness.__init__, gold, scheme, options), None, members=10_000
        )
        self.scheme = self._scorer.scheme
        # A cluster and a progress callback belong to this process.
        self._options: dict[str, Any] = {
            k: v for k, v in options.items() if k not in ("client", "progress")
        }

    def __reduce__(self) -> tuple[Any, ...]:
        """A copy encodes the gold again, and opens a device of its own."""
        return partial(Fitness, scheme=self.scheme, **self._options), (self._scorer.gold.pairs,)

    def __len__(self) -> int:
        """How many pairs there are to get right."""
        return len(self._scorer.gold_cells)

    def __call__(self, population: ArrayLike) -> Array:
        return _scored(self._scorer, _as_population(population, self._scorer.names))


def fitness(
    population: ArrayLike,
    gold: GoldLike,
    *,
    scheme: SchemeLike | None = None,
    **options: Unpack[ClusterOptions],
) -> Array:
    """For each row of parameters, in the order of `scheme.parameters`, the gold pairs whose links it
    reproduces exactly."""
    pairs = GoldPairs(fitness, gold, scheme, options)
    members = _as_population(population, list(pairs.scheme.parameters))
    return _scored(Scorer(pairs, None, len(members)), members)


def _scored(scorer: Scorer, members: Array) -> Array:
    with scorer.gold_loaded():
        return (
            scorer.counts(members)[:, 0].astype(np.int64) if len(members) else np.zeros(0, np.int64)
        )


def _as_population(population: Any, names: list[str]) -> Array:
    if hasattr(population, "columns") and set(population.columns) == set(names):
        population = population[names]
    try:
        members = np.array(population, np.float64, ndmin=2)
    except (TypeError, ValueError):
        members = np.full((1, 1), np.nan)
    if members.shape[1:] != (len(names),) or not np.isfinite(members).all():
        raise InputError(
            f"A population is an array of finite numbers with a column for each of: {', '.join(names)}."
        )
    return members

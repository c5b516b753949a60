"""Scores a whole population against gold pairs."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from functools import partial
from typing import Any

import numpy as np

from gpualign.engine.backend import Advance, Backend
from gpualign.engine.parts import sent, workers
from gpualign.engine.population import Trial
from gpualign.errors import InputError
from gpualign.ragged import Array, Ragged, cell_positions
from gpualign.schemes import SchemeLike
from gpualign.tuning.gold import GoldLike, GoldPairs


def meeting_symbols(words: Ragged, count: int) -> Array:
    """Which two symbols meet in any pair, where pair p is word 2p with word 2p + 1."""
    _, i, j = cell_positions(words)
    occurs = np.zeros((count, count), bool)
    occurs[words.values[i], words.values[j]] = True
    return occurs | occurs.T


class Judge:
    """`members` is about how many will be scored in all, for the choice of a back end."""

    def __init__(self, gold: GoldPairs, folds: Array | None, members: int) -> None:
        job = gold.job
        self.scheme, self.names = gold.scheme, list(gold.scheme.parameters)
        family, self._coefficients = self.scheme.family(
            job.alphabet, meeting_symbols(gold.words, len(job.alphabet))
        )
        self.trial = Trial(
            family,
            gold.words,
            gold.partners(),
            np.zeros(len(gold), int) if folds is None else folds,
        )
        self._engine = job.engine(2 * members * len(gold))
        self._on_cluster: Any = None
        self.gold = gold

    @contextmanager
    def connected(self) -> Iterator[None]:
        """While this lasts, a cluster keeps the gold, and is sent only members."""
        with ExitStack() as stack:
            if self._engine.where.client:
                self._on_cluster = stack.enter_context(
                    sent(self._engine, partial(_count, self.trial))
                )
                stack.callback(setattr, self, "_on_cluster", None)
            yield

    def counts(
        self, population: Array, held_out: Array | None = None, *, by_pair: bool = False
    ) -> Array:
        """As `Backend.count_right` gives them."""
        coefficients = self._coefficients(dict(zip(self.names, population.T, strict=True)))
        self.trial.check_range(coefficients)
        held = np.full(len(population), -1) if held_out is None else held_out
        if not self._on_cluster:
            return self._engine.run(
                lambda backend: backend.count_right(self.trial, coefficients, held, by_pair)
            )
        shares = np.array_split(
            np.arange(len(held)), min(len(held), workers(self._engine.where.client))
        )
        found = self._on_cluster(
            [(k, coefficients[rows], held[rows], by_pair) for k, rows in enumerate(shares)]
        )
        return np.concatenate([counts for _, counts in sorted(found, key=lambda item: item[0][0])])


def _count(trial: Trial, backend: Backend, part: Any, advance: Advance) -> Array:
    return backend.count_right(trial, *part[1:])


class Fitness:
    """`fitness` with the gold read and encoded once, for an optimiser that calls it many times."""

    def __init__(self, gold: GoldLike, *, scheme: SchemeLike | None = None, **options: Any) -> None:
        self._judge = Judge(GoldPairs(fitness, gold, scheme, options), None, members=10_000)
        self.scheme = self._judge.scheme
        # A cluster and a progress callback belong to this process.
        self._options = {k: v for k, v in options.items() if k not in ("client", "progress")}

    def __reduce__(self) -> tuple[Any, ...]:
        """A copy encodes the gold again, and opens a device of its own."""
        return partial(Fitness, scheme=self.scheme, **self._options), (self._judge.gold.pairs,)

    def __len__(self) -> int:
        """How many pairs there are to get right."""
        return len(self._judge.trial)

    def __call__(self, population: Any) -> Array:
        return _scored(self._judge, _as_population(population, self._judge.names))


def fitness(
    population: Any, gold: GoldLike, *, scheme: SchemeLike | None = None, **options: Any
) -> Array:
    """For each row of parameters, in the order of `scheme.parameters`, the gold pairs whose links it
    reproduces exactly."""
    pairs = GoldPairs(fitness, gold, scheme, options)
    members = _as_population(population, list(pairs.scheme.parameters))
    return _scored(Judge(pairs, None, len(members)), members)


def _scored(judge: Judge, members: Array) -> Array:
    with judge.connected():
        return (
            judge.counts(members)[:, 0].astype(np.int64) if len(members) else np.zeros(0, np.int64)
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

"""The front of tuning: from gold alignments to a scheme and a report."""

from collections.abc import Callable, Iterable, Mapping
from copy import copy
from dataclasses import dataclass, field
from functools import cached_property, partial
from pathlib import Path
from typing import Any

import numpy as np

from gpualign._util.outputs import check_writable
from gpualign._util.ragged import Array
from gpualign._util.textfiles import PathLike
from gpualign.errors import InputError, check_choice, check_count
from gpualign.formats.checkpoints import Checkpoint
from gpualign.schemes import TUNED_ORIGIN, Scheme, SchemeLike, load_scheme
from gpualign.tuning import training
from gpualign.tuning.breeding import BREEDERS
from gpualign.tuning.fitness import Scorer
from gpualign.tuning.genetic import Evolution, Schedule
from gpualign.tuning.gold import GoldLike, GoldPairs
from gpualign.tuning.report import Accuracy, ParameterTable, Report, wilcoxon
from gpualign.tuning.space import Space

METHODS = (*BREEDERS, "tables")
_RANDOM_MEMBERS = 256


@dataclass(frozen=True, eq=False, repr=False)
class Tuning:
    """What `optimize` returns."""

    #: Tuned on all the pairs.
    scheme: Scheme
    #: How many pairs it gets right.
    fitness: int
    #: By generation and replicate, the most pairs right. For tables, by stage of training.
    history: Array
    #: The parameters of the members that the last generation kept, in all replicates.
    kept: Array
    seed: int
    _report: Callable[[], Report] = field(repr=False)

    def __repr__(self) -> str:
        return f"<{self.scheme.name} tuned to get {self.fitness:,} pairs right>"

    @cached_property
    def report(self) -> Report:
        return self._report()

    def __reduce__(self) -> tuple[Any, ...]:
        """With the report worked out, since that needs the gold and a device."""
        results = self.scheme, self.fitness, self.history, self.kept, self.seed
        return Tuning, (*results, partial(copy, self.report))

    def save(self, path: PathLike) -> None:
        """Write the scheme file."""
        self.scheme.save(
            path, origin=f"{TUNED_ORIGIN}, seed {self.seed}; {self.fitness:,} gold pairs right"
        )

    def plot(self, path: PathLike) -> None:
        """Draw the convergence, and each parameter's distribution, as PNG, SVG or PDF."""
        from gpualign.tuning.chart import save_tuning

        made_with = f"{self.scheme.made_with}; seed {self.seed}"
        save_tuning(path, self.history, self.kept, self.report, made_with)


def optimize(
    gold: GoldLike,
    *,
    scheme: SchemeLike | None = None,
    method: str | None = None,
    population: int = 200,
    generations: int = 50,
    replicates: int = 5,
    seed: int = 0,
    bounds: Mapping[str, tuple[float, float]] | None = None,
    frozen: Iterable[str] = (),
    folds: int | str = 0,
    checkpoint: PathLike | None = None,
    **options: Any,
) -> Tuning:
    """Find the parameters that reproduce the most gold alignments.

    `method` is "genetic", or "paper" for alineR's own algorithm, or "tables" to learn whole score
    tables, which is the default for the learned scheme. `folds` validates with so many folds, or
    "loo" for leave-one-out. A run with a `checkpoint` file goes on from where it stopped.
    """
    progress = options.pop("progress", None)
    seed = check_count("seed", seed, least=0)
    if checkpoint:
        check_writable(checkpoint)
    scheme = load_scheme("sca" if scheme is None else scheme)
    usual = "genetic" if scheme.parameters else "tables"
    method = check_choice("method", method or usual, METHODS)
    if method == "tables":
        options.pop("client", None)  # training is one chain of small steps
        start = training.starting_point(scheme)
        pairs = GoldPairs(optimize, gold, start, options, training.PAIRS_A_SET)
    else:
        pairs = GoldPairs(optimize, gold, scheme, options)
    fold_of = pairs.folds(folds, np.random.default_rng(seed)) if folds else None
    saved = Checkpoint(Path(checkpoint), "tuning") if checkpoint else None

    if method == "tables":
        if bounds or frozen:
            raise InputError("bounds and frozen are for the genetic algorithm, not for tables.")
        trained = training.train_with_folds(pairs, fold_of, seed, saved, progress)
        return Tuning(
            scheme=trained.scheme,
            fitness=int(trained.right.sum()),
            history=trained.history,
            kept=np.empty((0, 0)),
            seed=seed,
            _report=partial(
                _report, pairs, trained.scheme, fold_of, seed, trained.right, trained.held_out
            ),
        )

    space = Space.of(pairs.scheme, bounds, frozen)
    schedule = Schedule(
        method=method,
        population=check_count("population", population, least=4),
        generations=check_count("generations", generations),
        replicates=check_count("replicates", replicates),
        seed=seed,
        folds=_fold_count(fold_of),
    )
    scorer = Scorer(pairs, fold_of, population * generations * replicates * (1 + schedule.folds))
    evolution = Evolution(scorer, space, schedule)
    with scorer.connected():
        state = evolution.run(saved, progress)
        winners = evolution.winners(state)
    right = scorer.counts(winners, by_pair=True)
    tuned = space.scheme_for(winners[0], pairs.scheme)
    kept = state.kept[:replicates].reshape(-1, len(space.names))

    def report() -> Report:
        held_out = None if fold_of is None else right[1 + fold_of, np.arange(len(pairs))]
        members = space.random(np.random.default_rng(seed), _RANDOM_MEMBERS)
        random = scorer.counts(members, by_pair=True).mean(axis=0)
        table = ParameterTable.of(space, kept, np.array(list(tuned.parameters.values())), scorer)
        return _report(pairs, tuned, fold_of, seed, right[0], held_out, random, table)

    return Tuning(tuned, int(right[0].sum()), state.history, kept, seed, report)


def _fold_count(fold_of: Array | None) -> int:
    return 0 if fold_of is None else int(fold_of.max()) + 1


def _report(
    pairs: GoldPairs,
    tuned: Scheme,
    fold_of: Array | None,
    seed: int,
    right: Array,
    held_out: Array | None,
    random: Array | None = None,
    table: ParameterTable | None = None,
) -> Report:
    def accuracy(values: Array) -> Accuracy:
        return Accuracy.of(values, pairs.sets, seed)

    default, before = pairs.aligned_by(pairs.scheme)
    _, after = pairs.aligned_by(tuned)
    return Report(
        pairs=len(pairs),
        sets=int(pairs.sets.max()) + 1,
        folds=_fold_count(fold_of),
        default=accuracy(default),
        random=None if random is None else accuracy(random),
        tuned=accuracy(right),
        held_out=None if held_out is None else accuracy(held_out),
        gain=None if held_out is None else accuracy(held_out.astype(int) - default),
        distances=(float(np.nanmedian(before)), float(np.nanmedian(after))),
        wilcoxon=wilcoxon(after, before),
        parameters=table,
    )

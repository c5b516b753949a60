"""The genetic algorithm. Every population of every fold is scored in one call a generation."""

import hashlib
import time
from dataclasses import dataclass

import numpy as np

from gpualign._util.ragged import Array
from gpualign.engine import Progress
from gpualign.formats.checkpoints import Checkpoint
from gpualign.tuning.breeding import BREEDERS
from gpualign.tuning.fitness import Scorer
from gpualign.tuning.space import SearchSpace

_SAVE_SECONDS = 2
#: A member's loss is its errors times (1 + this * its distance from the scheme's own parameters).
#: That distance is from 0 to 1, so a member near the start can beat a distant one with fewer errors.
_REGULARISATION = 1.0


@dataclass(frozen=True)
class Schedule:
    method: str
    population: int
    generations: int
    replicates: int
    seed: int
    #: There is one run on all pairs, and then one run without each fold.
    folds: int


@dataclass(frozen=True, eq=False)
class EvolutionState:
    """Where evolution stands after a generation. Each run has `replicates` populations."""

    #: For each population, the parameters of its best quarter, best first.
    kept: Array
    #: For each kept member, the training pairs that it gets right.
    fitness: Array
    #: By generation and replicate of the first run: the most pairs right.
    history: Array


class Evolution:
    def __init__(self, scorer: Scorer, space: SearchSpace, schedule: Schedule) -> None:
        self._scorer, self._space, self._schedule = scorer, space, schedule
        self._held_out = np.repeat(np.arange(-1, schedule.folds), schedule.replicates)

    def run(self, checkpoint: Checkpoint | None, progress: Progress | None) -> EvolutionState:
        saved = checkpoint and checkpoint.load(self._identity())
        state = (
            EvolutionState(**{name: np.array(values) for name, values in saved.items()})
            if saved
            else None
        )
        saved_at = time.monotonic()
        try:
            while state is None or len(state.history) < self._schedule.generations:
                state = self._next(state)
                if progress:
                    progress(len(state.history), self._schedule.generations)
                if time.monotonic() - saved_at > _SAVE_SECONDS:
                    self._save(checkpoint, state)
                    saved_at = time.monotonic()
        finally:
            self._save(checkpoint, state)
        return state

    def winners(self, state: EvolutionState) -> Array:
        """For each run, its member with the lowest loss. The medians of its kept members compete too."""
        runs = 1 + self._schedule.folds
        kept, fitness = (
            state.kept.reshape(runs, -1, state.kept.shape[2]),
            state.fitness.reshape(runs, -1),
        )
        medians, held_out = (
            self._space.clipped(np.median(kept, axis=1, keepdims=True)),
            np.arange(-1, runs - 1),
        )
        members = np.concatenate([medians, kept], axis=1)
        fitness = np.concatenate([self._scored(medians, held_out), fitness], axis=1)
        winners: Array = members[
            np.arange(runs), self._losses(members, fitness, held_out).argmin(axis=1)
        ]
        return winners

    def _losses(self, members: Array, fitness: Array, held_out: Array) -> Array:
        """What members are ranked by. The paper's algorithm counts errors alone."""
        sizes = np.append(np.bincount(self._scorer.gold_cells.fold_of), 0)
        errors: Array = (sizes.sum() - sizes[held_out])[:, None] - fitness
        if self._schedule.method == "paper":
            return errors
        return errors * (1 + _REGULARISATION * self._space.distance_from_start(members))

    def _next(self, state: EvolutionState | None) -> EvolutionState:
        schedule, space = self._schedule, self._space
        generation = 0 if state is None else len(state.history)
        # Each generation has its own seed, so that a checkpoint needs no random state.
        rng = np.random.default_rng([schedule.seed, generation])
        if state is None:
            members = space.random(rng, len(self._held_out), schedule.population)
            if schedule.method != "paper":
                members[:, 0] = space.start.clip(space.low, space.high)
            fitness = self._scored(members, self._held_out)
        else:
            new = BREEDERS[schedule.method](
                rng, space, state.kept, schedule.population - state.kept.shape[1]
            )
            members = np.concatenate([new, state.kept], axis=1)  # new members first, to win ties
            fitness = np.concatenate([self._scored(new, self._held_out), state.fitness], axis=1)

        best = np.argsort(self._losses(members, fitness, self._held_out), axis=1, kind="stable")[
            :, : schedule.population // 4
        ]
        kept, fitness = (
            np.take_along_axis(members, best[..., None], 1),
            np.take_along_axis(fitness, best, 1),
        )
        entry = fitness[None, : schedule.replicates].max(axis=2)
        return EvolutionState(
            kept, fitness, entry if state is None else np.concatenate([state.history, entry])
        )

    def _scored(self, members: Array, held_out: Array) -> Array:
        """The pairs that each member gets right, apart from its population's held-out fold."""
        counts = self._scorer.counts(
            members.reshape(-1, members.shape[2]), np.repeat(held_out, members.shape[1])
        )
        fitness: Array = (counts[:, 0] - counts[:, 1]).reshape(members.shape[:2])
        return fitness

    def _save(self, checkpoint: Checkpoint | None, state: EvolutionState | None) -> None:
        if checkpoint and state:
            checkpoint.save(
                self._identity(), {name: values.tolist() for name, values in vars(state).items()}
            )

    def _identity(self) -> str:
        """A hash of the run for its checkpoint. It omits `generations`, so a run can be extended."""
        schedule, space, gold_cells = self._schedule, self._space, self._scorer.gold_cells
        settings = (
            schedule.method,
            schedule.population,
            schedule.replicates,
            schedule.seed,
            schedule.folds,
        )
        facts = (
            self._scorer.scheme.name,
            self._scorer.gold.digest,
            settings,
            gold_cells.fold_of.tolist(),
        )
        return hashlib.sha256(
            repr((facts, space.start.tolist(), space.low.tolist(), space.high.tolist())).encode()
        ).hexdigest()

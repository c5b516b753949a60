"""Learns whole score tables from gold pairs, as corrections to a sound-class scheme's.

It is a structured perceptron with a margin: align a batch with scores that favour errors, and move
each table entry towards the gold's columns and away from the found ones. Three things keep it from
overfitting single words. Noise on the scores makes near misses count as errors. Entries shrink
towards their starting values. And each cognate set has corrections of its own, which absorb what
is peculiar to that set and are then discarded.
"""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from gpualign._util.ragged import Array, Ragged, cell_positions
from gpualign.engine import FORBIDDEN, Progress, best_paths, paths
from gpualign.errors import InputError
from gpualign.formats.checkpoints import Checkpoint
from gpualign.phonetics.sounds import Kind
from gpualign.schemes import Scheme
from gpualign.schemes.base import of_kind
from gpualign.schemes.learned import KINDS, Learned, values_of
from gpualign.schemes.sound_classes import Sca
from gpualign.tuning.gold import GoldPairs

PAIRS_PER_SET = 40
TABLES = {
    "match": (
        "sca",
        "sonority",
        "manner+edge",
        "manner+before",
        "manner+after",
        "type+next",
        "type+shape",
        "type+position",
    ),
    "gap": ("manner+before+after", "sca", "shape"),
    "open": ("context", "type"),
}
_BATCH, _EPOCHS, _STAGES = 256, 8, 10
_RATE, _SET_RATE, _WEIGHT_DECAY = 0.7, 0.02, 5.0
_MARGIN, _NOISE, _GOLD_BONUS = 1.0, 2.0, 300  # in points
_SMALLEST = 0.1  # smaller corrections are dropped


@dataclass(frozen=True, eq=False)
class Trained:
    scheme: Scheme
    #: By stage, the pairs that it got right.
    history: Array
    #: For each pair, whether it is right; and whether it is when its fold is held out.
    right: Array
    held_out: Array | None


def starting_point(start: Scheme) -> Scheme:
    """Convert a sound-class scheme to a learned one, with an empty table for each that it lacks."""
    if not isinstance(start, Sca | Learned):
        raise InputError(
            f"Tables are learned on top of sca, dolgo, asjp or learned, not {start.name}."
        )
    tables = start["tables"] if isinstance(start, Learned) else {}
    for kind, names in TABLES.items():
        tables[kind] = {name: {} for name in names} | tables.get(kind, {})
    return Learned(**{**start.parameters, **start.options, "tables": tables})


def train_with_folds(
    gold: GoldPairs,
    folds: Array | None,
    seed: int,
    checkpoint: Checkpoint | None,
    progress: Progress | None,
) -> Trained:
    """Once on all pairs and once without each fold. A checkpoint keeps the runs that are finished."""
    identity = (
        f"{gold.digest} tables, seed {seed}, folds {None if folds is None else folds.max() + 1}"
    )
    runs = ((checkpoint and checkpoint.load(identity)) or {}).get("runs", [])
    count, learner = 1 if folds is None else int(folds.max()) + 2, Perceptron(gold)
    for run in range(len(runs), count):
        chosen = np.arange(len(gold)) if folds is None else np.flatnonzero(folds != run - 1)
        history = []
        for stage, scheme in enumerate(
            learner.stages(chosen, np.random.default_rng([seed, run])), 1
        ):
            history += [int(gold.aligned_by(scheme)[0].sum())] if run == 0 else []
            if progress:
                progress(run * _STAGES + stage, count * _STAGES)
        runs.append({"tables": scheme["tables"], "history": history})
        if checkpoint:
            checkpoint.save(identity, {"runs": runs})

    schemes = [gold.scheme.at_same_resolution({"tables": run["tables"]}) for run in runs]
    right = np.array([gold.aligned_by(scheme)[0] for scheme in schemes])
    held_out = None if folds is None else right[1 + folds, np.arange(len(gold))]
    return Trained(schemes[0], np.array(runs[0]["history"])[:, None], right[0], held_out)


class Perceptron:
    """The perceptron. Its weights are one vector that holds the corrections of all tables.

    A match of two symbols, or a gap against one, uses one entry of that vector from each table.
    """

    def __init__(self, gold: GoldPairs) -> None:
        self._gold, self._tables = gold, gold.job.tables
        self._keys: list[tuple[str, str, str]] = []
        self._entries: dict[str, list[Array]] = {kind: [] for kind in KINDS}
        for kind, table in ((k, t) for k in KINDS for t in TABLES[k]):
            names, index = values_of(table, gold.job.alphabet)
            if kind == "match":
                rows, columns = np.triu_indices(len(names))
                numbers = np.zeros((len(names),) * 2, np.int32)
                numbers[rows, columns] = numbers[columns, rows] = np.arange(len(rows))
                names, index = (
                    [f"{names[i]} {names[j]}" for i, j in zip(rows, columns, strict=True)],
                    numbers[index][:, index],
                )
            self._entries[kind].append(len(self._keys) + index)
            self._keys += [(kind, table, name) for name in names]
        marks = of_kind(gold.job.alphabet, Kind.MARK) & (not gold.scheme["marks_in_tables"])
        #: The entries that stay 0, because they belong to morpheme marks.
        self._fixed = np.unique(
            np.concatenate([e[marks].ravel() for kind in KINDS for e in self._entries[kind]])
        )

    def stages(self, pairs: Array, rng: np.random.Generator) -> Iterator[Scheme]:
        """The scheme so far, after each stage of training on these pairs."""
        size, batch = len(self._keys), min(_BATCH, len(pairs))
        steps = int(np.clip(_EPOCHS * len(pairs) // (batch * _STAGES), 5, 200))
        corrections, total, squares = np.zeros(size), np.zeros(size), np.full(size, 4.0)
        own = np.zeros((int(self._gold.sets.max()) + 1, size), np.float32)
        for stage in range(_STAGES):
            for _ in range(steps):
                change = self._step(rng.choice(pairs, batch), corrections, own, rng)
                squares += change**2
                rate = _RATE / np.sqrt(squares)
                corrections = (corrections + rate * change) / (
                    1 + rate * _WEIGHT_DECAY * batch / len(pairs)
                )
                total += corrections * (stage + 1)  # a mean in which later steps count for more
            yield self._scheme(total / (steps * (stage + 1) * (stage + 2) / 2))

    def _step(
        self, pairs: Array, corrections: Array, own: Array, rng: np.random.Generator
    ) -> Array:
        """The gradient for one batch: each entry's uses in the gold, minus its uses in the alignments
        that are found. It also updates `own`, each cognate set's own corrections."""
        gold, tables, points = self._gold, self._tables, self._gold.scheme.resolution
        words = gold.words.take(np.column_stack([2 * pairs, 2 * pairs + 1]).ravel())
        _, i, j = cell_positions(words)
        symbols, a, b = words.values, words.values[i], words.values[j]
        entries = {
            "match": np.column_stack([table[a, b] for table in self._entries["match"]]),
            **{
                kind: np.column_stack([table[symbols] for table in self._entries[kind]])
                for kind in KINDS[1:]
            },
        }
        by_position = gold.sets[pairs][words.owners() // 2]
        sets = {"match": by_position[i], "gap": by_position, "open": by_position}
        added = {
            kind: points * (corrections[at] + own[sets[kind][:, None], at]).sum(axis=1)
            for kind, at in entries.items()
        }

        base, is_gold = tables.match[a, b], gold.cells.take(pairs).values
        match = base + added["match"]
        noisy = match + points * (
            _MARGIN * np.where(is_gold, -1, 1) + _NOISE * (rng.gumbel(size=len(a)) - np.euler_gamma)
        )
        # The gold leaves the order of neighbouring gaps open, so the engine finds the best one.
        forced = np.where(is_gold, match, 0) + points * _GOLD_BONUS * np.where(is_gold, 1, -1)
        gaps = (
            np.column_stack([tables.open[symbols] + added["open"], tables.extend[symbols]])
            + added["gap"][:, None]
        )
        twice = Ragged.join([words.with_values(np.rint(gaps))] * 2)
        matches = (
            np.rint(np.where(base <= FORBIDDEN, FORBIDDEN, [forced, noisy]))
            .astype(np.int64)
            .ravel()
        )
        columns = best_paths(
            tables.mode, twice, np.tile(tables.boundary[symbols], 2), matches, gold.job.where
        ).columns

        gapped, opened = paths.gapped_positions(columns, twice, tables.mode)
        used = {"match": paths.linked_cells(columns, twice), "gap": gapped, "open": opened}
        change = np.zeros(len(corrections))
        for kind, at in entries.items():
            more = np.subtract(*used[kind].reshape(2, -1), dtype=np.int8)
            differs = np.flatnonzero(more)
            np.add.at(change, at[differs], more[differs, None])
            np.add.at(
                own, (sets[kind][differs, None], at[differs]), _SET_RATE * more[differs, None]
            )
        change[self._fixed], own[:, self._fixed] = 0, 0
        return change

    def _scheme(self, corrections: Array) -> Scheme:
        scheme = self._gold.scheme
        tables = scheme["tables"]
        for number in np.flatnonzero(abs(corrections) >= _SMALLEST):
            kind, table, key = self._keys[number]
            scores = tables.setdefault(kind, {}).setdefault(table, {})
            scores[key] = (
                int(scheme.units(scores.get(key, 0) + corrections[number])) / scheme.resolution
            )
        return scheme.at_same_resolution({"tables": tables})

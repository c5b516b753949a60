"""Launches kernels/population.h."""

import numpy as np

from gpualign.engine.backend import batches
from gpualign.engine.device import Argument, Device, Wait
from gpualign.engine.device_data import Pacer, Workspaces
from gpualign.engine.planner import Plan
from gpualign.engine.population import Trial
from gpualign.engine.sources import Program
from gpualign.ragged import Array


class TrialLauncher:
    """The gold stays on the device. A launch sends only coefficients, and gets back only counts."""

    def __init__(self, device: Device, plan: Plan, trial: Trial) -> None:
        self._trial, self._device, self._plan = trial, device, plan
        self._workspaces = Workspaces(device)
        family, words = trial.family, trial.words
        self._basis = device.upload_ints(np.column_stack([family.basis, family.never_zero]))
        n, m = words.lengths[::2], words.lengths[1::2]
        pairs = [trial.cells.starts, words.starts[::2], n, m, trial.if_empty, trial.folds]
        self._gold = {
            "pairs": device.upload_ints(np.column_stack(pairs)),
            "cells": device.upload(trial.cells.values),
            "borders": device.upload(trial.borders),
            "longest": words.longest,
        }
        self._program = Program.of(
            "population",
            **trial.variant._asdict(),
            width=plan.members_a_thread,
            narrow=False,
            gold=True,
            divisor=family.divisor,
        )
        self.most_members = max(1, plan.scratch_bytes // (4 * len(family.basis)))

    def launch(
        self, pacer: Pacer, coefficients: Array, held_out: Array, by_pair: bool, out: Array
    ) -> Wait:
        """Start counting for these members. `out` is as `Backend.count_right` returns it."""
        trial, device, plan = self._trial, self._device, self._plan
        members, (formulas, size) = len(coefficients), trial.family.basis.shape
        blocks = -(-members // plan.members_a_thread)
        lanes, threads = blocks * plan.members_a_thread, plan.population_threads(blocks)
        groups = -(-blocks // threads)
        by_member = np.zeros((size + 1, lanes), np.int32)
        by_member[:-1, :members], by_member[-1, :members] = coefficients.T, held_out

        both: dict[str, Argument] = {"formulas": formulas, "blocks": blocks}
        both["values"] = self._workspaces.get("values", 4 * formulas * lanes)
        shares = plan.shares(groups, formulas)
        device.launch(
            self._program,
            "build_values",
            groups * shares,
            threads,
            **both,
            basis=self._basis,
            size=size,
            coefficients=device.upload(by_member[:-1]),
            shares=shares,
        )

        # A share is a run of pairs, with about as many cells as each other share.
        before = trial.cells.offsets
        least_shares = -(-int(before[-1]) * lanes // plan.population_cells)
        shares = max(plan.shares(groups, len(trial)), least_shares)
        starts = np.unique(np.searchsorted(before, np.arange(shares + 1) * before[-1] // shares))
        counts = np.empty((out.shape[1], lanes), np.int32)
        arguments = both | self._gold | {"by_pair": by_pair, "counts": device.zeros(counts.nbytes)}
        arguments["share_starts"] = device.upload_ints(starts)
        arguments["held_out"] = device.upload(by_member[-1])
        row_bytes = 4 * trial.variant.edge_size * trial.words.longest
        share_bytes = row_bytes * groups * threads * plan.members_a_thread
        cells = np.diff(before[starts]) * lanes
        least = plan.population_cells * share_bytes // plan.scratch_bytes
        for run in batches(cells.clip(min=least), plan.population_cells):
            count = run.stop - run.start
            device.launch(
                self._program,
                "count_right",
                groups * count,
                threads,
                **arguments,
                first_share=run.start,
                rows=self._workspaces.get("rows", count * share_bytes),
            )
            pairs = int(starts[run.stop] - starts[run.start])
            pacer.launched(4 * int(cells[run].sum()), members * pairs)
        wait = device.receive(arguments["counts"], counts)

        def collect() -> None:
            wait()
            out[:] = counts[:, :members].T

        return collect

"""Launches kernels/population.h."""

import numpy as np

from gpualign._util.batching import batches
from gpualign._util.ragged import Array
from gpualign.engine.launch.data import Pacer, Workspaces
from gpualign.engine.launch.plan import Plan
from gpualign.engine.model.population import GoldCells
from gpualign.engine.runtime.device import Argument, Device, Wait
from gpualign.engine.runtime.layouts import GOLD_PAIR, records
from gpualign.engine.runtime.sources import Program


class PopulationLauncher:
    """The gold stays on the device. A launch sends only coefficients, and gets back only counts."""

    def __init__(self, device: Device, plan: Plan, gold_cells: GoldCells) -> None:
        self._gold_cells, self._device, self._plan = gold_cells, device, plan
        self._workspaces = Workspaces(device)
        formulas, words = gold_cells.formulas, gold_cells.words
        self._basis = device.upload_ints(np.column_stack([formulas.basis, formulas.never_zero]))
        n, m = words.lengths[::2], words.lengths[1::2]
        pairs = records(
            GOLD_PAIR,
            first_cell=gold_cells.cells.starts,
            first_border=words.starts[::2],
            n=n,
            m=m,
            if_empty=gold_cells.if_empty,
            fold=gold_cells.fold_of,
        )
        self._gold = {
            "pairs": device.upload(pairs),
            "cells": device.upload(gold_cells.cells.values),
            "borders": device.upload(gold_cells.borders),
            "longest": words.longest,
        }
        self._program = Program.of(
            "population",
            **gold_cells.variant._asdict(),
            width=plan.members_a_thread,
            narrow=False,
            gold=True,
            divisor=formulas.divisor,
        )
        # As for a tile, a CPU's cache should hold the values of all members of a launch.
        step = plan.members_a_thread * (1 if plan.limits.gpu_shape else plan.limits.units)
        fitting = plan.tile_bytes // (4 * len(formulas.basis))
        self.most_members = max(1, fitting // step * step or fitting)

    def launch(
        self, pacer: Pacer, coefficients: Array, held_out_fold: Array, by_pair: bool, out: Array
    ) -> Wait:
        """Start counting for these members. `out` is as `Backend.count_correct` returns it."""
        gold_cells, device, plan = self._gold_cells, self._device, self._plan
        members, (formula_count, size) = len(coefficients), gold_cells.formulas.basis.shape
        blocks = -(-members // plan.members_a_thread)
        lanes, threads = blocks * plan.members_a_thread, plan.population_threads(blocks)
        groups = -(-blocks // threads)
        by_member = np.zeros((size + 1, lanes), np.int32)
        by_member[:-1, :members], by_member[-1, :members] = coefficients.T, held_out_fold

        both: dict[str, Argument] = {"formula_count": formula_count, "blocks": blocks}
        both["values"] = self._workspaces.get("values", 4 * formula_count * lanes)
        shares = plan.shares(groups, formula_count)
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
        before = gold_cells.cells.offsets
        least_shares = -(-int(before[-1]) * lanes // plan.population_cells)
        shares = max(plan.shares(groups, len(gold_cells)), least_shares)
        starts = np.unique(np.searchsorted(before, np.arange(shares + 1) * before[-1] // shares))
        counts = np.empty((out.shape[1], lanes), np.int32)
        arguments = both | self._gold | {"by_pair": by_pair, "counts": device.zeros(counts.nbytes)}
        arguments["share_starts"] = device.upload_ints(starts)
        arguments["held_out_fold"] = device.upload(by_member[-1])
        row_bytes = 4 * gold_cells.variant.edge_size * gold_cells.words.longest
        share_bytes = row_bytes * groups * threads * plan.members_a_thread
        cells = np.diff(before[starts]) * lanes
        least = plan.population_cells * share_bytes // plan.scratch_bytes
        for run in batches(cells.clip(min=least), plan.population_cells):
            count = run.stop - run.start
            device.launch(
                self._program,
                "count_correct",
                groups * count,
                threads,
                **arguments,
                first_share=run.start,
                rows=self._workspaces.get("rows", count * share_bytes),
            )
            pairs = int(starts[run.stop] - starts[run.start])
            pacer.launched(plan.sizes.population_cell_cost * int(cells[run].sum()), members * pairs)
        wait = device.receive(arguments["counts"], counts)

        def collect() -> None:
            wait()
            out[:] = counts[:, :members].T

        return collect

"""Launches kernels/population.h."""

import numpy as np

from gpualign.engine.backend import batches
from gpualign.engine.device import Device, Wait
from gpualign.engine.device_data import Pacer, Workspaces
from gpualign.engine.planner import Plan
from gpualign.engine.population import Trial
from gpualign.ragged import Array


class TrialLauncher:
    """The gold stays on the device. A launch sends only coefficients, and gets back only counts."""

    def __init__(self, device: Device, trial: Trial) -> None:
        self._trial, self._device, self._workspaces = trial, device, Workspaces(device)
        family, words = trial.family, trial.words
        self._basis = device.upload_ints(np.column_stack([family.basis, family.never_zero]))
        n, m = words.lengths[::2], words.lengths[1::2]
        pairs = np.column_stack(
            [trial.cells.starts, words.starts[::2], n, m, trial.if_empty, trial.folds]
        )
        self._gold = (
            device.upload_ints(pairs),
            device.upload(trial.cells.values),
            device.upload(trial.borders),
        )
        self._switches = trial.variant._asdict() | {
            "width": device.limits.wide_width,
            "narrow": False,
            "gold": True,
            "divisor": family.divisor,
        }

    def most_members(self, plan: Plan) -> int:
        return max(1, plan.scratch_bytes // (4 * len(self._trial.family.basis)))

    def launch(
        self,
        plan: Plan,
        pacer: Pacer,
        coefficients: Array,
        held_out: Array,
        by_pair: bool,
        out: Array,
    ) -> Wait:
        """Start counting for these members. `out` is as `Backend.count_right` returns it."""
        trial, device, limits, sizes = (
            self._trial,
            self._device,
            plan.limits,
            self._trial.cells.lengths,
        )
        width, group_size = limits.wide_width, limits.group_size if limits.gpu_shape else 1
        members, (formulas, size) = len(coefficients), trial.family.basis.shape
        blocks = -(-members // width)
        groups = -(-blocks // group_size)
        padded = np.pad(
            np.column_stack([coefficients, held_out]), ((0, blocks * width - members), (0, 0))
        ).T

        values = self._workspaces.get("values", 4 * formulas * blocks * width)
        shares = plan.shares(groups, formulas)
        device.launch(
            "population", "build_values", self._switches, groups * shares,
            self._basis, formulas, size,
            device.upload_ints(padded[:-1]), blocks, shares, values,
            group_size=group_size,
        )  # fmt: skip

        total = int(sizes.sum())
        cells = min(
            total // plan.shares(groups, len(trial)) + 1, plan.population_cells // (blocks * width)
        )
        starts = np.array(
            [*(run.start for run in batches(sizes, 0 if by_pair else cells)), len(trial)]
        )
        counts = np.empty((len(starts) - 1, 2, blocks * width), np.int32)
        arguments = (*self._gold, device.upload_ints(starts))
        results, held = device.allocate(counts.nbytes), device.upload_ints(padded[-1])
        row_bytes = 4 * trial.variant.edge_size * trial.words.longest * groups * group_size * width
        work = np.add.reduceat(sizes, starts[:-1]) * blocks * width
        for run in batches(
            work.clip(min=plan.population_cells * row_bytes // plan.scratch_bytes),
            plan.population_cells,
        ):
            count = run.stop - run.start
            device.launch(
                "population", "count_right", self._switches, groups * count,
                *arguments, run.start,
                values, formulas, held, blocks, self._workspaces.get("rows", count * row_bytes),
                trial.words.longest, results,
                group_size=group_size,
            )  # fmt: skip
            pacer.launched(
                4 * int(work[run].sum()), members * int(starts[run.stop] - starts[run.start])
            )
        wait = device.receive(results, counts)

        def collect() -> None:
            wait()
            out[:] = (counts[:, 0] if by_pair else counts.sum(axis=0))[:, :members].T

        return collect

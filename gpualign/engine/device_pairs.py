"""Launches the kernels that take pairs one by one: listed.h, and the wavefront."""

from dataclasses import dataclass

import numpy as np

from gpualign.engine import paths
from gpualign.engine.backend import by_lengths
from gpualign.engine.device import Buffer
from gpualign.engine.device_data import ONE_LANE, DeviceData, Pacer
from gpualign.engine.planner import Plan
from gpualign.ragged import Array


@dataclass(frozen=True)
class Pairs:
    """Pairs of words on the device, and where their results go. See PAIR_PARAMETERS."""

    first: Buffer
    second: Buffer
    scores: Buffer
    grid_columns: int = 0
    order: Buffer | None = None
    slots: tuple[Buffer, Buffer] | None = None  #: each pair's offset, and the slots themselves
    own: tuple[Buffer, Buffer] | None = None  #: the same for match scores that pairs bring


def length_classes(plan: Plan, n: Array, m: Array) -> tuple[Array | None, list[tuple[int, int]]]:
    """An order for pairs of these lengths if they need one, and each class's count and longest."""
    longer = np.maximum(n, m)
    longest = int(longer.max())
    if longest <= plan.length_classes[0]:
        return None, [(len(n), longest)]
    classes = np.searchsorted(plan.length_classes, longer).astype(np.uint8)
    order = by_lengths(n, m) if plan.limits.gpu_shape else np.arange(len(n))
    order = order[np.argsort(classes[order], kind="stable")]
    sizes = zip(np.bincount(classes).tolist(), plan.length_classes, strict=False)
    return order, [(count, min(longest, bound)) for count, bound in sizes if count]


def launch_pairs(
    data: DeviceData, plan: Plan, pacer: Pacer, pairs: Pairs, base: int, count: int, longest: int
) -> None:
    """Start `count` pairs from `base` on, none with a word longer than `longest`."""
    device, limits = data.device, plan.limits
    longest = max(longest, 1)
    team = plan.team(count, longest)
    spill_bytes = 4 * data.recurrence.variant.edge_size * longest * (2 if team > 1 else 1)
    move_bytes = longest * longest if pairs.slots else 0
    room = max(1, plan.scratch_bytes // (spill_bytes + move_bytes))
    most = max(limits.units, plan.listed_cells // longest**2)

    if team > 1 or limits.gpu_shape:
        most = workers = min(count, most, room)
        group_size = limits.group_size if team > 1 else min(limits.group_size, workers)
        per_group = group_size // team
    else:  # a CPU's work-item takes a run of pairs, and uses the same scratch space for each
        workers, group_size, per_group = min(count, room, 8 * limits.units), 1, 1
    # A wavefront's spare teams touch no memory, but the lane kernel interleaves all its threads'.
    places = workers if team > 1 else -(-workers // per_group) * per_group
    scratch = (
        data.workspaces.get("spills", places * spill_bytes),
        data.workspaces.get("moves", places * move_bytes),
    )
    path_arguments = (data.unused,) * 3
    if pairs.slots:
        walks = paths.WALKS[int(data.recurrence.variant.affine)]
        path_arguments = (device.upload(np.append(paths.STEPS, walks)), *pairs.slots)

    name = "wavefront" if team > 1 else "listed"
    for start in range(base, base + count, most):
        size = min(most, base + count - start)
        run = -(-size // workers)
        device.launch(
            name,
            name,
            {
                **data.switches,
                **ONE_LANE,
                "paths": bool(pairs.slots),
                "own_scores": bool(pairs.own),
            },
            -(-size // (run * per_group)),
            *data.tables,
            pairs.first, pairs.second, pairs.grid_columns,
            data.unused if pairs.order is None else pairs.order, pairs.order is not None,
            start, size, pairs.scores, *path_arguments, *scratch, longest,
            *(pairs.own or (data.unused, data.unused)),
            team if team > 1 else run,
            group_size=group_size,
            shared_bytes=12 * group_size if team > 1 else None,
        )  # fmt: skip
        pacer.launched(16 * size * longest**2, 0 if pairs.grid_columns else size)

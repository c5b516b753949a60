"""Launches the kernels that take pairs one by one: listed.h, and the wavefront."""

from dataclasses import dataclass

import numpy as np

from gpualign._util.ragged import Array
from gpualign.engine.launch.data import DeviceData, Launcher
from gpualign.engine.launch.plan import Plan
from gpualign.engine.launch.tiles import ONE_LANE, measure_arguments, measure_switches
from gpualign.engine.model import paths
from gpualign.engine.model.measure import Measure
from gpualign.engine.runtime.device import Buffer
from gpualign.engine.runtime.sources import Program

#: What `trace` in kernels/pair.h walks by, without and with affine gaps.
_WALKS = [np.append(paths.STEPS, walks) for walks in paths.WALKS]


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
    order = np.argsort(classes, kind="stable")
    sizes = zip(np.bincount(classes).tolist(), plan.length_classes, strict=False)
    return order, [(count, min(longest, bound)) for count, bound in sizes if count]


def launch_pairs(launcher: Launcher, pairs: Pairs, base: int, count: int, longest: int) -> None:
    """Start `count` pairs from `base` on, none with a word longer than `longest`."""
    data, plan, pacer = launcher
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
    slot_offsets, slots = pairs.slots or (None, None)
    own_offsets, own_scores = pairs.own or (None, None)
    walks = _WALKS[data.recurrence.variant.affine]
    arguments = data.tables | {
        "first": pairs.first,
        "second": pairs.second,
        "grid_columns": pairs.grid_columns,
        "order": pairs.order,
        "ordered": pairs.order is not None,
        "scores": pairs.scores,
        "walks": data.get_or_make("walks", lambda: device.upload(walks)) if pairs.slots else None,
        "slot_offsets": slot_offsets,
        "slots": slots,
        "spills": data.workspaces.get("spills", places * spill_bytes),
        "move_bytes": data.workspaces.get("moves", places * move_bytes),
        "longest": longest,
        "own_offsets": own_offsets,
        "own_scores": own_scores,
    }

    name = "wavefront" if team > 1 else "listed"
    switches = {"paths": bool(pairs.slots), "own_scores": bool(pairs.own)}
    program = Program.of(name, **data.switches, **ONE_LANE._asdict(), **switches)
    for start in range(base, base + count, most):
        size = min(most, base + count - start)
        run = -(-size // workers)
        device.launch(
            program,
            name,
            -(-size // (run * per_group)),
            group_size,
            12 * group_size if team > 1 else None,
            **arguments,
            **({"team": team} if team > 1 else {"run": run}),
            base=start,
            count=size,
        )
        pacer.launched(
            plan.sizes.listed_cell_cost * size * longest**2, 0 if pairs.grid_columns else size
        )


def finish_pairs(data: DeviceData, measure: Measure, pairs: Pairs, count: int, out: Buffer) -> None:
    """Measure the raw scores of listed pairs."""
    threads = data.device.limits.group_size
    data.device.launch(
        Program.of("finish_pairs", **measure_switches(measure)),
        "finish_pairs",
        -(-count // threads),
        threads,
        **measure_arguments(data.recurrence, measure),
        **data.tables,
        scores=pairs.scores,
        first=pairs.first,
        second=pairs.second,
        count=count,
        norms=data.constant(measure.norms),
        out=out,
    )

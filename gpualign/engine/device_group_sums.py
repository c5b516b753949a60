"""Launches the sums between groups of words that group_sums.py describes."""

from collections.abc import Callable, Iterator

import numpy as np

from gpualign.engine.device import Argument, Buffer
from gpualign.engine.device_data import Launcher
from gpualign.engine.grid import Band
from gpualign.engine.group_sums import Cells, GroupSums
from gpualign.engine.measure import Measure
from gpualign.engine.reductions import Reduced, collector
from gpualign.engine.sources import Program
from gpualign.engine.tiles import ONE_LANE, measure_arguments, measure_switches
from gpualign.ragged import Array

_SUMS_BYTES = 16


class SumsLauncher:
    """Adds up the sums of some `groups` with each later one, in a buffer on the device."""

    def __init__(
        self, launcher: Launcher, measure: Measure, groups: range, has: Array, mean: bool
    ) -> None:
        self._data, self._plan, self._pacer = launcher
        self._device, self._threads = self._data.device, self._plan.limits.group_size
        self._measure, self._groups, self._has = measure, groups, has
        self._topics = {"topic_count": has.shape[1], "mean": mean}
        self._sums = np.empty((len(groups), len(has), 2), np.int64)
        self._buffer = self._device.zeros(self._sums.nbytes)
        self._program = Program.of("group_sums_cpu")
        if self._plan.limits.gpu_shape:
            switches = self._data.switches | ONE_LANE._asdict() | measure_switches(measure)
            self._program = Program.of("group_sums_gpu", **switches)

    def add_bands(self, sums: GroupSums, results: Callable[[Band], Buffer]) -> None:
        """Add what `GroupSums` asks for, from the results of its bands."""
        for cells, band in sums.bands(self._groups):
            arguments: dict[str, Argument] = {
                **self._topics,
                **self._uploaded(group_starts=cells.group_starts),
                **self._uploaded(topics=cells.by_word[0], sizes=cells.by_word[1]),
                "has": self._data.once(sums, lambda: self._device.upload(self._has.view(np.uint8))),
                "values": results(band),
                "width": band.width,
                "left": band.left,
            }
            if not self._plan.limits.gpu_shape:
                self._by_two_groups("add_group_sums", self._groups, arguments)
                continue
            arguments |= self._uploaded(groups=cells.word_groups)
            for groups, tasks, partial in self._partial_sums(cells.group_starts):
                self._launch("sum_columns", tasks, groups, partial | arguments)

    def add_same_topics(self, cells: Cells) -> None:
        """Add the sums for one topic, aligning just those pairs. Only a GPU has this kernel."""
        data, plan = self._data, self._plan
        arguments = {
            **self._topics,
            **data.tables,
            **measure_arguments(data.recurrence, self._measure),
            **self._uploaded(norms=self._measure.norms, words=cells.words, topics=cells.topics),
            **self._uploaded(word_starts=cells.word_starts, cell_starts=cells.cell_starts),
            "cell_of": data.once(
                cells, lambda: self._device.upload_ints(cells.by_topic(self._has.shape[1]))
            ),
        }
        spill_bytes = 4 * data.recurrence.variant.edge_size * data.words.longest
        most_threads = max(1, min(plan.resident_threads, plan.scratch_bytes // spill_bytes))
        symbols_a_cell = len(data.words.values) / len(cells.topics)
        most_tasks = int(plan.listed_cells / symbols_a_cell**2)
        for groups, tasks, partial in self._partial_sums(cells.cell_starts, most_tasks):
            threads = -(-min(tasks, most_threads) // self._threads) * self._threads
            spills = data.workspaces.get("spills", threads * spill_bytes)
            self._launch("align_cells", threads, groups, partial | arguments | {"spills": spills})
            self._pacer.launched(int(16 * tasks * symbols_a_cell**2))

    def collector(self) -> Callable[[], Reduced]:
        return collector(self._device.receive(self._buffer, self._sums), lambda: (self._sums,))

    def _partial_sums(
        self, starts: Array, most_tasks: int = 1 << 30
    ) -> Iterator[tuple[range, int, dict[str, Argument]]]:
        """Runs of groups, each with its number of partial sums and its PARTIAL_PARAMETERS.

        The caller launches what fills those, and they are then added up. `starts` has each group's
        first column, and then the end.
        """
        first = int(starts[self._groups.start + 1])
        if not (columns := int(starts[-1]) - first):
            return
        height = max(1, min(most_tasks, self._plan.scratch_bytes // _SUMS_BYTES) // columns)
        for top in range(0, len(self._groups), height):
            groups = self._groups[top : top + height]
            buffer = self._data.workspaces.get("partial", len(groups) * columns * _SUMS_BYTES)
            partial = {"partial": buffer, "first_column": first, "columns": columns}
            yield groups, len(groups) * columns, partial
            self._by_two_groups(
                "add_columns", groups, partial | self._uploaded(column_starts=starts)
            )

    def _by_two_groups(self, kernel: str, groups: range, arguments: dict[str, Argument]) -> None:
        """Launch a kernel that has SUMS_PARAMETERS."""
        count = len(self._has)
        sums = {"sums": self._buffer, "sums_from": self._groups.start, "group_count": count}
        self._launch(kernel, len(groups) * (count - groups.start), groups, arguments | sums)

    def _launch(
        self, kernel: str, threads: int, groups: range, arguments: dict[str, Argument]
    ) -> None:
        self._device.launch(
            self._program,
            kernel,
            -(-threads // self._threads),
            self._threads,
            **arguments,
            first_group=groups.start,
            rows=len(groups),
        )

    def _uploaded(self, **arrays: Array) -> dict[str, Argument]:
        return {name: self._data.constant(array) for name, array in arrays.items()}

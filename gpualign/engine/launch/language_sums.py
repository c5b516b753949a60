"""Launches the sums between languages that model/language_sums.py describes."""

from collections.abc import Callable, Iterator

import numpy as np

from gpualign._util.ragged import Array
from gpualign.engine.launch.data import Launcher, collector
from gpualign.engine.launch.tiles import ONE_LANE, measure_arguments, measure_switches
from gpualign.engine.model.grid import Band
from gpualign.engine.model.language_sums import Entries, LanguageSums
from gpualign.engine.model.measure import Measure
from gpualign.engine.model.reductions import Reduced
from gpualign.engine.runtime.device import Argument, Buffer
from gpualign.engine.runtime.sources import Program

_SUMS_BYTES = 16


class SumsLauncher:
    """Adds up the sums of some `languages` with each later one, in a buffer on the device."""

    def __init__(
        self, launcher: Launcher, measure: Measure, languages: range, has: Array, mean: bool
    ) -> None:
        self._data, self._plan, self._pacer = launcher
        self._device, self._threads = self._data.device, self._plan.limits.threads
        self._measure, self._languages, self._has = measure, languages, has
        self._concepts = {"concept_count": has.shape[1], "mean": mean}
        self._sums = np.empty((len(languages), len(has), 2), np.int64)
        self._buffer = self._device.zeros(self._sums.nbytes)
        #: With those that `_launch` adds, SUMS_PARAMETERS.
        self._sums_arguments = {
            "sums": self._buffer,
            "sums_from": languages.start,
            "language_count": len(has),
        }
        self._program = Program.of("language_sums_cpu")
        if self._plan.limits.gpu_shape:
            switches = self._data.switches | ONE_LANE._asdict() | measure_switches(measure)
            self._program = Program.of("language_sums_gpu", **switches)

    def add_bands(self, sums: LanguageSums, results: Callable[[Band], Buffer]) -> None:
        """Add what `LanguageSums` asks for, from the results of its bands.

        Each buffer of results needs READ_AHEAD values after its end.
        """
        for entries, band in sums.bands(self._languages):
            arguments: dict[str, Argument] = {
                **self._concepts,
                **self._uploaded(language_starts=entries.language_starts),
                **self._uploaded(concepts=entries.by_word[0], sizes=entries.by_word[1]),
                "has": self._data.get_or_make(
                    sums, lambda: self._device.upload(self._has.view(np.uint8))
                ),
                "values": results(band),
                "width": band.width,
                "left": band.left,
            }
            if not self._plan.limits.gpu_shape:
                shares = self._plan.shares(len(self._languages), len(self._has))
                arguments |= self._sums_arguments | {"shares": shares}
                threads = len(self._languages) * shares
                self._launch("add_language_sums", threads, self._languages, arguments)
                continue
            arguments |= self._uploaded(languages=entries.word_languages)
            for languages, count, partial in self._partial_sums(entries.language_starts):
                self._launch("sum_columns", count, languages, partial | arguments)

    def add_same_concepts(self, entries: Entries) -> None:
        """Add the sums for one concept, aligning just those pairs. Only a GPU has this kernel."""
        data, plan = self._data, self._plan
        arguments = {
            **self._concepts,
            **data.tables,
            **measure_arguments(data.recurrence, self._measure),
            **self._uploaded(
                norms=self._measure.norms, words=entries.words, concepts=entries.concepts
            ),
            **self._uploaded(word_starts=entries.word_starts, entry_starts=entries.entry_starts),
            "entry_of": data.get_or_make(
                entries, lambda: self._device.upload_ints(entries.by_concept(self._has.shape[1]))
            ),
        }
        spill_bytes = 4 * data.recurrence.variant.edge_size * data.words.longest
        most_threads = max(1, min(plan.resident_threads, plan.scratch_bytes // spill_bytes))
        symbols_an_entry = len(data.words.values) / len(entries.concepts)
        most_sums = int(plan.listed_cells / symbols_an_entry**2)
        for languages, count, partial in self._partial_sums(entries.entry_starts, most_sums):
            threads = -(-min(count, most_threads) // self._threads) * self._threads
            spills = data.workspaces.get("spills", threads * spill_bytes)
            self._launch(
                "align_entries", threads, languages, partial | arguments | {"spills": spills}
            )
            self._pacer.launched(int(plan.sizes.listed_cell_cost * count * symbols_an_entry**2))

    def collector(self) -> Callable[[], Reduced]:
        return collector(self._device.receive(self._buffer, self._sums), lambda: (self._sums,))

    def _partial_sums(
        self, starts: Array, most_sums: int = 1 << 30
    ) -> Iterator[tuple[range, int, dict[str, Argument]]]:
        """Runs of languages, each with its number of partial sums and its PARTIAL_PARAMETERS.

        The caller launches what fills those, and they are then added up. `starts` has each language's
        first column, and then the end.
        """
        first = int(starts[self._languages.start + 1])
        if not (columns := int(starts[-1]) - first):
            return
        height = max(1, min(most_sums, self._plan.scratch_bytes // _SUMS_BYTES) // columns)
        for top in range(0, len(self._languages), height):
            languages = self._languages[top : top + height]
            buffer = self._data.workspaces.get("partial", len(languages) * columns * _SUMS_BYTES)
            partial = {"partial": buffer, "first_column": first, "columns": columns}
            yield languages, len(languages) * columns, partial
            arguments = partial | self._sums_arguments | self._uploaded(column_starts=starts)
            pairs = len(languages) * (len(self._has) - languages.start)
            self._launch("add_columns", pairs, languages, arguments)

    def _launch(
        self, kernel: str, threads: int, languages: range, arguments: dict[str, Argument]
    ) -> None:
        self._device.launch(
            self._program,
            kernel,
            -(-threads // self._threads),
            self._threads,
            **arguments,
            first_language=languages.start,
            rows=len(languages),
        )

    def _uploaded(self, **arrays: Array) -> dict[str, Argument]:
        return {name: self._data.constant(array) for name, array in arrays.items()}

"""Results go to standard output, as a table on a terminal and as TSV in a pipe."""

import shutil
import sys
import time
from collections.abc import Sequence
from itertools import islice
from pathlib import Path
from typing import Any

from gpualign.cli.application import say
from gpualign.formats.results import distance_files
from gpualign.formats.tables import sheets
from gpualign.languages.distances import LanguageDistances
from gpualign.phonetics.colours import colour_of
from gpualign.words.alignment import Alignment

_MOST_ROWS = 2000  # laid out on a terminal; longer tables print as TSV
_QUIET_SECONDS = 0.4


def on_terminal() -> bool:
    return sys.stdout.isatty()


def _print_table(rows: Sequence[Sequence[Any]]) -> None:
    from rich.box import SIMPLE_HEAD
    from rich.console import Console
    from rich.table import Table
    from rich.text import Text

    header, *body = rows
    table = Table(box=SIMPLE_HEAD, show_edge=False, pad_edge=False, collapse_padding=True)
    for k, name in enumerate(header):
        is_text = not body or isinstance(body[0][k], str)
        table.add_column(Text(name), justify="left" if is_text else "right", overflow="fold")
    for row in body:
        table.add_row(
            *(Text(f"{cell:.4g}" if isinstance(cell, float) else str(cell)) for cell in row)
        )
    Console().print(table)


def put_table(columns: sheets.Columns, path: Path | None = None, made_with: str = "") -> None:
    if path:
        sheets.write_table(path, columns, made_with)
        return
    rows = list(islice(sheets.rows_of(columns), _MOST_ROWS)) if on_terminal() else []
    if 0 < len(rows) < _MOST_ROWS:
        _print_table(rows)
    else:
        sheets.write_columns(sys.stdout, columns)


def print_distances(found: LanguageDistances) -> None:
    """On a terminal, as several tables if its width needs that."""
    if not on_terminal():
        distance_files.write_delimited(sys.stdout, found.names, found.values)
        return
    from rich.cells import cell_len, set_cell_size

    labels = [
        f"{number:>{len(str(len(found.names)))}} {name}"
        for number, name in enumerate(found.names, 1)
    ]
    margin = min(28, max(map(cell_len, labels)))
    step = max(1, (shutil.get_terminal_size().columns - margin) // 6)
    for left in range(0, len(labels), step):
        numbers = range(left + 1, min(left + step, len(labels)) + 1)
        print("\n" * bool(left) + " " * margin + "".join(f"{number:>6}" for number in numbers))
        for label, row in zip(labels, found.values[:, left : left + step].tolist(), strict=True):
            print(set_cell_size(label, margin) + "".join(f"{value:6.3f}" for value in row))


def print_alignment(alignment: Alignment) -> None:
    """Coloured by sound class."""
    from rich.cells import cell_len, set_cell_size
    from rich.console import Console
    from rich.text import Text

    rows, console = alignment.marked_rows(), Console(highlight=False, soft_wrap=True)
    widths = [max(map(cell_len, column)) for column in zip(*rows, strict=True)]
    margin = max(map(cell_len, alignment.names), default=0)
    for k, row in enumerate(rows):
        line = Text(set_cell_size(alignment.names[k], margin + 1) if alignment.names else "")
        for cell, width in zip(row, widths, strict=True):
            colour = colour_of(cell)
            padding = " " * (width - cell_len(cell))
            line.append(f" {cell}{padding} ", f"black on {colour}" if colour else "")
        console.print(line)


class ProgressBar:
    """A `progress` callback. It shows a bar on a terminal, and elsewhere a line every 30 seconds."""

    def __init__(self, unit: str = "pairs") -> None:
        self._unit = unit
        self._bar: Any = None
        self._started = self._said = time.monotonic()

    def __call__(self, done: int, total: int) -> None:
        now = time.monotonic()
        if done >= total:
            self.close()
        elif not sys.stderr.isatty():
            if now - self._said > 30:
                self._said = now
                say(f"{done / total:.0%} of {total:,} {self._unit}")
        elif self._bar:
            self._bar.update(self._bar.task_ids[0], completed=done, total=total)
        elif now - self._started > _QUIET_SECONDS:
            from rich.console import Console
            from rich.progress import Progress

            self._bar = Progress(
                console=Console(stderr=True), transient=True, redirect_stdout=False
            )
            self._bar.add_task(f"{total:,} {self._unit}", completed=done, total=total)
            self._bar.start()

    def close(self) -> None:
        if self._bar:
            self._bar.stop()
        self._bar = None

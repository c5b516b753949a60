"""LingPy's files of pairs (.psq, .psa) and of sets of words (.msq, .msa)."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from itertools import groupby

import numpy as np

from gpualign.alignment import GAP, Alignment
from gpualign.formats.report import Report
from gpualign.formats.sheets import texts_of
from gpualign.ragged import numbered
from gpualign.textfiles import Sheet
from gpualign.wordlist import Cognate, Wordlist

PAIR_EXTENSIONS, SET_EXTENSIONS = (".psq", ".psa"), (".msq", ".msa")
_ANNOTATIONS = ("LOCAL", "SWAPS", "CROSSED", "COLUMNID", "CONSENSUS", "IGNORE", "STANDARD")


@dataclass
class Block:
    """A label and named rows. An unaligned row is one cell; an aligned one, a cell a column."""

    label: str
    title: str = ""
    names: list[str] = field(default_factory=list)
    rows: list[list[str]] = field(default_factory=list)
    lines: list[int] = field(default_factory=list)
    swaps: list[tuple[int, int, int]] = field(default_factory=list)

    def words(self) -> list[str | tuple[str, ...]]:
        if all(len(row) <= 1 for row in self.rows):
            return ["".join(row) for row in self.rows]
        return [tuple(cell for cell in row if cell != GAP) for row in self.rows]

    def alignment(self, report: Report) -> Alignment | None:
        rows = [" ".join(row).split() for row in self.rows]
        if len({len(row) for row in rows}) != 1:
            report.note(
                "An alignment's rows must be equally long, but are not at",
                [f"line {self.lines[0]} ({self.label})"],
                f"Write {GAP} for each gap.",
                fatal=True,
            )
            return None
        return Alignment.from_rows(rows, names=self.names, label=self.label, swaps=self.swaps)


def read(sheet: Sheet, report: Report, *, pairs: bool) -> list[Block]:
    report.facts["format"] = "pairs in blocks" if pairs else "a set of words"
    rows = [
        (line, _trimmed(row))
        for line, row in zip(sheet.lines, sheet.rows, strict=True)
        if row[0][:1] != "#"
    ]
    blocks: list[Block] = []
    labels: list[str] = []
    title = ""
    for is_label, run in groupby(
        rows, lambda row: len(row[1]) == 1 and not row[1][0].endswith("..")
    ):
        group = list(run)
        if is_label:
            labels = [cells[0] for _, cells in group]
            title = title or labels[0]
            continue
        if all(
            len(cells) > 2 and cells[0].isdecimal() and not cells[1].islower() for _, cells in group
        ):
            group = [(line, cells[1:]) for line, cells in group]  # LingPy may put an ID first
        size = 2 if pairs else len(group)
        if len(group) % size:
            lines = [line for line, _ in group]
            report.note_lines(
                "A pair has two rows, and these are left out", lines, "Mend the block."
            )
            continue
        for start in range(0, len(group), size):
            block = Block(labels[-1].strip('"') if labels else "", title)
            for line, (name, *cells) in group[start : start + size]:
                _add(block, name.rstrip("."), cells, line)
            blocks.append(block)
    blocks = [block for block in blocks if block.rows]
    if not blocks:
        raise report.refusal("it has no rows of a name, a tab and a word.")
    return blocks


def _trimmed(row: list[str]) -> list[str]:
    cells = texts_of(row)
    while not cells[-1]:
        cells.pop()
    return cells


def _add(block: Block, name: str, cells: list[str], line: int) -> None:
    if name in ("SWAPS", "CROSSED"):
        signs = " ".join(cells).split()
        middles = [k for k in range(1, len(signs) - 1) if signs[k - 1 : k + 2] == ["+", "-", "+"]]
        block.swaps += [(k - 1, k, k + 1) for k in middles]
    elif name not in _ANNOTATIONS:
        block.names.append(name)
        block.rows.append(cells)
        block.lines.append(line)


def _row_lines(alignment: Alignment) -> Iterator[str]:
    names = alignment.names or [str(k + 1) for k in range(len(alignment.rows))]
    rows = list(zip((" ".join(name.split()) for name in names), alignment.rows, strict=True))
    if alignment.swaps:
        signs = {
            column: sign
            for swap in alignment.swaps
            for column, sign in zip(swap, "+-+", strict=True)
        }
        rows.append(("SWAPS", tuple(signs.get(k, ".") for k in range(len(alignment.rows[0])))))
    width = max(len(name) for name, _ in rows)
    for name, cells in rows:
        yield "\t".join([name.ljust(width, "."), *(cells or [GAP])])


def psa_text(alignments: Iterable[Alignment], title: str) -> str:
    lines = [title]
    for number, alignment in enumerate(alignments, 1):
        lines += [
            alignment.label or f"pair {number}",
            *_row_lines(alignment),
            f"# {alignment.score:g}",
            "",
        ]
    return "\n".join(lines) + "\n"


def msa_text(alignment: Alignment, title: str) -> str:
    return "\n".join([title, alignment.label or "alignment", *_row_lines(alignment)]) + "\n"


def as_wordlist(blocks: list[Block], report: Report) -> Wordlist:
    """With each block as a concept and a cognate set."""
    words = [word for block in blocks for word in block.words()]
    lines = [line for block in blocks for line in block.lines]
    names = [name for block in blocks for name in block.names]
    labels = [block.label for block in blocks for _ in block.rows]
    sets = [str(number) for number, block in enumerate(blocks, 1) for _ in block.rows]
    return Wordlist(
        list(map(str, lines)),
        [word if isinstance(word, str) else " ".join(word) for word in words],
        *numbered(names),
        *numbered(labels),
        loans=np.zeros(len(words), bool),
        segmented=any(isinstance(word, tuple) for word in words) or None,
        source=report.source,
        lines=lines,
        find_cognates=lambda: [Cognate(row, name) for row, name in enumerate(sets)],
    )

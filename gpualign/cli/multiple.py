"""The command for multiple alignment."""

from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Annotated, Any

import typer

import gpualign as ga
from gpualign.cli.application import command
from gpualign.cli.options import (
    Hardware,
    Layout,
    Method,
    grouped_option,
    output_option,
)
from gpualign.cli.output import on_terminal, print_alignment, put_table
from gpualign.encoding import Column
from gpualign.formats import aligned_files
from gpualign.formats.reading import block_files, read_blocks
from gpualign.formats.sheets import columns_of
from gpualign.outputs import check_outputs, check_unused

_PANEL = "Multiple alignment"


def _line_name(path: Path, lines: list[int], row: int) -> str:
    return f"{path.name}, line {lines[row]}"


@dataclass
class Stages:
    tree: Annotated[
        str, grouped_option(_PANEL, "The guide tree: single, nj or upgma.", "--guide-tree")
    ] = "single"
    library: Annotated[bool, grouped_option(_PANEL, "Use what all pairwise alignments say.")] = True
    refinement: Annotated[
        str, grouped_option(_PANEL, "all, none, or some of gaps,clusters,outliers.")
    ] = "all"
    swaps: Annotated[bool, grouped_option(_PANEL, "Look for metathesis.")] = True

    @property
    def options(self) -> dict[str, Any]:
        kinds = {"all": True, "none": False}.get(self.refinement, self.refinement.split(","))
        return vars(self) | {"refinement": kinds}


@command()
def msa(
    file: Annotated[
        Path, typer.Argument(help="A word list, or a .msq or .msa file, or a folder of those.")
    ],
    *,
    output: Annotated[
        Path | None, output_option("A .tsv word list, .html, .msa, or a .cldf folder.")
    ] = None,
    by: Annotated[
        str, typer.Option(help="Group a word list by cognates, concept, or any column.")
    ] = "cognates",
    replace_existing: Annotated[
        bool, typer.Option("--replace", help="Replace a word list's alignments.")
    ] = False,
    stages: Stages,
    method: Method,
    layout: Layout,
    hardware: Hardware,
) -> None:
    """Align the words of each cognate set with each other."""
    if output and (output.suffix.lower() == ".cldf" or output.is_dir()):
        check_unused(output)
    files = block_files(file)
    to_list = output is not None and output.suffix.lower() in (".tsv", ".cldf")
    in_list = not files or (len(files) == 1 and to_list)
    extensions = aligned_files.EXTENSIONS if in_list else (".html", ".msa")
    check_outputs([(output, extensions)], [file, *method.files])
    options = stages.options | method.options | hardware.options

    if in_list:
        words = ga.read_wordlist(files[0] if files else file, **layout.hints(method))
        found = ga.align_wordlist(words, by=by, replace_existing=replace_existing, **options)
        alignments = found.alignments
        if output:
            found.save(output)
    else:
        blocks = [(path, block) for path in files for block in read_blocks(path)]
        sets = [
            Column(block.words(), partial(_line_name, path, block.lines)) for path, block in blocks
        ]
        alignments = [
            replace(alignment, names=tuple(block.names), label=block.label)
            for alignment, (_, block) in zip(ga.align_sets(sets, **options), blocks, strict=True)
        ]
        if output:
            aligned_files.write_alignments(output, alignments, method.loaded.made_with)
    if not output:
        _print(alignments)


def _print(alignments: list[ga.Alignment]) -> None:
    def swaps(alignment: ga.Alignment) -> str:
        return ", ".join(f"{first + 1} to {last + 1}" for first, _, last in alignment.swaps)

    if on_terminal():
        for alignment in alignments:
            note = f"  (swap in columns {swaps(alignment)})" if alignment.swaps else ""
            print(f"\n{alignment.label}{note}")
            print_alignment(alignment)
        return
    rows = [
        (one.label, name, " ".join(row), swaps(one))
        for one in alignments
        for name, row in zip(one.names, one.rows, strict=True)
    ]
    put_table(columns_of(["set", "name", "alignment", "swaps"], rows))

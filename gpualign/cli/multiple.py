"""The command for multiple alignment."""

from dataclasses import dataclass, replace
from pathlib import Path
from typing import Annotated, Any

import typer

import gpualign as ga
from gpualign._util.outputs import check_outputs, check_unused
from gpualign.cli.application import command
from gpualign.cli.flags import refuse_flags
from gpualign.cli.options import (
    FileFlags,
    HardwareFlags,
    SchemeFlags,
    grouped_option,
    output_option,
)
from gpualign.cli.output import on_terminal, print_alignment, put_table
from gpualign.formats.lingpy import alignment_files as blocks
from gpualign.formats.reading import read, words_of
from gpualign.formats.results import aligned_files
from gpualign.formats.source import Format, Source
from gpualign.formats.tables.sheets import columns_of
from gpualign.words.encoding import WordColumn

_PANEL = "Multiple alignment"


@dataclass
class StageFlags:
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
    stages: StageFlags,
    scheme_flags: SchemeFlags,
    file_flags: FileFlags,
    hardware: HardwareFlags,
) -> None:
    """Align the words of each cognate set with each other."""
    if output and (output.suffix.lower() == ".cldf" or output.is_dir()):
        check_unused(output)
    check_outputs([(output, aligned_files.EXTENSIONS)], [file, *scheme_flags.files])
    options = stages.options | scheme_flags.options | hardware.options
    to_list = output is not None and output.suffix.lower() in (".tsv", ".cldf")
    words = read(
        file, file_flags.hints(scheme_flags), "wordlist", words_of if to_list else _sets_or_words
    )

    if isinstance(words, ga.Wordlist):
        found = ga.align_wordlist(words, by=by, replace_existing=replace_existing, **options)
        alignments = found.alignments
        if output:
            found.save(output)
    else:
        refuse_flags("on a file that lists its own sets", "by", "replace_existing")
        aligned = ga.align_sets([WordColumn(own.words(), own.row_name) for own in words], **options)
        alignments = [
            replace(alignment, names=tuple(block.names), label=block.label)
            for alignment, block in zip(aligned, words, strict=True)
        ]
        if output:
            aligned_files.write_alignments(output, alignments, scheme_flags.loaded.made_with)
    if not output:
        _print(alignments)


def _sets_or_words(source: Source, format: Format) -> list[blocks.Block] | ga.Wordlist:
    """LingPy's blocks keep their own labels, unless they are to become a word list."""
    if format not in (blocks.PAIRS_FORMAT, blocks.SETS_FORMAT):
        return words_of(source, format)
    sets = blocks.read(source, pairs=format is blocks.PAIRS_FORMAT)
    source.report.note_encoding(cell for block in sets for row in block.rows for cell in row)
    return sets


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

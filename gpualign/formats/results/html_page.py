"""A self-contained page of alignments, coloured by sound class."""

from collections.abc import Sequence
from html import escape

from gpualign.phonetics.colours import LEGEND, colour_of
from gpualign.words.alignment import Alignment

_CLASSES = {colour: f"c{number}" for number, (_, colour) in enumerate(LEGEND.values())}
_STYLE = """
body { font: 16px "Charis SIL", "Noto Sans", "DejaVu Sans", sans-serif; \
margin: min(2em, 4vw); color: #111; background: #fff }
main { display: flex; flex-wrap: wrap; gap: 1.5em 3em; align-items: flex-start }
section { max-width: 100%; overflow-x: auto }
h1, h2, h3 { overflow-wrap: anywhere }
h2 { flex: 100%; font-size: 1.2em; margin: 1em 0 0 }
h3 { position: sticky; left: 0; font-size: 1em; margin: 0 0 .3em }
table { border-spacing: 2px }
th { position: sticky; left: 0; background: #fff; box-shadow: 0 0 0 2px #fff; \
font-weight: normal; text-align: right; padding-right: .6em }
th div { width: max-content; max-width: min(20em, 35vw); margin-left: auto; overflow-wrap: anywhere }
td { text-align: center; min-width: 1.5em; padding: .1em .25em; white-space: nowrap }
td[colspan] { border: solid #111; border-width: 0 0 2px; font-size: .8em }
.legend span { display: inline-block; padding: .1em .5em; margin: 0 2px 2px 0 }
.legend, footer { font-size: .85em; margin: 1.5em 0 }
""" + "".join(f".{name} {{ background: {colour} }}\n" for colour, name in _CLASSES.items())


def _cell(segment: str) -> str:
    colour = colour_of(segment)
    return f"<td class={_CLASSES[colour]}>{escape(segment)}" if colour else f"<td>{escape(segment)}"


def _section(alignment: Alignment) -> str:
    """Swaps are marked above the rows, of which there may be hundreds."""
    names = alignment.names or [""] * len(alignment.rows)
    rows = [f"<tr><th>{'<td>' * first}<td colspan=3>swap\n" for first, _, _ in alignment.swaps]
    rows += [
        f"<tr><th scope=row><div>{escape(name)}</div>{''.join(map(_cell, row))}\n"
        for name, row in zip(names, alignment.rows, strict=True)
    ]
    return (
        f"<section><h3>{escape(alignment.label)}</h3><table>\n{''.join(rows)}</table></section>\n"
    )


def _sets(alignments: Sequence[Alignment]) -> str:
    """Words that stand alone come last, so as not to hide those that are aligned."""
    several = "".join(_section(one) for one in alignments if len(one.rows) > 1)
    alone = "".join(_section(one) for one in alignments if len(one.rows) <= 1)
    return several + (f"<h2>Sets of one word</h2>\n{alone}" if alone else "")


def text(alignments: Sequence[Alignment], title: str, made_with: str) -> str:
    legend = "".join(
        f"<span class={_CLASSES[colour]}>{meaning}</span>" for meaning, colour in LEGEND.values()
    )
    return (
        '<!DOCTYPE html>\n<html lang="en">\n<meta charset="utf-8">\n'
        '<meta name="viewport" content="width=device-width, initial-scale=1">\n'
        f"<title>{escape(title)}</title>\n<style>{_STYLE}</style>\n<h1>{escape(title)}</h1>\n"
        f"<p class=legend>{legend}</p>\n<main>\n{_sets(alignments)}</main>\n"
        f"<footer>{escape(made_with)}</footer>\n</html>\n"
    )

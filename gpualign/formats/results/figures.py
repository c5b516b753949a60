"""What all pictures share."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, Literal

import matplotlib
from matplotlib.figure import Figure

from gpualign._util.outputs import PICTURE_EXTENSIONS, replacing
from gpualign._util.textfiles import PathLike
from gpualign.errors import check_choice

INK, ACCENT, MUTED = "#222222", "#c0392b", "#2b6cb0"
_LARGEST_SIDE = 6000  # pixels


@contextmanager
def picture(
    path: PathLike,
    size: tuple[float, float],
    made_with: str,
    layout: Literal["constrained"] | None = None,
) -> Iterator[Figure]:
    """A figure of so many inches, saved when the block ends. Users' text is never taken for maths."""
    kind = check_choice("The extension", Path(path).suffix.lower(), PICTURE_EXTENSIONS)[1:]
    style: dict[Any, Any] = {
        "text.parse_math": False,
        "svg.fonttype": "none",
        "pdf.fonttype": 42,
        "font.size": 9,
    }
    with matplotlib.rc_context(style):
        figure = Figure(figsize=size, layout=layout)
        yield figure
        with replacing(path) as temporary:
            figure.savefig(
                temporary,
                format=kind,
                dpi=min(150, _LARGEST_SIDE / max(size)),
                bbox_inches="tight",
                metadata={"Subject" if kind == "pdf" else "Description": made_with},
            )

"""Fills and saves an openpyxl workbook so that a full disk is one ordinary `OSError`."""

import io
import tempfile
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from typing import Any


def fill_and_save(book: Any, page: Any, rows: Iterable[list[Any]], path: Path) -> None:
    """`page` is the only sheet of a write-only `book`. openpyxl keeps it in a temporary file."""
    try:
        for row in rows:
            page.append(row)
        page.close()
    except BaseException as error:
        # Left open, the sheet would fail again, with a traceback, when Python collects it.
        with suppress(Exception):
            page.close()
        if type(error).__name__ == "SerialisationError":  # from lxml, which openpyxl may use
            reason = f"its temporary file in {tempfile.gettempdir()} cannot be written ({error})"
            raise OSError(reason) from error
        raise
    packed = io.BytesIO()  # openpyxl would leave its archive open, too
    book.save(packed)
    path.write_bytes(packed.getbuffer())

"""The saved state of a job that can be resumed."""

import json
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from gpualign._util.outputs import check_replaceable, write_text
from gpualign._util.textfiles import file_errors, read_json
from gpualign.errors import InputError
from gpualign.version import __version__

VERSION = 1
_HEAD = 200  # bytes, within which a checkpoint names its format


@dataclass(frozen=True)
class Checkpoint:
    path: Path
    kind: str

    def save(self, identity: str, state: dict[str, Any]) -> None:
        """`identity` is a digest of the job's inputs and settings."""
        head = {"format": self._format, "version": VERSION, "written_by": f"gpualign {__version__}"}
        write_text(self.path, json.dumps({**head, "job": identity, "state": state}))

    def load(self, identity: str) -> dict[str, Any] | None:
        """None if there is no checkpoint. One of another job is refused."""
        if not self.path.exists():
            return None
        self._check_kind()
        try:
            document = dict(read_json(self.path))
        except (TypeError, ValueError):
            document = {}
        version = document.get("version")
        if isinstance(version, int) and version > VERSION:
            raise InputError(f"{self.path} is in a later format. Upgrade gpualign to resume it.")
        if version != VERSION or not isinstance(document.get("state"), dict):
            raise InputError(f"{self.path} is damaged. Discard it with `restart`.")
        if document.get("job") != identity:
            raise InputError(
                f"{self.path} belongs to an unfinished job with other inputs or settings. Run that job "
                "again to finish it, choose another output, or discard it with `restart`."
            )
        return dict(document["state"])

    def discard(self) -> None:
        """Remove the checkpoint, even a damaged one, but never another file of that name."""
        if self.path.exists():
            self._check_kind()
            check_replaceable(self.path)
            with file_errors("remove", self.path):
                self.path.unlink(missing_ok=True)

    def _check_kind(self) -> None:
        """It looks for the format's name without parsing, because the file may have been cut short."""
        with file_errors("read", self.path), self.path.open("rb") as file:
            start = file.read(_HEAD).lstrip()
        if start and not (start.startswith(b"{") and f'"{self._format}"'.encode() in start):
            raise InputError(
                f"{self.path} is not a checkpoint of this kind of job, and is left as it is. "
                "Move it away, or choose another name."
            )

    @property
    def _format(self) -> str:
        return f"gpualign-{self.kind}-checkpoint"

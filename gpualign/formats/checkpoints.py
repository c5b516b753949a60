"""The saved state of a job that can be resumed."""

import json
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from gpualign.errors import InputError
from gpualign.outputs import write_text
from gpualign.textfiles import read_json
from gpualign.version import __version__

VERSION = 1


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
        document = read_json(self.path)
        if not isinstance(document, dict) or document.get("format") != self._format:
            raise InputError(f"{self.path} is not a checkpoint of this kind of job. Move it away.")
        version = document.get("version")
        if isinstance(version, int) and version > VERSION:
            raise InputError(f"{self.path} is in a later format. Upgrade gpualign to resume it.")
        if version != VERSION or not isinstance(document.get("state"), dict):
            raise InputError(f"{self.path} is damaged. Discard it with restart (--restart).")
        if document.get("job") != identity:
            raise InputError(
                f"{self.path} belongs to an unfinished job with other inputs or settings. Run that job "
                "again to finish it, choose another output, or discard it with restart (--restart)."
            )
        return dict(document["state"])

    def remove(self) -> None:
        self.path.unlink(missing_ok=True)

    @property
    def _format(self) -> str:
        return f"gpualign-{self.kind}-checkpoint"

"""Lists or tries devices in a process of its own, since a broken runtime can end the process.

Run as `python -m gpualign.engine.choice.probe API [INDEX]`. The last line printed is the answer, in JSON.
"""

import json
import sys
from typing import Any

from gpualign.engine.checks.programs import basic_fault
from gpualign.engine.choice.devices import api_module, open_device
from gpualign.errors import BackendError


def _tried(api: str, index: int) -> dict[str, Any]:
    try:
        device = open_device(api, index)
    except BackendError:
        return {}  # opening did not end this process, so the parent may safely try for itself
    fault = basic_fault(device)
    return {"error": fault} if fault else {"result": True}


def main(api: str, index: str | None = None) -> None:
    try:
        if index is None:
            answer: dict[str, Any] = {"result": api_module(api).describe_devices()}
        else:
            answer = _tried(api, int(index))
    except Exception as error:
        answer = {"error": " ".join(str(error).split())[:300] or type(error).__name__}
    print("\n" + json.dumps(answer))


if __name__ == "__main__":
    main(*sys.argv[1:])

"""Lists or tries devices in a process of its own, since a broken runtime can end the process.

Run as `python -m gpualign.engine.probe API [INDEX]`. The last line printed is the answer, in JSON.
"""

import json
import sys

from gpualign.engine.devices import api_module, open_device
from gpualign.engine.selftest import known_answers


def main(api: str, index: str | None = None) -> None:
    try:
        if index is None:
            answer = {"result": api_module(api).describe_devices()}
        elif wrong := known_answers(open_device(api, int(index))):
            answer = {"error": f"it gives wrong answers for {wrong}"}
        else:
            answer = {"result": True}
    except Exception as error:
        answer = {"error": " ".join(str(error).split())[:300] or type(error).__name__}
    print("\n" + json.dumps(answer))


if __name__ == "__main__":
    main(*sys.argv[1:])

"""The running command's flags: showing them in messages, and refusing those with no effect."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import fields
from typing import Any

import typer

from gpualign.errors import refuse_unused
from gpualign.schemes import SchemeSettings

#: An option as a message names it: `name`, `name=value` or `name="value"`.
_OPTION = re.compile(r'`(?P<name>\w+)(?:="?(?P<value>[^`"]*)"?)?`')
_command: ContextVar[typer.Context] = ContextVar("command")


@contextmanager
def running(context: typer.Context) -> Iterator[None]:
    token = _command.set(context)
    try:
        yield
    finally:
        _command.reset(token)


def with_flags(message: object) -> str:
    """Rewrite the Python options in a message as the running command's flags.

    A command's parameter has the name of the Python option that it sets, so no list is needed.
    Text in backticks that names no option, such as a word in X-SAMPA, stays as it is.
    """
    parameters = {parameter.name: parameter for parameter in _command.get().command.params}

    def flag(match: re.Match[str]) -> str:
        name, value = match["name"], match["value"]
        if parameter := parameters.get(name):
            if value == "False" and parameter.secondary_opts:
                return str(parameter.secondary_opts[0])
            return str(parameter.opts[0]) + ("" if value in (None, "True") else f" {value}")
        if name in SchemeSettings.__annotations__:
            value = {"True": "true", "False": "false"}.get(value, value)
            return f"--set {name}" + ("" if value is None else f"={value}")
        return match[0]

    return _OPTION.sub(flag, str(message))


def refuse_flags(reason: str, *flags: Any) -> None:
    """Refuse any of these flags that the user has typed, even with its default value.

    Each is a parameter's name, or a group of options. `reason` follows "has no effect".
    """
    context = _command.get()
    for flag in flags:
        for name in [flag] if isinstance(flag, str) else [field.name for field in fields(flag)]:
            source = context.get_parameter_source(name)
            if source and source.name == "COMMANDLINE":
                refuse_unused(reason, **{name: True})

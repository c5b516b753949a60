"""What gpualign raises and warns of.

A message names an option in backticks, as Python has it: `form_column`, or `format="long"`.
The command line shows each such name as its own flag (see cli/flags.py).
"""

import difflib
import sys
import warnings
from collections.abc import Collection, Iterable
from numbers import Integral


class GpualignError(Exception):
    """A failure whose message is meant for the user."""


class InputError(GpualignError, ValueError):
    """A word, a file or a value cannot be used."""


class OptionError(InputError, TypeError):
    """There is no option of this name, or it would have no effect in this call."""


class TooLargeError(InputError, MemoryError):
    """The result would not fit in memory."""


class BackendError(GpualignError, RuntimeError):
    """A back end is missing or has failed."""


class InputNotice(UserWarning):
    """The input was used, but some of it may not mean what its author intended."""


def notify(message: str) -> None:
    """Issue an `InputNotice` that points at the caller's own line."""
    level, frame = 1, sys._getframe()
    while frame.f_back and frame.f_globals.get("__name__", "").startswith("gpualign."):
        level, frame = level + 1, frame.f_back
    warnings.warn(message, InputNotice, stacklevel=level)


def suggestion(name: object, known: Iterable[str]) -> str:
    """A sentence naming the known name that was probably meant, or else all of them."""
    by_lower = {candidate.lower(): candidate for candidate in known}
    close = difflib.get_close_matches(str(name).lower(), by_lower, n=1)
    if close:
        return f"Did you mean {by_lower[close[0]]!r}?"
    return f"Choose from: {', '.join(by_lower.values())}."


def _named(option: str) -> str:
    """An option's name gets backticks. A description such as "The extension" does not."""
    return f"`{option}`" if option.isidentifier() and option.islower() else option


def refuse_unused(reason: str, **options: object) -> None:
    """Refuse the first of these options that is not None. `reason` follows "has no effect"."""
    for name, value in options.items():
        if value is not None:
            raise OptionError(f"`{name}` has no effect {reason}. Leave it out.")


def check_choice(option: str, value: object, choices: Collection[str]) -> str:
    """Return `value` if it is one of `choices`."""
    if isinstance(value, str) and value in choices:
        return value
    raise InputError(f"{_named(option)} cannot be {value!r}. {suggestion(value, choices)}")


def check_count(option: str, value: object, least: int = 1) -> int:
    """Return `value` if it is a whole number, and not too small."""
    if isinstance(value, bool) or not isinstance(value, Integral) or int(value) < least:
        raise InputError(
            f"{_named(option)} must be a whole number of at least {least}, not {value!r}."
        )
    return int(value)


def some_of(items: Collection[object], most: int = 5) -> str:
    """The first few items, for a message, and how many more there are."""
    shown = ", ".join(str(item) for item, _ in zip(items, range(most), strict=False))
    return shown if len(items) <= most else f"{shown} and {len(items) - most:,} more"

"""What a reader is told about a file, and what it has to say about it."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from gpualign.errors import InputError, check_choice, notify, some_of


@dataclass(frozen=True)
class Hints:
    """The user's word on what a file leaves open."""

    language_column: str | None = None
    concept_column: str | None = None
    form_column: str | None = None
    #: What the rows of a wide sheet are: "languages" or "concepts".
    rows: str | None = None
    #: Which sheet of a workbook.
    sheet: str | None = None
    #: "asjp" where a wide sheet is in ASJP code, in which `~` does not part synonyms.
    alphabet: str | None = None

    def __post_init__(self) -> None:
        if self.rows is not None:
            check_choice("rows", self.rows, ("languages", "concepts"))


@dataclass(frozen=True)
class Trouble:
    what: str
    places: Sequence[object]
    mend: str
    #: Whether the file cannot be used until it is mended.
    fatal: bool

    def text(self, most: int) -> str:
        places = f": {some_of(self.places, most)}" if self.places else ""
        return f"{self.what}{places}. {self.mend}".strip()


@dataclass
class Report:
    """Readers gather their troubles here, so that the user hears of them all at once."""

    source: str
    #: How the file was read, as names and values.
    facts: dict[str, str] = field(default_factory=dict)
    troubles: list[Trouble] = field(default_factory=list)

    def note(
        self, what: str, places: Sequence[object], mend: str = "", *, fatal: bool = False
    ) -> None:
        """Record a trouble, if there are any `places` where it occurs."""
        if places:
            self.troubles.append(Trouble(what, places, mend, fatal))

    def note_lines(
        self, what: str, lines: Sequence[int], mend: str = "", *, fatal: bool = False
    ) -> None:
        self.note(f"{what} ({len(lines):,})", [f"line {line}" for line in lines], mend, fatal=fatal)

    def refusal(self, reason: str) -> InputError:
        """For a trouble that stops the reading itself."""
        return InputError(f"{self.source}: {reason}")

    def deliver(self) -> None:
        """Raise the fatal troubles, or else give notice of the others."""
        if fatal := [trouble.text(5) for trouble in self.troubles if trouble.fatal]:
            raise self.refusal("\n".join(fatal))
        if self.troubles:
            notify(f"{self.source}: " + "\n".join(trouble.text(5) for trouble in self.troubles))

"""Words with their languages and concepts."""

from collections import Counter
from collections.abc import Callable, Hashable, Iterable, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from gpualign.errors import check_choice
from gpualign.frames import data_frame
from gpualign.ragged import Array

#: The 40 most stable of the Swadesh 100 (Holman et al. 2008), by number.
ASJP_ITEMS = {
    1: "I", 2: "you", 3: "we", 11: "one", 12: "two", 18: "person", 19: "fish", 21: "dog",
    22: "louse", 23: "tree", 25: "leaf", 28: "skin", 30: "blood", 31: "bone", 34: "horn",
    39: "ear", 40: "eye", 41: "nose", 43: "tooth", 44: "tongue", 47: "knee", 48: "hand",
    51: "breast", 53: "liver", 54: "drink", 57: "see", 58: "hear", 61: "die", 66: "come",
    72: "sun", 74: "star", 75: "water", 77: "stone", 82: "fire", 85: "path", 86: "mountain",
    92: "night", 95: "full", 96: "new", 100: "name",
}  # fmt: skip


def occurrences(keys: Iterable[Hashable]) -> list[int]:
    """For each key, how many times it has occurred so far, counting itself."""
    seen: Counter[Hashable] = Counter()
    found = []
    for key in keys:
        seen[key] += 1
        found.append(seen[key])
    return found


class Cognate(NamedTuple):
    """A word, or some of its morphemes, as a member of a cognate set."""

    row: int
    set: str
    #: Which morphemes, counted from 0; None for the whole word.
    morphemes: tuple[int, ...] | None = None
    #: The row of an existing alignment, with spaces between its cells.
    alignment: str = ""
    #: Or which pieces between the form's spaces, counted from 0, where a set applies to segments.
    segments: tuple[int, ...] | None = None


@dataclass(frozen=True, eq=False, repr=False)
class Wordlist:
    """Rows of a language, a concept and a form, as `read_wordlist` returns them."""

    ids: list[str]
    #: As the file has them. A missing word is an empty string.
    forms: list[str]
    #: Each once, and for each row the index of its own.
    languages: list[str]
    language_of: Array
    concepts: list[str]
    concept_of: Array
    loans: Array
    #: Whether spaces part segments, where the file's format or the column's name tells.
    segmented: bool | None = None
    #: "asjp" if the format tells that the forms are in ASJP code.
    alphabet: str | None = None
    #: The ordinary spelling of each form, where the file has one.
    spellings: list[str] | None = None
    #: For messages: where the rows came from, and each one's line there.
    source: str = ""
    lines: Sequence[int] = ()
    #: Every column of the file by its name, for a file that has a row for each word.
    table: dict[str, list[str]] = field(default_factory=dict)
    #: Reads the cognate sets, which most jobs do not need.
    find_cognates: Callable[[], list[Cognate]] = list

    def __len__(self) -> int:
        return len(self.forms)

    def __repr__(self) -> str:
        return (
            f"<{len(self):,} words of {len(self.languages):,} languages "
            f"for {len(self.concepts):,} concepts>"
        )

    @cached_property
    def cognates(self) -> list[Cognate]:
        return self.find_cognates()

    def row_name(self, row: int) -> str:
        line, name = self.lines[row], self.ids[row]
        return f"line {line}" if name == str(line) else f"line {line} ({name})"

    def about(self) -> dict[str, Sequence[str]]:
        """What is known of each row beside its form."""
        found: dict[str, Sequence[str]] = {"id": self.ids}
        for kind, names, numbers in (
            ("language", self.languages, self.language_of),
            ("concept", self.concepts, self.concept_of),
        ):
            if any(names):
                found[kind] = np.array(names, object)[numbers].tolist()
        return found | ({"spelling": self.spellings} if self.spellings else {})

    def __getstate__(self) -> dict[str, Any]:
        return {**vars(self), "find_cognates": self.cognates.copy}

    def select(
        self, *, languages: Iterable[str] | None = None, concepts: Iterable[str] | None = None
    ) -> "Wordlist":
        """The rows of only these languages and concepts. `concepts="asjp40"` is ASJP's short list."""
        if concepts == "asjp40":
            standard = {name.casefold() for name in ASJP_ITEMS.values()}
            concepts = [name for name in self.concepts if name.casefold() in standard]
        changes: dict[str, Any] = {}
        keep = np.ones(len(self), bool)
        for kind, wanted in (("language", languages), ("concept", concepts)):
            names, numbers = getattr(self, f"{kind}s"), getattr(self, f"{kind}_of")
            if wanted is not None:
                known = dict.fromkeys(names)
                given = [wanted] if isinstance(wanted, str) else wanted
                chosen = {check_choice(f"A {kind}", name, known) for name in given}
                kept = np.array([name in chosen for name in names], bool)
                keep &= kept[numbers]
                names = [name for name in names if name in chosen]
                numbers = (kept.cumsum() - 1)[numbers]
            changes |= {f"{kind}s": names, f"{kind}_of": numbers}
        rows = np.flatnonzero(keep).tolist()
        moved = {old: new for new, old in enumerate(rows)}

        def some(column: Sequence[Any]) -> list[Any]:
            return [column[row] for row in rows]

        return replace(
            self,
            **changes | {name: changes[name][keep] for name in ("language_of", "concept_of")},
            ids=some(self.ids),
            forms=some(self.forms),
            loans=self.loans[keep],
            spellings=self.spellings and some(self.spellings),
            lines=some(self.lines),
            table={name: some(column) for name, column in self.table.items()},
            find_cognates=lambda: [
                c._replace(row=moved[c.row]) for c in self.cognates if c.row in moved
            ],
        )

    def to_pandas(self) -> Any:
        return data_frame(
            {
                **{name.upper(): column for name, column in self.about().items()},
                "TOKENS" if self.segmented else "FORM": self.forms,
                "LOAN": self.loans,
            }
        )

"""A lesson file cut into sections, before their fields are checked."""

import re
from dataclasses import dataclass, field
from pathlib import Path

from arithnet.course.lessons.lesson import StepKind
from arithnet.errors import ArithnetError, one_line, printable

_LIVE = ("open", "controls", "try", "figure", "result", "expect")
FIELDS: dict[StepKind | None, tuple[str, ...]] = {
    None: ("aims", "minutes", "mistakes", "takeaway"),  # before the first step
    StepKind.READ: (),
    StepKind.PREDICT: (),
    StepKind.RUN: _LIVE,
    StepKind.CHALLENGE: (*_LIVE, "goal", "hint", "solution"),
    StepKind.QUESTION: ("answer", "choose", "within", "why", "hint", "result"),
    StepKind.EXPLAIN: ("rubric", "marks"),
    StepKind.CODE: ("exercise", "hint", "result"),
}
FIELDS |= {kind: (*FIELDS[kind], "formerly", "retired") for kind in StepKind}


class LessonError(ArithnetError):
    """A mistake in a lesson, with its file and line."""

    def __init__(self, path: Path, line: int, cause: str) -> None:
        super().__init__(f"{printable(str(path))}:{line}: {one_line(cause)}")
        self.line, self.cause = line, cause


@dataclass
class Entry:
    """A `Name: value` line, or an option, with the lines that continue it."""

    name: str
    parts: list[str]
    line: int
    code: list[str] = field(default_factory=list)

    @property
    def value(self) -> str:
        return "\n".join([" ".join(self.parts).replace(" \n", "\n"), *self.code]).strip()


@dataclass
class Section:
    """A heading and what stands under it. The first is the title, and has no kind."""

    kind: StepKind | None
    title: str
    line: int
    prose: list[str] = field(default_factory=list)
    entries: list[Entry] = field(default_factory=list)

    @property
    def text(self) -> str:
        return "\n".join(self.prose).strip("\n")

    @property
    def choices(self) -> list[Entry]:
        return [entry for entry in self.entries if entry.name.endswith("option")]

    def named(self, name: str) -> list[Entry]:
        return [entry for entry in self.entries if entry.name == name]

    def value(self, name: str) -> str:
        return " ".join(entry.value for entry in self.named(name))

    def line_of(self, name: str) -> int:
        return next((entry.line for entry in self.named(name)), self.line)


def plain_lines(text: str) -> list[str]:
    """The lines, with a word processor's odd spaces made plain and control characters spelt out."""
    text = "\n".join(text.splitlines()).expandtabs(4).replace("\ufeff", "")
    return [printable(line).rstrip() for line in re.sub(r"[^\S \n]", " ", text).split("\n")]

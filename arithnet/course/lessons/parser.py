"""From a lesson's Markdown file to a `Lesson`. docs/writing-lessons.md describes the format."""

import re
import unicodedata
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path

from arithnet.course.lessons.activities import Activity, parse_activity
from arithnet.course.lessons.conditions import Condition, parse_condition
from arithnet.course.lessons.exercises import EXERCISES
from arithnet.course.lessons.lesson import LETTERS, Lesson, Option, Step, StepKind, normalise_text
from arithnet.errors import ArithnetError, one_line, printable
from arithnet.parsing import choose, parse_quantity
from arithnet.storage.text import decode, read_bytes

_LIVE = ("open", "controls", "try", "figure", "result", "expect")
FIELDS: dict[StepKind | None, tuple[str, ...]] = {
    None: ("aims", "minutes", "mistakes"),  # before the first step
    StepKind.READ: (),
    StepKind.PREDICT: (),
    StepKind.RUN: _LIVE,
    StepKind.CHALLENGE: (*_LIVE, "goal", "hint", "solution"),
    StepKind.QUESTION: ("answer", "within", "why", "hint", "result"),
    StepKind.EXPLAIN: ("rubric",),
    StepKind.CODE: ("exercise", "hint", "result"),
}
REQUIRED = {
    StepKind.RUN: ("open",),
    StepKind.CHALLENGE: ("open", "goal", "solution"),
    StepKind.CODE: ("exercise",),
}

_ANY_FIELD = "|".join({name for names in FIELDS.values() for name in names})
_FIELD = re.compile(rf"\s*({_ANY_FIELD}) ?:(.*)", re.IGNORECASE)
_HEADING = re.compile(r" ?##(?!#)\s*([^:]*):?(.*)")
_ODD_SPACE = re.compile(r"[^\S \n]")
_OPTION = re.compile(r"\s*[-*+•–—·]\s+(?:\[\s*([xX✓]?)\s*\]\s*)?(.+)")


class LessonError(ArithnetError):
    """A mistake in a lesson, with its file and line."""

    def __init__(self, path: Path, line: int, cause: str) -> None:
        super().__init__(f"{printable(str(path))}:{line}: {one_line(cause)}")


@dataclass
class _Entry:
    """A `Name: value` line, or an option, with the lines that continue it."""

    name: str
    parts: list[str]
    line: int

    @property
    def value(self) -> str:
        return " ".join(self.parts).strip()


@dataclass
class _Section:
    kind: StepKind | None
    title: str
    line: int
    prose: list[str] = field(default_factory=list)
    entries: list[_Entry] = field(default_factory=list)

    def named(self, name: str) -> list[_Entry]:
        return [entry for entry in self.entries if entry.name == name]

    def value(self, name: str) -> str:
        return " ".join(entry.value for entry in self.named(name))

    def line_of(self, name: str) -> int:
        return next((entry.line for entry in self.named(name)), self.line)


def lesson_id(path: Path) -> str:
    """The file's name without its leading number, so that renumbering loses no progress."""
    name = unicodedata.normalize("NFC", path.stem)  # macOS may keep an accent apart from its letter
    return printable(re.sub(r"^\d+[-_ .]+", "", name).lower().replace(" ", "-"))


def read_lesson(path: Path) -> Lesson:
    return _Reader(path).lesson()


class _Reader:
    def __init__(self, path: Path) -> None:
        self.path = path
        self.warnings: list[str] = []

    def warn(self, line: int, cause: str) -> None:
        self.warnings.append(str(LessonError(self.path, line, f"Warning: {cause}")))

    @contextmanager
    def at(self, line: int) -> Iterator[None]:
        try:
            yield
        except ArithnetError as error:
            raise LessonError(self.path, line, str(error)) from error

    def lesson(self) -> Lesson:
        with self.at(1):
            text, warnings = decode(read_bytes(self.path), self.path.name)
        for warning in warnings:
            self.warn(1, warning)
        head, *sections = self._sections(text)
        if not sections:
            raise LessonError(
                self.path, head.line, "There is no step. One starts '## Read: Title'."
            )
        if introduction := "\n".join(head.prose).strip():
            sections.insert(0, _Section(StepKind.READ, head.title, head.line, [introduction]))
        steps = [self._step(section) for section in sections]
        first_lines: dict[str, int] = {}
        for step in steps:
            if (first := first_lines.setdefault(step.key, step.line)) != step.line:
                raise LessonError(self.path, step.line, f"This repeats line {first}. Retitle one.")
        notes = {name: head.value(name) for name in FIELDS[None] if head.named(name)}
        return Lesson(
            lesson_id(self.path), head.title, self.path, tuple(steps), notes, tuple(self.warnings)
        )

    def _sections(self, text: str) -> list[_Section]:
        sections: list[_Section] = []
        continuing, fence_line = False, 0
        tidy = _ODD_SPACE.sub(" ", "\n".join(text.splitlines()).expandtabs(4).replace("\ufeff", ""))
        for number, raw in enumerate(tidy.split("\n"), start=1):
            line = printable(raw).rstrip()
            if line.count("```") == 1 and line.lstrip().startswith("```"):
                fence_line = 0 if fence_line else number
            try:  # not `at`, which is slow over a million lines
                if not sections:
                    sections += [_title(line, number)] if line else []
                elif fence_line or not line:
                    sections[-1].prose.append(line)
                    continuing = False
                elif heading := _HEADING.fullmatch(line):
                    kind = StepKind(choose(heading[1], StepKind, "kind of step called"))
                    sections.append(_Section(kind, heading[2].strip() or kind.title(), number))
                    continuing = False
                else:
                    continuing = _add_line(sections[-1], line, number, continuing)
            except ArithnetError as error:
                raise LessonError(self.path, number, str(error)) from error
        if fence_line:
            raise LessonError(self.path, fence_line, "This ``` is never closed by another.")
        if not sections:
            raise LessonError(self.path, 1, "The file is empty.")
        return sections

    def _step(self, section: _Section) -> Step:
        assert section.kind
        with self.at(section.line):
            for name in REQUIRED.get(section.kind, ()):
                if not section.value(name):
                    raise ArithnetError(
                        f"A {section.kind} step needs a line '{name.title()}: ...'."
                    )
        activity = self._activity(section)
        exercise, within = "", 0.0
        with self.at(section.line_of("exercise")):
            if section.kind is StepKind.CODE:
                exercise = choose(section.value("exercise"), EXERCISES, "exercise")
        with self.at(section.line_of("within")):
            within = parse_quantity(section.value("within") or "0")
            if within < 0:
                raise ArithnetError("'Within:' is a distance, so it cannot be negative.")
        return Step(
            section.kind,
            section.title,
            "\n".join(section.prose).strip("\n"),
            section.line,
            options=self._options(section),
            answers=tuple(entry.value for entry in section.named("answer")),
            within=within,
            within_is_percentage="%" in section.value("within"),
            activity=activity,
            figure=section.value("figure"),
            expect=self._condition(section, "expect"),
            goal=self._condition(section, "goal"),
            hints=tuple(entry.value for entry in section.named("hint")),
            solution=section.value("solution"),
            result=section.value("result"),
            rubric=section.value("rubric"),
            exercise=exercise,
        )

    def _activity(self, section: _Section) -> Activity | None:
        if not section.named("open"):
            return None
        with self.at(section.line_of("open")):
            activity = parse_activity(section.value("open"))
        for name in ("controls", "try"):
            with self.at(section.line_of(name)):
                activity = activity.with_field(name, section.value(name))
        if section.kind is StepKind.CHALLENGE:
            with self.at(section.line_of("solution")):
                activity.solved(section.value("solution"))
        return activity

    def _condition(self, section: _Section, name: str) -> Condition | None:
        for entry in section.named(name):
            with self.at(entry.line):
                parse_condition(entry.value)
        texts = [entry.value for entry in section.named(name)]
        return parse_condition(" and ".join(texts)) if texts else None

    def _options(self, section: _Section) -> tuple[Option, ...]:
        options: list[Option] = []
        for entry in section.entries:
            if entry.name in ("option", "right option"):
                options.append(Option(entry.value, entry.name == "right option"))
            elif entry.name == "why" and options:
                options[-1] = options[-1]._replace(why=entry.value)
        with self.at(section.line):
            distinct = len({normalise_text(option.text) for option in options})
            if options and not 2 <= distinct == len(options) <= len(LETTERS):
                raise ArithnetError(f"Give from 2 to {len(LETTERS)} choices, all different.")
            marked = any(option.right for option in options) if options else section.value("answer")
            if section.kind is StepKind.QUESTION and not marked:
                raise ArithnetError("Mark the right choice with [x], or else give an 'Answer:'.")
        return tuple(options)


def _title(line: str, number: int) -> _Section:
    if not (title := re.fullmatch(r"\s*#(?!#)\s*(.+)", line)):
        raise ArithnetError("A lesson is plain text that starts with '# ' and its title.")
    return _Section(None, title[1], number)


def _add_line(section: _Section, line: str, number: int, continuing: bool) -> bool:
    """File a line as a field, a choice or prose. True if the next line could continue it."""
    named, option = _FIELD.fullmatch(line), _OPTION.fullmatch(line)
    if named and named[1].lower() in FIELDS[section.kind]:
        section.entries.append(_Entry(named[1].lower(), [named[2].strip()], number))
    elif named and named[1].lower() in ("answer", "solution", "rubric", "goal", "open"):
        raise ArithnetError(
            f"A {section.kind or 'lesson'} step has no '{named[1]}:', and students would see it."
        )
    elif option and section.kind and section.kind.takes_answer:
        section.entries.append(
            _Entry("right option" if option[1] else "option", [option[2]], number)
        )
    elif continuing:
        section.entries[-1].parts.append(line.strip())
    else:
        section.prose.append(line)
        return False
    return True

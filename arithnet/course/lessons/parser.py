"""From a lesson's Markdown file to a `Lesson`. docs/writing-lessons.md describes the format."""

import math
import re
import unicodedata
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import TypeVar

from arithnet.course.lessons.activities import Activity, parse_activity
from arithnet.course.lessons.conditions import Condition, parse_condition
from arithnet.course.lessons.exercises import EXERCISES
from arithnet.course.lessons.former_keys import read_histories, shipped_histories
from arithnet.course.lessons.lesson import (
    DEFAULT_MARKS,
    LETTERS,
    MAX_MARKS,
    Lesson,
    Option,
    Step,
    StepHistory,
    StepKind,
)
from arithnet.course.lessons.markdown import read_lines
from arithnet.course.lessons.sectioning import read_sections
from arithnet.course.lessons.sections import (
    CHOICES,
    FIELDS,
    WARNING,
    LessonError,
    LessonSection,
    plain_lines,
)
from arithnet.course.lessons.typed_answers import normalise_text, read_tolerance
from arithnet.course.lessons.version_1 import version_1_sections
from arithnet.errors import ArithnetError, printable
from arithnet.experiments.settings import Bool
from arithnet.storage.text import decode, read_bytes
from arithnet.text.parsing import choose, parse_int

T = TypeVar("T")

INTRODUCTION = "(introduction)"  # the Id of the prose under the title, which no one can type
REQUIRED = {
    StepKind.RUN: ("open",),
    StepKind.CHALLENGE: ("open", "goal", "solution"),
    StepKind.CODE: ("exercise",),
}


def lesson_id(path: Path) -> str:
    """The file's name without its leading number, so that renumbering loses no progress."""
    name = unicodedata.normalize("NFC", path.stem)  # macOS may keep an accent apart from its letter
    return printable(re.sub(r"^\d+[-_ .]+", "", name).lower().replace(" ", "-"))


def read_lesson(path: Path) -> Lesson:
    return _Reader(path).lesson()


class _Reader:
    """Reads one file, and collects the warnings for its author."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self.warnings: list[str] = []
        with self.at(1):
            text, self.encoding_doubts = decode(read_bytes(path), path.name)
        for warning in self.encoding_doubts:
            self.warn(1, warning)
        self.lines = plain_lines(text)

    def warn(self, line: int, cause: str) -> None:
        self.warnings.append(str(LessonError(self.path, line, WARNING + cause)))

    @contextmanager
    def at(self, line: int) -> Iterator[None]:
        try:
            yield
        except ArithnetError as error:
            raise LessonError(self.path, line, str(error)) from error

    def lesson(self) -> Lesson:
        try:
            lesson = self._lesson(read_sections(read_lines(self.lines), self.path, self.warn))
        except LessonError as error:
            lesson = self._as_version_1(error, self._lesson)
        doubts = tuple(self.encoding_doubts)
        return replace(lesson, warnings=tuple(self.warnings), encoding_doubts=doubts)

    def _as_version_1(
        self, error: LessonError, read: Callable[[list[LessonSection]], T | None]
    ) -> T:
        """What is wrong as Markdown but loaded in version 1 is kept, as it may be in use."""
        with suppress(LessonError):
            if (old := version_1_sections(self.lines)) and (result := read(old)):
                self.warn(
                    error.line,
                    f"{error.cause} Until it is mended, it is read as plain lines, and "
                    "students may see comments and bold fields.",
                )
                return result
        raise error

    def _step_either_way(self, section: LessonSection) -> Step:
        try:
            return self._step(section)
        except LessonError as error:
            return self._as_version_1(
                error,
                lambda old: next((self._step(s) for s in old[1:] if s.line == section.line), None),
            )

    def _lesson(self, sections: list[LessonSection]) -> Lesson:
        head, *sections = sections
        if not sections:
            cause = "There is no step. One starts '## Read: Title'."
            raise LessonError(self.path, head.line, cause)
        if introduction := head.text.strip():
            first = LessonSection(StepKind.READ, head.title, head.line, [introduction])
            first.id = INTRODUCTION if any(each.id for each in sections) else ""
            sections.insert(0, first)
        steps = [*map(self._step_either_way, sections)]
        self._check_distinct(steps)
        if all(step.is_retired for step in steps):
            raise LessonError(self.path, head.line, "Every step is retired. Keep at least one.")
        shipped = shipped_histories().get(lesson_id(self.path), {})
        steps = [step.with_history(shipped.get(step.key, StepHistory())) for step in steps]
        return Lesson(
            lesson_id(self.path),
            head.title,
            self.path,
            tuple(step for step in steps if not step.is_retired),
            {name: head.value(name) for name in FIELDS[None] if head.named(name)},
            retired=tuple(step for step in steps if step.is_retired),
            read_histories=partial(read_histories, self.lines, sections),
        )

    def _check_distinct(self, steps: list[Step]) -> None:
        """Even with Ids, two steps may not have the same words, as older work goes by those."""
        lines: dict[str, int] = {}
        for step in steps:
            if (line := lines.setdefault(step.key, step.line)) != step.line and step.id:
                cause = f"This has the Id of the step at line {line}. Give the newer step another."
                raise LessonError(self.path, step.line, cause)
            if (line := lines.setdefault(step.wording_key, step.line)) != step.line:
                raise LessonError(self.path, step.line, f"This repeats line {line}. Retitle one.")

    def _step(self, section: LessonSection) -> Step:
        assert section.kind
        with self.at(section.line):
            for name in REQUIRED.get(section.kind, ()):
                if not section.value(name):
                    line = f"{name.title()}: ..."
                    raise ArithnetError(f"A {section.kind} step needs a line '{line}'.")
        activity = self._activity(section)
        exercise = ""
        with self.at(section.line_of("exercise")):
            if section.kind is StepKind.CODE:
                exercise = choose(section.value("exercise"), EXERCISES, "exercise")
        with self.at(section.line_of("within")):
            read_tolerance(section.value("within") or "0")
        with self.at(section.line_of("retired")):
            is_retired = Bool().parse(section.value("retired").rstrip(".") or "no")
        with self.at(section.line_of("marks")):
            out_of = parse_int(section.value("marks") or DEFAULT_MARKS, within=(1, MAX_MARKS))
        options, how_many = self._options(section), section.value("choose").strip(" .").lower()
        if sum(each.right for each in options) > 1 and not how_many:
            self.warn(
                section.line,
                "Any one of the ticked choices counts. Say 'Choose: any', or 'Choose: all'.",
            )
        step = Step(
            section.kind,
            section.title,
            section.text,
            section.line,
            section.id,
            options=options,
            wants_all=bool(options) and how_many == "all",
            answers=tuple(entry.value for entry in section.named("answer")),
            within=section.value("within"),
            activity=activity,
            figure=section.value("figure"),
            expect=self._condition(section, "expect"),
            goal=self._condition(section, "goal"),
            hints=tuple(entry.value for entry in section.named("hint")),
            solution=section.value("solution"),
            result=section.value("result"),
            rubric=section.value("rubric"),
            out_of=out_of,
            exercise=exercise,
            former_keys=self._former_keys(section),
            is_retired=is_retired,
        )
        for entry, answer in zip(section.named("answer"), step.typed_answers, strict=True):
            for warning in answer.warnings:
                self.warn(entry.line, warning)
        if step.within and not any(each.number for each in step.typed_answers if not options):
            self.warn(section.line_of("within"), "'Within:' is not used, as no number is typed.")
        return step

    def _former_keys(self, section: LessonSection) -> tuple[str, ...]:
        first_choice = next((each.line for each in section.choices), math.inf)
        entries = [each for each in section.named("formerly") if each.line < first_choice]
        for entry in entries:  # a later one is a choice's
            if not re.fullmatch(rf"[0-9a-f]{{12}}|{section.kind}-[^\s/\\]+", entry.value):
                cause = "A step's 'Formerly:' takes the key that 'lessons grade' prints."
                raise LessonError(self.path, entry.line, cause)
        return tuple(entry.value for entry in entries)

    def _activity(self, section: LessonSection) -> Activity | None:
        if not section.named("open"):
            return None
        with self.at(section.line_of("open")):
            activity = parse_activity(section.value("open"), self.path.parent)
        for name in ("controls", "try"):
            with self.at(section.line_of(name)):
                activity = activity.with_field(name, section.value(name))
        if section.kind is StepKind.CHALLENGE:
            with self.at(section.line_of("solution")):
                activity.solved(section.value("solution"))
        return activity

    def _condition(self, section: LessonSection, name: str) -> Condition | None:
        for entry in section.named(name):
            with self.at(entry.line):
                parse_condition(entry.value)
        texts = [entry.value for entry in section.named(name)]
        return parse_condition(" and ".join(texts)) if texts else None

    def _options(self, section: LessonSection) -> tuple[Option, ...]:
        options: list[Option] = []
        for entry in section.entries:
            if entry.name in CHOICES:
                options.append(Option(entry.value, entry.name == "right option"))
            elif entry.name == "why" and options:
                options[-1] = options[-1]._replace(why=entry.value)
            elif entry.name == "formerly" and options:
                texts = (*options[-1].former_texts, entry.value)
                options[-1] = options[-1]._replace(former_texts=texts)
        with self.at(section.line):
            distinct = len({normalise_text(option.text) for option in options})
            if options and not (
                2 <= distinct == len(options) <= len(LETTERS) and all(o.text for o in options)
            ):
                raise ArithnetError(f"Give from 2 to {len(LETTERS)} choices, all different.")
            marked = any(option.right for option in options) if options else section.value("answer")
            if section.kind is StepKind.QUESTION and not marked:
                raise ArithnetError("Mark the right choice with [x], or else give an 'Answer:'.")
        return tuple(options)

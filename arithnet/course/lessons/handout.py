"""A lesson as plain text, for printing or a screen reader."""

import re
import textwrap

from arithnet.course.lessons.exercises import EXERCISES
from arithnet.course.lessons.lesson import LETTERS, Lesson, Step, StepKind
from arithnet.course.lessons.prose import BULLET, parse_prose, unmarked
from arithnet.text.formatting import fill


def handout(lesson: Lesson, answers: bool = False) -> str:
    """The printable lesson. With `answers` it has the results, hints and solutions too."""
    blocks = [lesson.title.upper()]
    if answers:
        blocks += [
            wrapped_field(f"{name.capitalize()}: {note}") for name, note in lesson.notes.items()
        ]
    for number, step in enumerate(lesson.steps, start=1):
        blocks += [fill(f"{number}. {step.heading}"), _prose(step.text)]
        if step.wants_all:
            blocks.append("Choose all that apply.")
        for letter, option in zip(LETTERS, step.options, strict=False):
            first, *code = option.text.split("\n")
            line = f"{letter}) {first}"
            if answers and step.kind is StepKind.QUESTION:
                line += f" [right] {option.why}" if option.right else f" [{option.why or 'wrong'}]"
            blocks.append(wrapped_field("\n".join([line, *code])))
        if step.activity:
            blocks.append(f"Outside the app: {step.activity.command()}")
        if step.exercise:
            exercise = EXERCISES[step.exercise]
            blocks.append(textwrap.indent(exercise.solved if answers else exercise.starter, "    "))
        if answers:
            blocks += map(wrapped_field, teachers_notes(step))
    return "\n\n".join(block.rstrip() for block in blocks if block.strip()) + "\n"


def teachers_notes(step: Step) -> list[str]:
    notes = [
        *(("Hint", hint) for hint in step.hints),
        ("Solution", "" if step.options else step.worked_solution),
        ("Result", step.result),
        ("Rubric", step.rubric),
    ]
    return [f"{name}: {note}" for name, note in notes if note]


def wrapped_field(value: str) -> str:
    """A field or a choice: one paragraph, and then any list items or code."""
    first, *rest = value.split("\n")
    later = (
        fill(unmarked(line), "  ", "    ") if line.startswith(BULLET) else f"    {line}"
        for line in rest
    )
    return "\n".join([fill(unmarked(first)), *later])


def _prose(text: str) -> str:
    """A step's text without its marks, with each paragraph filled and code indented."""
    lines = text.split("\n")
    for token in reversed(parse_prose(text)):
        if token.map:
            lines[slice(*token.map)] = _plain_block(token.type, lines[slice(*token.map)])
    return "\n".join(lines)


def _plain_block(kind: str, lines: list[str]) -> list[str]:
    if kind == "paragraph_open":
        words = re.sub(r"^(\s*([-*+] |\d+[.)] |>))*\s*", "", lines[0])
        marks = lines[0].removesuffix(words)
        words = " ".join([words, *(line.lstrip(" >") for line in lines[1:])])
        return [fill(unmarked(words), marks, re.sub("[^>]", " ", marks))]
    if kind == "heading_open":
        return [unmarked(lines[0].strip("# "))]
    if kind == "tr_open":
        return [*map(unmarked, lines)]
    if kind == "fence":
        return [f"    {line}" for line in lines[1:-1]]
    return lines

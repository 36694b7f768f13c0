"""A lesson as plain text, for printing or a screen reader."""

import re
import textwrap

from arithnet.course.lessons.exercises import EXERCISES
from arithnet.course.lessons.lesson import LETTERS, Lesson, Step, StepKind
from arithnet.course.lessons.markdown import blocks_of
from arithnet.figures.formatting import fill


def handout(lesson: Lesson, answers: bool = False) -> str:
    """The printable lesson. With `answers` it has the results, hints and solutions too."""
    blocks = [lesson.title.upper()]
    if answers:
        blocks += [_wrapped(f"{name.capitalize()}: {note}") for name, note in lesson.notes.items()]
    for number, step in enumerate(lesson.steps, start=1):
        blocks += [fill(f"{number}. {step.kind.capitalize()}: {step.title}"), _prose(step.text)]
        if step.wants_all:
            blocks.append("Choose all that apply.")
        for letter, option in zip(LETTERS, step.options, strict=False):
            first, *code = option.text.split("\n")
            line = f"{letter}) {first}"
            if answers and step.kind is StepKind.QUESTION:
                line += f" [{'right' if option.right else option.why or 'wrong'}]"
            blocks.append(_wrapped("\n".join([line, *code])))
        if step.activity:
            blocks.append(f"Outside the app: {step.activity.command()}")
        if step.exercise:
            exercise = EXERCISES[step.exercise]
            blocks.append(textwrap.indent(exercise.solved if answers else exercise.starter, "    "))
        if answers:
            blocks += map(_wrapped, _for_the_teacher(step))
    return "\n\n".join(block.rstrip() for block in blocks if block.strip()) + "\n"


def _for_the_teacher(step: Step) -> list[str]:
    notes = [
        *(("Hint", hint) for hint in step.hints),
        ("Solution", "" if step.options else step.worked_solution),
        ("Result", step.result),
        ("Rubric", step.rubric),
    ]
    return [f"{name}: {note}" for name, note in notes if note]


def _wrapped(value: str) -> str:
    """A field or a choice: one paragraph, and then any code."""
    first, *code = value.split("\n")
    return "\n".join([fill(_unmarked(first)), *(f"    {line}" for line in code)])


def _prose(text: str) -> str:
    """A step's text with each paragraph and list item filled, and tables and code as they were."""
    lines = text.split("\n")
    for token in reversed(blocks_of(text)):
        if token.type == "paragraph_open" and token.map:
            first, *rest = lines[slice(*token.map)]
            words = re.sub(r"^(\s*([-*+] |\d+[.)] |>))*\s*", "", first)
            marks = first.removesuffix(words)
            words = " ".join([words, *(line.lstrip(" >") for line in rest)])
            lines[slice(*token.map)] = [fill(_unmarked(words), marks, re.sub("[^>]", " ", marks))]
    return "\n".join(lines)


def _unmarked(text: str) -> str:
    """Without the marks for bold and code. Stars within code stay."""
    return re.sub(r"`([^`]*)`|\*\*", lambda found: found[1] or "", text)

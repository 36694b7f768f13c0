"""A lesson as plain text, for printing or a screen reader."""

import textwrap

from arithnet.course.lessons.exercises import EXERCISES
from arithnet.course.lessons.lesson import LETTERS, Lesson, Step, StepKind
from arithnet.course.lessons.prose import BULLET, plain_prose, unmarked
from arithnet.text.formatting import fill


def handout(lesson: Lesson, answers: bool = False) -> str:
    """The printable lesson. With `answers` it has the results, hints and solutions too."""
    blocks = [lesson.title.upper()]
    if answers:
        blocks += [
            wrapped_field(f"{name.capitalize()}: {note}") for name, note in lesson.notes.items()
        ]
    for number, step in enumerate(lesson.steps, start=1):
        blocks += [fill(f"{number}. {step.heading}"), plain_prose(step.text, fill)]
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

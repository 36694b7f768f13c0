"""A lesson as plain text, for printing or a screen reader."""

import re
import textwrap

from arithnet.course.lessons.exercises import EXERCISES
from arithnet.course.lessons.lesson import LETTERS, Lesson, Step, StepKind
from arithnet.figures.formatting import fill


def handout(lesson: Lesson, answers: bool = False) -> str:
    """The printable lesson. With `answers` it has the results, hints and solutions too."""
    blocks = [lesson.title.upper()]
    if answers:
        blocks += [f"{name.capitalize()}: {note}" for name, note in lesson.notes.items()]
    for number, step in enumerate(lesson.steps, start=1):
        blocks += [f"{number}. {step.kind.capitalize()}: {step.title}", *step.text.split("\n\n")]
        if step.wants_all:
            blocks.append("Choose all that apply.")
        for letter, option in zip(LETTERS, step.options, strict=False):
            line = f"{letter}) {option.text}"
            if answers and step.kind is StepKind.QUESTION:
                line += f" [{'right' if option.right else option.why or 'wrong'}]"
            blocks.append(line)
        if step.activity:
            blocks.append(f"Outside the app: {step.activity.command()}")
        if step.exercise:
            exercise = EXERCISES[step.exercise]
            blocks.append(textwrap.indent(exercise.solved if answers else exercise.starter, "    "))
        if answers:
            blocks += _for_the_teacher(step)
    return "\n\n".join(_wrapped(block) for block in blocks if block.strip()) + "\n"


def _for_the_teacher(step: Step) -> list[str]:
    notes = [
        *(("Hint", hint) for hint in step.hints),
        ("Solution", "" if step.options else step.worked_solution),
        ("Result", step.result),
        ("Rubric", step.rubric),
    ]
    return [f"{name}: {note}" for name, note in notes if note]


def _wrapped(block: str) -> str:
    if block.startswith(("    ", "```", "Outside the app")):
        return block.rstrip()
    items = re.split(r"\n(?=- )", block.strip().replace("**", "").replace("`", ""))
    return "\n".join(map(fill, items))

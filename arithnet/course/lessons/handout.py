"""A lesson as plain text, for printing or a screen reader."""

import re
import textwrap

from arithnet.course.lessons.activities import Activity, Cards, Latent, Play, Train
from arithnet.course.lessons.exercises import EXERCISES
from arithnet.course.lessons.lesson import LETTERS, Lesson, Step, StepKind
from arithnet.experiments.catalogue import command_line
from arithnet.figures.formatting import fill


def handout(lesson: Lesson, answers: bool = False) -> str:
    """Results, hints and solutions are only in the teacher's copy, with `answers`."""
    blocks = [lesson.title.upper()]
    if answers:
        blocks += [f"{name.capitalize()}: {note}" for name, note in lesson.notes.items()]
    for number, step in enumerate(lesson.steps, start=1):
        blocks += [f"{number}. {step.kind.capitalize()}: {step.title}", *step.text.split("\n\n")]
        for letter, option in zip(LETTERS, step.options, strict=False):
            marked = f" [{'right' if option.right else option.why or 'wrong'}]"
            blocks.append(
                f"{letter}) {option.text}" + marked * (answers and step.kind is StepKind.QUESTION)
            )
        if step.activity:
            blocks.append(f"Outside the app: {_command(step.activity)}")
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


def _command(activity: Activity) -> str:
    match activity:
        case Train(recipe):
            return command_line(recipe)
        case Play(models):
            return f"arithnet fizzbuzz or arithnet calc, with --model {' or '.join(models)}"
        case Cards(number):
            return f"arithnet cards {number}"
        case Latent():
            return "arithnet latent shows the trained codes"
    options = dict.fromkeys(
        word for row in activity.rows for word in (f"--unit {row.unit}", f"--op {row.op}")
    )
    return f"arithnet arena --quick {' '.join(options)}"


def _wrapped(block: str) -> str:
    if block.startswith(("    ", "```", "Outside the app")):
        return block.rstrip()
    items = re.split(r"\n(?=- )", block.strip().replace("**", "").replace("`", ""))
    return "\n".join(map(fill, items))

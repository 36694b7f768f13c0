"""A lesson as a worksheet. A new page starts after each prediction, before anything settles it."""

import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import partial

from arithnet.course.lessons.activities import Activity
from arithnet.course.lessons.exercises import EXERCISES
from arithnet.course.lessons.goals import goal_sentences
from arithnet.course.lessons.handout import teachers_notes
from arithnet.course.lessons.lesson import LETTERS, Lesson, Step, StepKind
from arithnet.course.lessons.prose import prose_html, unmarked_field
from arithnet.course.lessons.terms import glossary
from arithnet.course.printing.html import document, figure_html, tag, wrap
from arithnet.figures.data import Figure
from arithnet.workers.pool import WorkerPool

Charts = Mapping[str, Sequence[Figure]]  # by step key

_LINES = {StepKind.EXPLAIN: 5, StepKind.CODE: 0, StepKind.READ: 0, StepKind.RUN: 2}
_KEY = r"(?:[a-z+-]|Space|Enter)(?![\w-])"
_PRESS_AND = re.compile(rf"\b(?:[Tt]hen p|P)ress {_KEY},?\s+and\s+(?!Enter|choose\s+\"paste)(\w)")
_ABOUT_KEYS = re.compile(
    rf"\b[Pp]ress\s+{_KEY}|\b(Space\s+takes|Page\s+Down|Scroll\s+down|key\s+\d|[vy]\s+(shows|copies))\b"
)


def draw_charts(
    lesson: Lesson, answers: bool, on_progress: Callable[[float, float], None]
) -> Charts:
    """Run what the steps open. Only the teacher's copy has a challenge as it is when solved."""

    def shown(step: Step, activity: Activity) -> Activity:
        return activity.solved(step.solution) if answers and step.goal else activity

    steps = [(step, shown(step, step.activity)) for step in lesson.steps if step.activity]
    with WorkerPool(max(len(steps), 1)) as pool:
        drawn = pool.map([partial(each.figures, step.figure) for step, each in steps], on_progress)
        return {step.key: figures for (step, _), figures in zip(steps, drawn, strict=True)}


def handout_html(lesson: Lesson, answers: bool, charts: Charts) -> str:
    parts = [tag("h1", lesson.title)]
    if answers:
        notes = lesson.notes.items()
        parts += [
            tag("p", f"{name.capitalize()}: {unmarked_field(text)}", "note") for name, text in notes
        ]
    else:
        parts.append(wrap("div", [tag("span", "Name"), tag("span", "Date")], "name"))
    for number, step in enumerate(lesson.steps, start=1):
        body = _step(step, answers, charts.get(step.key, ()))
        parts.append(wrap("section", [tag("h2", f"{number}. {step.heading}"), *body]))
        following = lesson.steps[number : number + 1]
        is_settled_next = following and following[0].kind is not StepKind.PREDICT
        if step.kind is StepKind.PREDICT and is_settled_next and not answers:
            parts.append(tag("p", "Make your prediction before you turn the page.", "turn"))
    return document(lesson.title, [*parts, *_words(lesson)])


def for_paper(text: str) -> str:
    """The text without its instructions for the app's keys."""
    paragraphs = []
    for paragraph in _PRESS_AND.sub(lambda found: found[1].upper(), text).split("\n\n"):
        is_code = paragraph.startswith(("    ", "```"))
        if _ABOUT_KEYS.search(paragraph) and not is_code:
            items = re.split(r"\n(?=[-*+] |\d+[.)] )", paragraph)
            paragraph = "\n".join(filter(None, map(_without_keys, items)))
        paragraphs.append(paragraph)
    return "\n\n".join(paragraphs)


def _without_keys(item: str) -> str:
    sentences = re.split(r"(?<=[.?!])\s+", item)
    return " ".join(each for each in sentences if not _ABOUT_KEYS.search(each))


def _step(step: Step, answers: bool, figures: Sequence[Figure]) -> Iterator[str]:
    has_keys = step.activity is not None or step.exercise
    yield prose_html(for_paper(step.text) if has_keys or step.kind is StepKind.READ else step.text)
    if step.wants_all:
        yield tag("p", "Choose all that apply.")
    if step.options:
        yield wrap("ul", _choices(step, answers), "choices")
    if step.goal:
        yield from (tag("p", each) for each in goal_sentences(step.goal, None))
    yield from map(figure_html, figures)
    if step.exercise:
        exercise = EXERCISES[step.exercise]
        yield tag("pre", exercise.solved if answers else exercise.starter)
    if answers:
        notes = [*teachers_notes(step), *([f"Marks: {step.out_of}"] if step.rubric else [])]
        yield from (tag("p", unmarked_field(for_paper(each)), "note") for each in notes)
    elif not step.options:
        if step.activity:
            yield tag("p", "What would you try?" if step.goal else "What do you see?", "small")
        yield wrap("div", [], "line") * _LINES.get(step.kind, 1)


def _choices(step: Step, answers: bool) -> Iterator[str]:
    is_marked = answers and step.kind is StepKind.QUESTION
    for letter, option in zip(LETTERS, step.options, strict=False):
        box = "☑" if is_marked and option.right else "☐"
        why = f" ({unmarked_field(option.why)})" if is_marked and option.why else ""
        yield tag("li", f"{box} {letter}) {unmarked_field(option.text)}{why}")


def _words(lesson: Lesson) -> list[str]:
    """The meanings of the terms that are introduced only in results, which a worksheet lacks."""
    results = " ".join(step.result for step in lesson.steps).lower()
    terms = [
        tag("p", f"{term}: {meaning}")
        for term, meaning in glossary().items()
        if re.search(rf"\*\*{re.escape(term.lower())}s?\*\*", results)
    ]
    return [wrap("section", [tag("h2", "Words"), *terms])] if terms else []

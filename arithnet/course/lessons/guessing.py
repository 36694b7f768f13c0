"""Whether the right choices can be told without reading them."""

from collections import Counter
from collections.abc import Iterator, Sequence

from arithnet.course.lessons.lesson import LETTERS, Lesson, Step, StepKind
from arithnet.course.lessons.sections import LessonError

FEW, MANY = 3, 8  # questions
TELLING_OF_FEW, TELLING_OF_MANY = 0.75, 0.55  # the share of them that a trick must get right


def guessing_warnings(lessons: Sequence[Lesson]) -> Iterator[str]:
    """Warnings that the right choices stand out, in each lesson and then in all together."""
    questions = [[step for step in each.steps if _has_one_right(step)] for each in lessons]
    for lesson, steps in zip(lessons, questions, strict=True):
        for trick in _tricks(steps):
            yield str(LessonError(lesson.path, steps[0].line, f"Warning: {trick}"))
    if sum(map(bool, questions)) > 1:
        for trick in _tricks([step for steps in questions for step in steps]):
            yield f"Warning, for these lessons together: {trick}"


def _has_one_right(step: Step) -> bool:
    return step.kind is StepKind.QUESTION and sum(each.right for each in step.options) == 1


def _tricks(steps: Sequence[Step]) -> Iterator[str]:
    if len(steps) < FEW:
        return
    counts = Counter(trait for step in steps for trait in _traits(step))
    for trait, count in counts.items():
        if count >= len(steps) * (TELLING_OF_MANY if len(steps) >= MANY else TELLING_OF_FEW):
            yield (
                f"The right choice is {trait} in {count} of {len(steps)} questions, "
                "so it can be guessed. Vary the choices' length and position."
            )


def _traits(step: Step) -> Iterator[str]:
    """What sets the right choice apart, other than being right."""
    at = [each.right for each in step.options].index(True)
    others = [len(each.text) for each in step.options if not each.right]
    yield f"in position {LETTERS[at]}"
    if len(step.options[at].text) > max(others):
        yield "the longest"
    if len(step.options[at].text) < min(others):
        yield "the shortest"

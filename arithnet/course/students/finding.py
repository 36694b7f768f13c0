"""Finding a step's record among those stored, though the lesson may have changed since."""

from collections.abc import Mapping
from dataclasses import replace

from arithnet.course.lessons.lesson import Lesson, Step, normalise_text
from arithnet.course.students.records import Record


def find_record(lesson: Lesson, step: Step, stored: Mapping[str, Record]) -> tuple[str, Record]:
    """The key that a step's record is stored under, and the record in the step's present words.

    A step with none gets its own key, and an empty record.
    """
    if step.key in stored:
        return step.key, stored[step.key]
    for key in step.former_keys:
        if key in stored and key not in lesson.keys:
            return key, replace(
                stored[key], tries=[_named_now(step, each) for each in stored[key].tries]
            )
    return step.key, Record()


def _named_now(step: Step, answer: str) -> str:
    former = {
        normalise_text(text): each.text for each in step.options for text in each.former_texts
    }
    return former.get(normalise_text(answer), answer)

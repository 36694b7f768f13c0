"""Finding a step's record among those stored, though the lesson may have changed since."""

from collections.abc import Mapping
from dataclasses import replace
from difflib import get_close_matches

from arithnet.course.lessons.lesson import BETWEEN_CHOICES, Lesson, Step, normalise_text, numbers_in
from arithnet.course.lessons.prose import unmarked_field
from arithnet.course.students.records import Record


def find_record(lesson: Lesson, step: Step, stored: Mapping[str, Record]) -> tuple[str, Record]:
    """The key that a step's record is stored under, and the record in the step's present words.

    A step with none gets its own key, and an empty record.
    """
    own = stored.get(step.key)
    if own and own.tries:
        return step.key, own
    strays = {key: record for key, record in stored.items() if key not in lesson.keys}
    for key in step.former_keys:
        if key in strays:
            return key, _reworded(step, strays[key])
    if own:
        return step.key, own
    for key, record in reversed(strays.items()):
        if set(record.labels) & set(lesson.labels_of(step)):
            record = _reworded(step, record)
            if all(map(step.picked, record.tries)) if step.options else not record.choices:
                return key, record
    return step.key, Record()


def _reworded(step: Step, record: Record) -> Record:
    def reword(answer: str) -> str:
        parts = answer.split(BETWEEN_CHOICES)
        return BETWEEN_CHOICES.join(_choice_now(step, part, record.choices) for part in parts)

    return replace(record, tries=[*map(reword, record.tries)])


def _choice_now(step: Step, answer: str, choices_then: list[str]) -> str:
    """What a stored choice is now called. If that cannot be told, it stays as it is."""
    for option in step.options:
        if _as_read(answer) in map(_as_read, option.former_texts):
            return option.text
    if step.option(answer):
        return answer
    if len(alike := [o.text for o in step.options if _as_read(o.text) == _as_read(answer)]) == 1:
        return alike[0]
    if not choices_then:
        return answer
    gone = [text for text in choices_then if not step.option(text)]
    new = [
        option.text
        for option in step.options
        if option.text not in choices_then and numbers_in(option.text) == numbers_in(answer)
    ]
    nearest = get_close_matches(answer, new, n=1)
    is_mutual = nearest and get_close_matches(nearest[0], gone, n=1) == [answer]
    return nearest[0] if is_mutual else answer


def _as_read(choice: str) -> str:
    return normalise_text(unmarked_field(choice))

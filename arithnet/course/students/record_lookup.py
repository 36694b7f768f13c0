"""Finding a step's record among those stored, though the lesson may have changed since."""

from collections.abc import Iterator, Mapping
from dataclasses import replace

from arithnet.course.lessons.lesson import (
    BETWEEN_CHOICES,
    MAX_MARKS,
    Lesson,
    Option,
    Step,
    StepKind,
    Wording,
)
from arithnet.course.lessons.rewording import answer_now, step_now
from arithnet.course.students.records import Record


def find_record(lesson: Lesson, step: Step, stored: Mapping[str, Record]) -> tuple[str, Record]:
    """The key that a step's record is stored under, and the record in the step's present words.

    A step with none gets its own key, and an empty record.
    """
    own = stored.get(step.key)
    if own and own.all_tries:
        if not step.id:
            return step.key, own
        return step.key, _with_earlier_try(lesson, step, _reworded(step, step.key, own), stored)
    strays = stored.keys() - lesson.keys
    if strays and (former := [key for key in lesson.recall(step).former_keys if key in strays]):
        key = max(former, key=lambda each: (bool(stored[each].all_tries), stored[each].done))
        # For files with no wordings: a key that is a hash of the present words means the same text.
        text = "" if key in step.former_keys and key != step.wording_key else step.text
        record = _reworded(lesson.recall(step), key, stored[key], text)
        if own and own.revealed:
            record.note_answer_shown()
            record.revealed = True
        return key, record
    if own:
        return step.key, own
    for key, old in reversed([*stored.items()]):
        if old.wording and not lesson.knows(key) and step_now(lesson, old.wording) is step:
            record = _reworded(step, key, old)
            if _means_the_same(step, record):
                return key, record
            return step.key, Record(revealed=old.revealed)
    return step.key, Record()


def deleted_steps(lesson: Lesson, stored: Mapping[str, Record]) -> Iterator[Step]:
    """The steps that a student did and the lesson no longer has, rebuilt from their records."""
    # One that was changed too much to follow, and then done again, is not counted twice.
    done_again = {
        (step.kind.value, step.title)
        for step in lesson.steps
        if (own := stored.get(step.key)) and (own.tries or own.runs)
    }
    for key, record in stored.items():
        then = record.wording
        if not (record.done and then) or lesson.knows(key) or step_now(lesson, then):
            continue
        right = record.last_try.split(BETWEEN_CHOICES)  # as a right try ends the tries
        if then.kind in tuple(StepKind) and (then.kind, then.title) not in done_again:
            yield Step(
                StepKind(then.kind),
                then.title,
                then.text,
                line=0,
                options=tuple(Option(each, each in right) for each in then.choices),
                answers=() if then.choices else (record.last_try,),
                wants_all=len(right) > 1,
                out_of=MAX_MARKS,
                former_keys=(key,),
                is_retired=True,
            )


def _with_earlier_try(
    lesson: Lesson, step: Step, own: Record, stored: Mapping[str, Record]
) -> Record:
    """A record with the first try of an older one, which a late `Formerly:` has linked to it."""
    if step.kind is not StepKind.QUESTION or own.first_key:
        return own
    for key in step.former_keys:
        if key in stored and key not in lesson.keys and stored[key].all_tries:
            first = _reworded(step, key, stored[key]).first_try
            return replace(own, try_before_reset=first, right_before_reset=step.is_right(first))
    return own


def _were_right(record: Record) -> list[bool]:
    """How each try at a question was marked. A right one ends the tries."""
    return [record.done and at == len(record.tries) for at, _ in enumerate(record.tries, start=1)]


def _reworded(step: Step, key: str, record: Record, text_then: str = "") -> Record:
    """The record with its tries in the step's present words. If they differ, it is a copy."""
    if key != step.key:
        record = replace(record, first_key=record.first_key or key)
    if not step.kind.takes_answer:
        return record
    then = record.wording or Wording(step.kind, "", text_then, ())
    are_choices = not step.options or set(record.all_tries).issubset(step.choices)
    if are_choices and (then.text, then.choices) == (step.text, step.choices):
        return record
    is_marked = step.kind is StepKind.QUESTION
    tries = [
        answer_now(step, then, answer, was_right if is_marked else None)
        for answer, was_right in zip(record.tries, _were_right(record), strict=True)
    ]
    first = answer_now(step, then, record.try_before_reset, bool(record.right_before_reset))
    return replace(record, tries=tries, try_before_reset=first)


def _means_the_same(step: Step, record: Record) -> bool:
    if step.options and not all(map(step.picked, record.tries)):
        return False
    marks = [*map(step.is_right, record.tries)]
    return step.kind is not StepKind.QUESTION or marks == _were_right(record)

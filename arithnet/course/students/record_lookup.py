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
)
from arithnet.course.lessons.rewording import answer_now, guessed_answer, step_now
from arithnet.course.students.records import Record


def find_record(lesson: Lesson, step: Step, stored: Mapping[str, Record]) -> tuple[str, Record]:
    """The key that a step's record is stored under, and the record in the step's present words.

    A step with none gets its own key, and an empty record.
    """
    own = stored.get(step.key)
    if own and own.all_tries:
        return step.key, own
    for key in step.former_keys:
        if key in stored and key not in lesson.keys:
            record = _reworded(step, key, stored[key])
            if own and own.revealed:
                record.note_answer_shown()
                record.revealed = True
            return key, record
    if own:
        return step.key, own
    for key, old in reversed([*stored.items()]):
        if key not in lesson.keys and old.wording and step_now(lesson, old.wording) is step:
            record = _reworded(step, key, old)
            if _means_the_same(step, record):
                return key, record
            return step.key, Record(revealed=old.revealed)
    return step.key, Record()


def deleted_steps(lesson: Lesson, stored: Mapping[str, Record]) -> Iterator[Step]:
    """The steps that a student did and the lesson no longer has, rebuilt from their records."""
    known = {key for step in lesson.all_steps for key in (step.key, *step.former_keys)}
    # One that was changed too much to follow, and then done again, is not counted twice.
    done_again = {
        (step.kind.value, step.title)
        for step in lesson.steps
        if (own := stored.get(step.key)) and (own.tries or own.runs)
    }
    for key, record in stored.items():
        then = record.wording
        if key in known or not (record.done and then) or step_now(lesson, then):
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


def _were_right(record: Record) -> list[bool]:
    """How each try at a question was marked. A right one ends the tries."""
    return [record.done and at == len(record.tries) for at, _ in enumerate(record.tries, start=1)]


def _reworded(step: Step, key: str, record: Record) -> Record:
    """A copy with its tries in the step's present words. A guess may not change a mark."""
    choices_then = record.wording.choices if record.wording else ()
    tries = []
    for answer, was_right in zip(record.tries, _were_right(record), strict=True):
        guess = guessed_answer(step, answer, choices_then)
        is_safe = step.kind is not StepKind.QUESTION or step.is_right(guess) == was_right
        tries.append(guess if is_safe else answer_now(step, answer))
    return replace(
        record,
        tries=tries,
        first_key=record.first_key or key,
        try_before_reset=answer_now(step, record.try_before_reset),
    )


def _means_the_same(step: Step, record: Record) -> bool:
    if step.options and not all(map(step.picked, record.tries)):
        return False
    marks = [*map(step.is_right, record.tries)]
    return step.kind is not StepKind.QUESTION or marks == _were_right(record)

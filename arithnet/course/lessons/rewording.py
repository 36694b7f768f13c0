"""Telling which step, and which choice, an older wording has become."""

import re
from collections.abc import Sequence
from difflib import SequenceMatcher, get_close_matches
from functools import lru_cache

from arithnet.course.lessons.lesson import BETWEEN_CHOICES, Lesson, Step, Wording
from arithnet.course.lessons.prose import unmarked_field
from arithnet.course.lessons.typed_answers import normalise_text

MIN_SHARED_WORDS = 0.5  # of a text that keeps its title
MAX_WORDS_COMPARED = 500

_NUMBER_OR_OPERATOR = re.compile(r"-?\d+|(?<=[\d)] )[-+*/×÷^](?= )|(?<=[\d)])[+*/×÷^](?=[\d(])")


def step_now(lesson: Lesson, then: Wording) -> Step | None:
    """The step that is most like an old wording, if any is like enough."""
    likeness = [_likeness(then, lesson.wording(step)) for step in lesson.steps]
    best = max(likeness)
    return lesson.steps[likeness.index(best)] if best >= MIN_SHARED_WORDS else None


@lru_cache(maxsize=10_000)
def _likeness(then: Wording, now: Wording) -> float:
    """The share of words that two texts have in common, or 0 if they cannot be one step."""
    if (then.kind, bool(then.choices)) != (now.kind, bool(now.choices)):
        return 0
    if _arithmetic_in(then.text) != _arithmetic_in(now.text):
        return 0
    before, after = _words(then.text), _words(now.text)
    if then.title and normalise_text(then.title) == normalise_text(now.title):
        return SequenceMatcher(None, before, after, autojunk=False).ratio()
    return float(before == after and sorted(then.choices) == sorted(now.choices) and bool(before))


def _words(text: str) -> list[str]:
    return re.findall(r"\w+", normalise_text(text))[:MAX_WORDS_COMPARED]


def _arithmetic_in(text: str) -> list[str]:
    return _NUMBER_OR_OPERATOR.findall(normalise_text(text))


def answer_now(step: Step, answer: str) -> str:
    """An answer with each choice under its present text, where the lesson leaves no doubt."""
    return guessed_answer(step, answer, choices_then=())


def guessed_answer(step: Step, answer: str, choices_then: Sequence[str]) -> str:
    """As `answer_now`, but a choice that has gone becomes the new one that is most like it."""
    return BETWEEN_CHOICES.join(
        _same_choice(step, part) or _nearest_choice(step, part, choices_then) or part
        for part in answer.split(BETWEEN_CHOICES)
    )


def _same_choice(step: Step, choice: str) -> str | None:
    for option in step.options:
        if _as_read(choice) in map(_as_read, option.former_texts):
            return option.text
    if step.option(choice):
        return choice
    alike = [option.text for option in step.options if _as_read(option.text) == _as_read(choice)]
    return alike[0] if len(alike) == 1 else None


def _nearest_choice(step: Step, choice: str, choices_then: Sequence[str]) -> str | None:
    gone = [text for text in choices_then if not step.option(text)]
    new = [
        option.text
        for option in step.options
        if option.text not in choices_then and _arithmetic_in(option.text) == _arithmetic_in(choice)
    ]
    nearest = get_close_matches(choice, new, n=1)
    is_mutual = nearest and get_close_matches(nearest[0], gone, n=1) == [choice]
    return nearest[0] if is_mutual else None


def _as_read(choice: str) -> str:
    return normalise_text(unmarked_field(choice))

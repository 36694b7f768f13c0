"""Telling which step, and which choice, an older wording has become."""

import re
from collections.abc import Callable, Sequence
from difflib import SequenceMatcher, get_close_matches
from functools import lru_cache

from arithnet.course.lessons.lesson import BETWEEN_CHOICES, Lesson, Step, Wording
from arithnet.course.lessons.prose import unmarked_field
from arithnet.course.lessons.typed_answers import normalise_text

MIN_SHARED_WORDS = 0.5  # of a text that keeps its title
MAX_WORDS_COMPARED = 500

_NUMBER_OR_OPERATOR = re.compile(r"-?\d+|(?<=[\d)] )[-+*/×÷^](?= )|(?<=[\d)])[+*/×÷^](?=[\d(])")
_DECIMAL = re.compile(r"(?:(?<!\w)-)?\d+(?:[.,]\d+)?")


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
    if then.title and normalise_text(then.title) == normalise_text(now.title):
        return _shared_words(then.text, now.text)
    before, after = _words(then.text), _words(now.text)
    return float(before == after and sorted(then.choices) == sorted(now.choices) and bool(before))


def _shared_words(old: str, new: str) -> float:
    return SequenceMatcher(None, _words(old), _words(new), autojunk=False).ratio()


def _words(text: str) -> list[str]:
    return re.findall(r"\w+", normalise_text(text))[:MAX_WORDS_COMPARED]


def _arithmetic_in(text: str) -> list[str]:
    return _NUMBER_OR_OPERATOR.findall(normalise_text(text))


@lru_cache(maxsize=10_000)  # a class gives few different answers, and each is looked up often
def answer_now(step: Step, then: Wording, answer: str, was_right: bool | None) -> str:
    """An old answer in the step's present words, if it has any.

    A choice that is still there, or that has a clear successor, is marked afresh. A mere guess may
    not change the mark that the answer had, which for a prediction is None.
    """
    parts = answer.split(BETWEEN_CHOICES)

    def following(successor: Callable[[Step, str, Sequence[str]], str | None]) -> str:
        return BETWEEN_CHOICES.join(
            _same_choice(step, part) or successor(step, part, then.choices) or part
            for part in parts
        )

    sure = following(lambda *_: None)
    if not answer or step.picked(sure) or step.is_right(sure):
        return sure
    nearest = following(_nearest_choice)
    guesses = [nearest]
    if step.id:  # then it is the same question, in whatever words or language
        in_its_place = following(_choice_in_its_place)
        if nearest == in_its_place != sure:
            return nearest
        guesses.append(in_its_place)
        guesses += _new_right_answers(step, then, answer) if was_right else []
    possible = (each for each in guesses if step.picked(each) or step.is_right(each))
    return next((each for each in possible if was_right in (None, step.is_right(each))), sure)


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


def _choice_in_its_place(step: Step, choice: str, choices_then: Sequence[str]) -> str | None:
    """The new choice with the same numbers, or else the one that stands where this one stood."""
    kept = {text: _same_choice(step, text) for text in choices_then}
    gone = [text for text in choices_then if not kept[text]]
    new = [text for text in step.choices if text not in kept.values()]
    numbers = _arithmetic_in(choice)
    alike = [text for text in new if numbers and _arithmetic_in(text) == numbers]
    in_place = dict(zip(gone, new, strict=True)).get(choice) if len(gone) == len(new) else None
    found = alike[0] if len(alike) == 1 else in_place
    return found if found and _may_be_translation(choice, found) else None


def _new_right_answers(step: Step, then: Wording, answer: str) -> list[str]:
    """What a right answer may have become. A key that was only corrected gives nothing."""
    if step.options:
        right = [each.text for each in step.options if each.right]
        right = [BETWEEN_CHOICES.join(right)] if step.wants_all else right
    else:
        is_translated = _shared_words(then.text, step.text) < MIN_SHARED_WORDS
        right = [*step.answers] if is_translated else []
    new = [each for each in right if not set(each.split(BETWEEN_CHOICES)) <= set(then.choices)]
    return [each for each in new if _may_be_translation(answer, each)]


def is_guess(step: Step, then: Wording, old: str, new: str) -> bool:
    """Whether an old answer was matched to a new choice only because both are marked alike."""
    if old == new or not step.picked(new):
        return False
    return answer_now(step, then, old, was_right=None) != new


def _may_be_translation(old: str, new: str) -> bool:
    """Whether both have the same numbers, in any script, or one has its numbers in words."""
    before, after = (
        sorted(float(each.replace(",", ".")) for each in _DECIMAL.findall(normalise_text(text)))
        for text in (old, new)
    )
    return before == after or not (before and after)


def _as_read(choice: str) -> str:
    return normalise_text(unmarked_field(choice))

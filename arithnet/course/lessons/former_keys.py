"""The keys, other than its own, that a step's work may be stored under."""

from functools import cache

import msgspec

from arithnet.course.lessons.lesson import StepHistory
from arithnet.course.lessons.sections import LessonSection
from arithnet.course.lessons.version_1 import version_1_sections
from arithnet.storage.paths import shipped_folder
from arithnet.storage.text import read_bytes


@cache
def shipped_histories() -> dict[str, dict[str, StepHistory]]:
    """What the shipped steps were before their Ids, by lesson and then by step's key."""
    table = read_bytes(shipped_folder("lessons") / "arithnet-former-keys.json")
    return msgspec.json.decode(table, type=dict[str, dict[str, StepHistory]])


def read_histories(lines: list[str], sections: list[LessonSection]) -> dict[int, StepHistory]:
    """By each step's line, the keys and choices that its present words have been stored as."""
    version_1 = {section.line: section for section in version_1_sections(lines)}
    histories = {}
    for section in sections:
        old = version_1.get(section.line, section)
        then = {each.line: each.value for each in old.choices}
        choices = {
            each.value: (then[each.line],)
            for each in section.choices
            if then.get(each.line, each.value) != each.value
        }
        histories[section.line] = StepHistory((*section.wording_keys, *old.wording_keys), choices)
    return histories

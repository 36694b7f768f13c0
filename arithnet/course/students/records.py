"""What a student did at each step, as progress files and hand-ins both store it."""

from dataclasses import dataclass, field
from typing import Any

import msgspec

from arithnet.course.lessons.lesson import Wording
from arithnet.storage.documents import Format

PROGRESS, HAND_IN = Format("progress", 1), Format("hand-in", 1)


@dataclass
class Record:
    """One student's work at one step."""

    done: bool = False
    tries: list[str] = field(default_factory=list)  # in order; a prediction or explanation has one
    hints: int = 0
    revealed: bool = False
    runs: list[dict[str, Any]] = field(default_factory=list)  # as the student's machine reports
    wording: Wording | None = None
    try_before_reset: str = ""  # the very first, if the lesson has been reset since

    @property
    def first_try(self) -> str:
        return self.tries[0] if self.tries else ""

    @property
    def last_try(self) -> str:
        return self.tries[-1] if self.tries else ""


Records = dict[str, dict[str, Record]]  # lesson id -> step key -> record


@dataclass
class StoredWork:
    """The fields of a progress file, which has a `place`, or of a hand-in, which has a `name`."""

    lessons: Records
    place: Any = None
    name: Any = None
    route: Any = None
    wordings: dict[str, dict[str, Wording]] = field(default_factory=dict)
    tries_before_reset: dict[str, dict[str, str]] = field(default_factory=dict)

    def __post_init__(self) -> None:
        for lesson_id, records in self.lessons.items():
            for key, record in records.items():
                record.wording = self.wordings.get(lesson_id, {}).get(key)
                record.try_before_reset = self.tries_before_reset.get(lesson_id, {}).get(key, "")


def encode(form: Format, records: Records, **more: object) -> bytes:
    lessons = msgspec.to_builtins(records)
    # These stand apart, as older releases refuse a record with a field that they do not know.
    apart = {
        name: {
            lesson_id: {key: value for key, each in steps.items() if (value := each.pop(attribute))}
            for lesson_id, steps in lessons.items()
        }
        for name, attribute in (("wordings", "wording"), ("tries_before_reset", "try_before_reset"))
    }
    return form.write(more | {"lessons": lessons} | apart)

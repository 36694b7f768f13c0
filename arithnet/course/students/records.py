"""What a student did at each step, as progress files and hand-ins both store it."""

from dataclasses import dataclass, field
from typing import Any

import msgspec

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
    labels: list[str] = field(default_factory=list)  # the step's, to find it by once reworded
    choices: list[str] = field(default_factory=list)  # as they were then worded


Records = dict[str, dict[str, Record]]  # lesson id -> step key -> record


@dataclass
class StoredWork:
    """The fields of a progress file, which has a `place`, or of a hand-in, which has a `name`."""

    lessons: Records
    place: Any = None
    name: Any = None


def encode(form: Format, records: Records, **more: object) -> bytes:
    return form.write(more | {"lessons": msgspec.to_builtins(records)})

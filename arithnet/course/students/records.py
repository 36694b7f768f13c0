"""What a student did at each step, as progress files and hand-ins both store it."""

from dataclasses import asdict, dataclass, field
from typing import Any

from arithnet.errors import ArithnetError
from arithnet.storage.documents import Format

PROGRESS, HAND_IN = Format("progress", 1), Format("hand-in", 1)


@dataclass
class Record:
    done: bool = False
    tries: list[str] = field(default_factory=list)  # in order; a prediction or explanation has one
    hints: int = 0
    revealed: bool = False
    runs: list[dict[str, Any]] = field(default_factory=list)  # as the student's machine reports


Records = dict[str, dict[str, Record]]  # lesson id -> step key -> record


def encode(form: Format, records: Records, **more: object) -> bytes:
    lessons = {
        id: {key: asdict(each) for key, each in steps.items()} for id, steps in records.items()
    }
    return form.write(more | {"lessons": lessons})


def decode(form: Format, text: str) -> tuple[dict[str, Any], Records]:
    """The whole document, and its records."""
    document = form.read(text)
    try:
        lessons = document["lessons"].items()
        return document, {id: {k: _record(v) for k, v in steps.items()} for id, steps in lessons}
    except (KeyError, TypeError, AttributeError) as error:
        raise ArithnetError("It is damaged: part of it is missing or garbled.") from error


def _record(stored: dict[str, Any]) -> Record:
    record, blank = Record(**stored), Record()
    well_formed = (
        all(type(value) is type(getattr(blank, name)) for name, value in stored.items())
        and all(isinstance(each, str) for each in record.tries)
        and all(isinstance(each, dict) for each in record.runs)
    )
    if not well_formed:
        raise TypeError
    return record

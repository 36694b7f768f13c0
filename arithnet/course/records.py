"""What a student did at each step, as progress files and hand-ins both store it."""

import json
from collections.abc import Mapping
from dataclasses import asdict, dataclass, field
from typing import Any

from arithnet.errors import ArithnetError
from arithnet.results import json_ready

FORMAT_VERSION = 1


class NewerFormatError(ArithnetError):
    pass


@dataclass
class Record:
    done: bool = False
    tries: list[str] = field(default_factory=list)  # in order; a prediction or explanation has one
    hints: int = 0
    revealed: bool = False
    runs: list[dict[str, Any]] = field(default_factory=list)  # as the student's machine reports


Records = dict[str, dict[str, Record]]  # lesson id -> step key -> record


def write_document(kind: str, fields: Mapping[str, object]) -> bytes:
    document = {"format": f"arithnet-{kind}", "format_version": FORMAT_VERSION, **fields}
    return json.dumps(json_ready(document), indent=1).encode()


def read_document(kind: str, text: str) -> dict[str, Any]:
    try:
        document: dict[str, Any] = json.loads(text)
        is_ours = document["format"] == f"arithnet-{kind}"
        is_newer = document["format_version"] > FORMAT_VERSION
    except (ValueError, KeyError, TypeError, RecursionError):
        is_ours = False
    if not is_ours:
        raise ArithnetError(f"It is not a {kind} file, or it is cut short.")
    if is_newer:
        raise NewerFormatError("It is from a newer arithnet. Upgrade to open it.")
    return document


def encode(kind: str, records: Records, **more: object) -> bytes:
    lessons = {
        id: {key: asdict(each) for key, each in steps.items()} for id, steps in records.items()
    }
    return write_document(kind, more | {"lessons": lessons})


def decode(kind: str, text: str) -> tuple[dict[str, Any], Records]:
    """The whole document, and its records."""
    document = read_document(kind, text)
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

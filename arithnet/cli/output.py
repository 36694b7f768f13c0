"""Results go to standard output, and everything else to standard error."""

import json
import sys
from collections.abc import Iterable, Mapping

from arithnet.text.json_values import json_ready

CHECK_FAILED, BAD_INPUT, INTERRUPTED = 1, 2, 130  # exit codes


def has_terminal() -> bool:
    return all(stream and stream.isatty() for stream in (sys.stdin, sys.stdout, sys.stderr))


def note(text: str) -> None:
    sys.stdout.flush()  # so that on a terminal the note comes after the results that it is about
    print(text, file=sys.stderr)


def print_json(document: object) -> None:
    print(json.dumps(json_ready(document)))


def print_records(form: str, records: Iterable[Mapping[str, object]]) -> None:
    """A JSON list or a CSV table, written as the records come."""
    if form == "json":
        opening = "[\n"
        for record in records:
            sys.stdout.write(opening + json.dumps(json_ready(record)))
            opening = ",\n"
        print("[]" if opening == "[\n" else "\n]")
        return

    from arithnet.tables.writing import write_records

    write_records(sys.stdout, records)

"""From a saved table to rows of text cells."""

import csv
import io

from arithnet.errors import ArithnetError, quote

Row = list[str]

_LAST_ROW = "end of text"


def is_workbook(content: bytes) -> bool:
    return content.startswith(b"PK\x03\x04")


def check_no_sheet(name: str, sheet: str) -> None:
    if sheet:
        raise ArithnetError(f"{quote(name)} is not an .xlsx workbook, so it has no sheets.")


class Split:
    """Text split at a separator, with quotes honoured. `rows` is by each row's first line."""

    def __init__(self, text: str, separator: str, name: str, keep_blank: bool = True) -> None:
        # The added row is swallowed if a quote is never closed.
        source = io.StringIO(f"{text}\n{_LAST_ROW}", newline=None)
        reader = csv.reader(source, delimiter=separator, skipinitialspace=True)
        self.rows: dict[int, Row] = {}
        line = 1
        try:
            for row in reader:
                if keep_blank or any(row):
                    self.rows[line] = row
                line = reader.line_num + 1
        except csv.Error as error:
            raise ArithnetError(f"{quote(name)} is not CSV: {error}.") from error
        self._name, self._last = name, self.rows.popitem()[1]

    def check_quotes(self) -> None:
        if "\n" in self._last[-1]:
            start = self._last[-1].partition("\n")[0][:20]
            raise ArithnetError(
                f"In {quote(self._name)}, the quote before {quote(start)} is not closed."
            )

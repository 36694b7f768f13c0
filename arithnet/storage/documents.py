"""Our JSON files. Each says what it is and in which version, so that later ones can open it."""

import json
from collections.abc import Mapping
from typing import Any, NamedTuple

from arithnet.errors import ArithnetError
from arithnet.results import json_ready


class NewerFormatError(ArithnetError):
    pass


class Format(NamedTuple):
    kind: str
    version: int

    def write(self, fields: Mapping[str, object]) -> bytes:
        document = {"format": f"arithnet-{self.kind}", "format_version": self.version, **fields}
        return json.dumps(json_ready(document), indent=1).encode()

    def read(self, text: str) -> dict[str, Any]:
        try:
            document: dict[str, Any] = json.loads(text)
            is_ours = document["format"] == f"arithnet-{self.kind}"
            is_newer = document["format_version"] > self.version
        except (ValueError, KeyError, TypeError, RecursionError):
            is_ours = False
        if not is_ours:
            raise ArithnetError(f"It is not a {self.kind} file, or it is cut short.")
        if is_newer:
            raise NewerFormatError("It is from a newer arithnet. Upgrade to open it.")
        return document

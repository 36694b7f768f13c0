"""Our JSON files. Each says what it is and in which version, so that later ones can open it."""

import json
from collections.abc import Mapping
from typing import NamedTuple, TypeVar

import msgspec

from arithnet.errors import ArithnetError

T = TypeVar("T")


class NewerFormatError(ArithnetError):
    """A file is from a later arithnet, and so must not be overwritten."""


class Format(NamedTuple):
    """A kind of JSON file, and the version of it that we write."""

    kind: str
    version: int
    indent: int | None = 1

    def write(self, fields: Mapping[str, object]) -> bytes:
        document = {"format": f"arithnet-{self.kind}", "format_version": self.version, **fields}
        return json.dumps(document, indent=self.indent, allow_nan=False).encode()

    def read(self, text: str, schema: type[T]) -> T:
        """The file's fields as `schema`, a dataclass or Struct whose types they must have."""
        try:
            document = json.loads(text)
            is_ours = document["format"] == f"arithnet-{self.kind}"
            is_newer = document["format_version"] > self.version
        except (ValueError, KeyError, TypeError, RecursionError):
            is_ours = False
        if not is_ours:
            raise ArithnetError(f"It is not a {self.kind} file, or it is cut short.")
        if is_newer:
            raise NewerFormatError("It is from a newer arithnet. Upgrade to open it.")
        try:
            return msgspec.convert(document, schema)
        except (msgspec.ValidationError, UnicodeError) as error:
            raise ArithnetError("It is damaged: part of it is missing or garbled.") from error

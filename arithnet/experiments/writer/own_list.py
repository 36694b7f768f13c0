"""A list that a user names. Only their own command, program or app may lead to a file."""

import os
import sys
from collections.abc import Iterable
from dataclasses import replace
from typing import Any

from arithnet.errors import ArithnetError, quote
from arithnet.experiments.writer.lists import SHIPPED_LISTS, from_lines
from arithnet.storage.paths import exists, user_path
from arithnet.storage.text import MAX_FILE_BYTES, read_bytes
from arithnet.text.word_list import LIST_FILE_PLACEHOLDER, WordList


def read_own_list(given: object) -> WordList | str:
    """A shipped list's name as it is; or else the list at a path, or in a Python list of lines."""
    if isinstance(given, WordList):
        return given
    if isinstance(given, str) and given.strip().lower() in SHIPPED_LISTS:
        return given
    if isinstance(given, str | os.PathLike):
        return read_list_file(os.fspath(given), may_be_input=True)
    lines: list[Any] = list(given) if isinstance(given, Iterable) else [given]
    if not all(isinstance(each, str) for each in lines):
        raise ArithnetError("A text is a path, a shipped list's name, or a list of strings.")
    return from_lines(sorted(lines) if isinstance(given, set | frozenset) else lines, "your list")


def read_list_file(typed: str, may_be_input: bool = False) -> WordList:
    """The list in a file, or with -, on standard input. class.csv#Name also names a column."""
    from arithnet.experiments.writer.reading import read_content  # only now, for a quick start

    names_column = "#" in typed and not exists(user_path(typed))
    file, column = typed.rsplit("#", 1) if names_column else (typed, "")
    if file == "-" and may_be_input:
        return read_content(sys.stdin.buffer.read(MAX_FILE_BYTES + 1), "standard input", column)
    if not (file and exists(path := user_path(file))):
        if typed == LIST_FILE_PLACEHOLDER:
            raise ArithnetError(f"Save the list as a file, and put its path in place of {typed}.")
        raise ArithnetError(
            f"There is no file {quote(file)}.\nThe shipped lists are: {', '.join(SHIPPED_LISTS)}."
        )
    words = read_content(read_bytes(path), path.name, column)
    return replace(words, argument=typed, path=path.absolute())

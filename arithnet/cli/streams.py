"""Standard streams that are closed, full, or unable to carry a character."""

import codecs
import io
import os
import sys
from collections.abc import Iterator
from typing import TextIO, cast


def prepare_streams() -> None:
    for name, mode in (("stdin", "r"), ("stdout", "w"), ("stderr", "w")):
        if getattr(sys, name) is None:  # closed before we started
            setattr(sys, name, os.fdopen(os.open(os.devnull, os.O_RDWR), mode, encoding="utf-8"))
    codecs.register_error("arithnet", _ascii_fallback)
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="arithnet")


def input_lines(limit: int) -> Iterator[str]:
    """Standard input's lines as they come, each cut at `limit` characters.

    It is UTF-8, or UTF-16 with its mark, which is what PowerShell saves.
    """
    source = cast(io.BufferedReader, sys.stdin.buffer)
    is_utf16 = source.peek(2).startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
    text = io.TextIOWrapper(source, "utf-16" if is_utf16 else "utf-8-sig", errors="replace")
    while line := text.readline(limit):
        rest = line
        while rest and not rest.endswith("\n"):  # far too long: skip it without holding it
            rest = text.readline(limit)
        yield line
        sys.stdout.flush()  # the answer goes out before the next line is waited for


def discard(stream: TextIO) -> None:
    """Point a failed stream at the null device, so that Python's flush on exit is quiet."""
    os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())


def _ascii_fallback(error: UnicodeError) -> tuple[str, int]:
    from arithnet.figures.ascii import to_ascii

    assert isinstance(error, UnicodeEncodeError)
    text = to_ascii(error.object[error.start : error.end])
    return text.encode("ascii", "backslashreplace").decode(), error.end

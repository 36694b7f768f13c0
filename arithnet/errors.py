"""The errors that a user can cause and put right. Anything else that is raised is a bug."""

QUOTE_LIMIT = 80
_JOINERS = "\u200c\u200d"  # invisible, but part of the spelling in several scripts


class ArithnetError(Exception):
    """A mistake that the user can put right. The message names the cause and the fix."""


class CheckpointError(ArithnetError):
    """A checkpoint is missing, damaged, foreign, too new, or of the wrong kind."""


class ShapeError(ArithnetError, RuntimeError):
    """A network was given a tensor of the wrong width. torch's own layers raise a RuntimeError."""


class UnitError(ArithnetError):
    """A user's own unit raised an error. After its first line, the message is the traceback."""


def split_traceback(message: str) -> tuple[str, list[str]]:
    """An error's message, and the lines of the traceback that follows it, if one does."""
    summary, heading, rest = message.partition("\nTraceback")
    return summary, (heading + rest).strip().splitlines()


def printable(text: str) -> str:
    """Spell out control characters, which a terminal would otherwise obey."""
    if text.isprintable():
        return text
    return "".join(c if c.isprintable() or c in _JOINERS else ascii(c)[1:-1] for c in text)


def cause_of(error: Exception) -> str:
    """An error's first line. Any later ones give the fix, for someone at a command line."""
    return str(error).splitlines()[0]


def one_line(message: object) -> str:
    """An error's cause and its fix, for a place that has room for only one line."""
    return " ".join(str(message).splitlines())


def shorten(text: str, limit: int = QUOTE_LIMIT) -> str:
    """The text, with its middle left out if it is long."""
    half = limit // 2 - 2
    return text if len(text) <= limit else f"{text[:half]}...{text[-half:]}"


def quote(value: object) -> str:
    """A user's input for a message: on one line, and short."""
    return f"'{shorten(printable(shorten(str(value))))}'"

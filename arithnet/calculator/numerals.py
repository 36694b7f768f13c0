"""Handling numbers as strings of digits. There is no arithmetic on their values here."""


def trimmed(digits: str) -> str:
    return digits.lstrip("0") or "0"


def shifted(digits: str, zeros: int) -> str:
    return trimmed(digits + "0" * zeros)


def is_smaller(a: str, b: str) -> bool:
    """Whether a < b, for trimmed digits: fewer of them, or else earlier in dictionary order."""
    return (len(a), a) < (len(b), b)


def with_point(negative: bool, digits: str, places: int) -> str:
    """(True, "1250", 3) reads -1.25."""
    padded = digits.rjust(places + 1, "0")
    point = len(padded) - places
    text = f"{trimmed(padded[:point])}.{padded[point:]}".rstrip("0").rstrip(".")
    return f"-{text}" if negative and text != "0" else text

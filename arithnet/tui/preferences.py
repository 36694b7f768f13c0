"""The little that the app remembers between starts."""

import json
from contextlib import suppress
from typing import Any

from arithnet.errors import ArithnetError
from arithnet.storage.atomic import atomic_write
from arithnet.storage.paths import data_folder, make_folder


def load_preferences() -> dict[str, Any]:
    with suppress(OSError, ValueError, RecursionError):
        stored = json.loads((data_folder() / "preferences.json").read_bytes())
        if isinstance(stored, dict):
            return stored
    return {}


def remember(name: str, value: object) -> bool:
    """Save a preference. False if it could not be written."""
    try:
        make_folder(data_folder())
        content = json.dumps(load_preferences() | {name: value})
        atomic_write(data_folder() / "preferences.json", content.encode())
    except ArithnetError:
        return False
    return True

"""Python's values as JSON can hold them."""

import math
from collections.abc import Mapping
from typing import Any


def json_ready(value: Any) -> Any:
    """`value` in JSON's types: NaN and infinity become None, and other objects text."""
    if isinstance(value, float):
        return value if math.isfinite(value) else None
    if isinstance(value, Mapping):
        return {key: json_ready(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [json_ready(item) for item in value]
    return value if isinstance(value, str | int | None) else str(value)

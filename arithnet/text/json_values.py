"""Python's values as JSON can hold them."""

import math
from collections.abc import Mapping
from numbers import Integral, Real
from typing import Any


def json_ready(value: Any) -> Any:
    """`value` in JSON's own types, and no subclass of them, which msgspec would refuse.

    NaN and infinity become None, and other objects text.
    """
    if value is None or isinstance(value, bool):
        return value
    if isinstance(value, Integral):
        return int(value)
    if isinstance(value, Real):
        return float(value) if math.isfinite(value) else None
    if isinstance(value, Mapping):
        return {key: json_ready(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [json_ready(item) for item in value]
    return str(value)

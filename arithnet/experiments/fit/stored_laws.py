"""A run's laws in its checkpoint. The app reads them without loading the search, or scipy."""

from collections.abc import Mapping

import msgspec
import numpy as np

from arithnet.errors import ArithnetError
from arithnet.inside.problems import Array
from arithnet.laws.fitting import Law
from arithnet.runs.checkpoint import damaged

Rankings = tuple[list[Law], list[Law]]  # from the seen rows, and from all


def as_attributes(seen: list[Law], whole: list[Law]) -> dict[str, Array]:
    return {"laws": np.frombuffer(msgspec.msgpack.encode((seen, whole)), np.uint8)}


def stored_rankings(attributes: Mapping[str, Array], x: Array) -> Rankings:
    if "laws" not in attributes:
        return [], []
    try:
        seen, whole = msgspec.msgpack.decode(attributes["laws"].tobytes(), type=Rankings)
        for law in (*seen, *whole):
            law.form.slopes(law.values, x[:1], [*law.uncertainties, *law.form.inputs])
    except (msgspec.DecodeError, ArithnetError, KeyError, ValueError) as error:
        raise damaged("its law cannot be read") from error
    return seen, whole

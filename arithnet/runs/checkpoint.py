"""A trained model on disk: safetensors weights, with how they were made in the metadata.

The app shows its first screen without numpy, so that is loaded only to read or write a file.
"""

from __future__ import annotations

import json
import os
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

from arithnet.errors import ArithnetError, CheckpointError, quote
from arithnet.runs.hand_changes import (
    OFF,
    ON,
    HandChange,
    Value,
    last_changed,
    parse_hand_changes,
    parse_weight,
)
from arithnet.runs.recipe import UNIT_FILE_PLACEHOLDER, Recipe, own_list_in, own_table_in
from arithnet.runs.results import Curve, Score, Status, Trail
from arithnet.storage.atomic import atomic_write
from arithnet.storage.paths import user_path
from arithnet.text.json_values import json_ready
from arithnet.text.word_list import WordList

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray

FORMAT = "arithnet"
FORMAT_VERSION = 1
SUFFIX = ".safetensors"
STATE_PREFIX, TABLE_PREFIX, ATTRIBUTE_PREFIX = "training_state/", "table/", "attributes/"
CANNOT_CONTINUE = (
    "This run cannot go on from where it stopped: it was saved without the optimiser's state, "
    "as earlier versions of arithnet did."
)
_MAX_HEADER_BYTES = 100_000_000  # safetensors' own limit


class Checkpoint(NamedTuple):
    """A run as plain data: its recipe, its results and its weights."""

    recipe: Recipe
    status: Status
    steps: int
    metrics: Mapping[str, float]
    scores: tuple[Score, ...]
    curves: tuple[Curve, ...]
    weights: Mapping[str, NDArray[np.float32]]
    training_state: Mapping[str, NDArray[Any]] | None = None  # what an unfinished run goes on from
    trails: Mapping[str, Trail] = {}  # of its two-weight models, by name
    attributes: Mapping[str, NDArray[Any]] = {}  # what it keeps besides weights, such as a law

    def __repr__(self) -> str:
        return f"<Checkpoint of {self.recipe.experiment}: {self.status} at step {self.steps:,}>"

    def changed_by_hand(self, values: Mapping[str, Value]) -> Checkpoint:
        """A copy with weights set as `Run.change_by_hand` would set them, and no scores."""
        changes = [HandChange(self.steps, weight, value) for weight, value in values.items()]
        if set(changes) <= set(self.recipe.hand_changes):
            return self
        weights = dict(self.weights)
        for _, weight, value in (change for change in changes if change.value != ON):
            tensor, place = parse_weight(weight)
            weights[tensor] = weights[tensor].copy()
            weights[tensor][place] = 0 if value == OFF else value
        recipe = self.recipe._replace(hand_changes=(*self.recipe.hand_changes, *changes))
        return self._replace(recipe=recipe, weights=weights, scores=(), metrics={})

    @property
    def is_changed_by_hand(self) -> bool:
        return last_changed(self.recipe.hand_changes, self.steps) is not None

    @property
    def is_unfinished(self) -> bool:
        return self.status not in (Status.FINISHED, Status.DIVERGED)

    def weight(self, name: str, *shape: int | None) -> NDArray[np.float32]:
        """The named tensor, which must have this shape; None stands for any length."""
        found = self.weights.get(name)
        if found is None:
            raise damaged(f"the tensor {quote(name)} is missing")
        if found.ndim != len(shape) or not all(
            wanted in (None, length) and length > 0
            for wanted, length in zip(shape, found.shape, strict=True)
        ):
            raise damaged(f"the tensor {quote(name)} has the wrong shape")
        return found

    def save(self, path: str | os.PathLike[str]) -> None:
        atomic_write(user_path(path), self.to_bytes())

    def to_bytes(self) -> bytes:
        import numpy as np
        import safetensors.numpy

        recipe = _as_stored(self.recipe)
        metadata = {
            "format": FORMAT,
            "format_version": str(FORMAT_VERSION),
            "experiment": recipe.experiment,
            "preset": recipe.preset,
            "settings": _to_json(recipe.settings),
            "seed": str(recipe.seed),
            "device": recipe.device,
            "rate_changes": _to_json(recipe.rate_changes),
            "hand_changes": _to_json([*map(str, recipe.hand_changes)]),
            "trails": _to_json(self.trails),
            "status": self.status.value,
            "steps": str(self.steps),
            "metrics": _to_json(self.metrics),
            "scores": _to_json([score._asdict() for score in self.scores]),
            "curves": _to_json([curve._asdict() for curve in self.curves]),
        }
        extras = {STATE_PREFIX + name: each for name, each in (self.training_state or {}).items()}
        extras |= {ATTRIBUTE_PREFIX + name: each for name, each in self.attributes.items()}
        if table := own_table_in(recipe.settings):
            metadata["table"], arrays = table.to_stored()
            metadata["settings"] = _to_json({**recipe.settings, "table": table.name})
            extras |= {TABLE_PREFIX + name: array for name, array in arrays.items()}
        if words := own_list_in(recipe.settings):
            metadata["text"] = words.text
            metadata["settings"] = _to_json({**recipe.settings, "text": words.name})
        # safetensors writes an array's memory as it lies, which scrambles a transposed one.
        tensors = {
            name: np.array(each, order="C") for name, each in {**self.weights, **extras}.items()
        }
        return safetensors.numpy.save(tensors, metadata)


def load(path: str | os.PathLike[str]) -> Checkpoint:
    """Read a checkpoint, or say whether it is missing, truncated, foreign, newer or damaged."""
    import numpy as np
    from safetensors import SafetensorError, safe_open

    path = user_path(path)
    name = quote(path)
    try:
        _check_start(path)
        with safe_open(path, framework="numpy") as file, np.errstate(all="ignore"):
            metadata = file.metadata() or {}
            _check_format(metadata, name)
            weights, state, table, attributes = {}, {}, {}, {}
            for key in file.keys():  # noqa: SIM118
                if key.startswith(STATE_PREFIX):
                    state[key.removeprefix(STATE_PREFIX)] = file.get_tensor(key)
                elif key.startswith(TABLE_PREFIX):
                    table[key.removeprefix(TABLE_PREFIX)] = file.get_tensor(key)
                elif key.startswith(ATTRIBUTE_PREFIX):
                    attributes[key.removeprefix(ATTRIBUTE_PREFIX)] = file.get_tensor(key)
                else:
                    weights[key] = np.asarray(file.get_tensor(key), np.float32)
        saved = _from_metadata(metadata, weights, table)
        return saved._replace(training_state=state or None, attributes=attributes)
    except OSError as error:
        raise CheckpointError(f"Cannot read {name}: {error.strerror or error}.") from error
    except SafetensorError as error:
        if "not fully covered" in str(error):
            raise _truncated(name) from error
        raise damaged("its header cannot be read", name) from error
    except (KeyError, TypeError, ValueError, OverflowError, RecursionError) as error:
        raise damaged("its metadata is incomplete or garbled", name) from error


def holds_run(path: Path, recipe: Recipe) -> bool:
    """Whether a file is a checkpoint of this recipe, on any device.

    With a unit of the user's own there is no telling, as its code is not stored.
    """
    if ":" in str(recipe.settings.get("unit")):
        return False
    return _what_decides(load(path).recipe) == _what_decides(recipe)


def _what_decides(recipe: Recipe) -> str:
    settings = dict(_as_stored(recipe).settings)
    if table := own_table_in(settings):
        settings["table"] = [each.tolist() for each in table.to_stored()[1].values()]
    if words := own_list_in(settings):
        settings["text"] = words.text
    changes = recipe.rate_changes, [*map(str, recipe.hand_changes)]
    return _to_json([recipe.experiment, recipe.seed, sorted(settings.items()), changes])


def _as_stored(recipe: Recipe) -> Recipe:
    """A recipe that is safe to pass on: a table's other columns may be private."""
    settings = dict(_without_unit_file(recipe.settings))
    if table := own_table_in(settings):
        from arithnet.tables.used_columns import used_columns

        used = used_columns(table, {"kind": "numbers", **settings})
        others = {"error": used.error, "group": used.group}
        named = {key: column.heading for key, column in others.items() if column}
        columns = tuple(c for c in table.columns if c.heading in (*used.headings, *named.values()))
        if len(columns) < len(table.columns):
            *x, y = used.headings
            table = replace(table, columns=columns, usual_columns=())
            settings |= {"table": table, "x": tuple(x), "y": y}
            settings |= {key: named[key] for key in named if settings.get(key)}  # maybe a number
    return recipe._replace(settings=settings)


def damaged(cause: str, name: str = "The checkpoint") -> CheckpointError:
    return CheckpointError(f"{name} is damaged: {cause}. Copy or train it again.")


def _truncated(name: str) -> CheckpointError:
    return CheckpointError(f"{name} is truncated: it ends too soon. Copy or train it again.")


def _foreign(name: str, what: str) -> CheckpointError:
    return CheckpointError(
        f"{name} is not an arithnet checkpoint: it is {what}.\n"
        "Make one with: arithnet train EXPERIMENT --out FILE"
    )


def _check_start(path: Path) -> None:
    """Refuse a file that does not open as safetensors does: 8 bytes of length, then '{'."""
    name = quote(path)
    if "\0" in str(path) or not path.exists():
        raise CheckpointError(f"There is no file {name}. Check the name and the folder.")
    if not path.is_file():
        raise _foreign(name, "a folder" if path.is_dir() else "not an ordinary file")
    with path.open("rb") as file:
        start = file.read(9)
    header_length = int.from_bytes(start[:8], "little")
    if header_length > _MAX_HEADER_BYTES or start[8:] not in (b"{", b""):
        raise _foreign(name, "not a safetensors file")
    if path.stat().st_size < 8 + max(header_length, 1):
        raise _truncated(name)


def _check_format(metadata: Mapping[str, str], name: str) -> None:
    if metadata.get("format") != FORMAT:
        raise _foreign(name, "a safetensors file from another program")
    version = int(metadata["format_version"])
    if version > FORMAT_VERSION:
        raise CheckpointError(
            f"{name} has the newer format {quote(version)}, and this arithnet reads up to "
            f"{FORMAT_VERSION}. Upgrade arithnet to open it."
        )


def _from_metadata(
    metadata: Mapping[str, str],
    weights: Mapping[str, NDArray[np.float32]],
    table: dict[str, NDArray[Any]],
) -> Checkpoint:
    from arithnet.runs.metadata import numbers_of, read_metadata  # the app starts without msgspec

    stored = read_metadata(metadata)
    settings = dict(_without_unit_file(stored.settings))
    if stored.table is not None:
        from arithnet.tables.dataset import Dataset

        settings["table"] = Dataset.from_stored(stored.table, table)
    if stored.text is not None:
        settings["text"] = WordList(str(settings["text"]), stored.text)
    recipe = Recipe(
        stored.experiment, stored.preset, settings, stored.seed, stored.device, stored.rate_changes
    )
    if stored.hand_changes:
        try:
            changes = parse_hand_changes(stored.hand_changes, int(settings["steps"]))
        except ArithnetError as error:
            raise ValueError(error) from error
        recipe = recipe._replace(hand_changes=changes)
    return Checkpoint(
        recipe,
        stored.status,
        stored.steps,
        dict(zip(stored.metrics, numbers_of(stored.metrics.values()), strict=True)),
        tuple(each.score() for each in stored.scores),
        tuple(each.curve() for each in stored.curves),
        weights,
        trails={
            name: Trail(tuple(map(numbers_of, points)), numbers_of(to) if to and points else None)
            for name, (points, to) in stored.trails.items()
        },
    )


def _without_unit_file(settings: Mapping[str, Any]) -> Mapping[str, Any]:
    """Settings that name no file of code, even to a program that passes them on to `start`."""
    _, colon, name = str(settings.get("unit")).rpartition(":")
    return {**settings, "unit": f"{UNIT_FILE_PLACEHOLDER}:{name}"} if colon else settings


def _to_json(value: object) -> str:
    return json.dumps(json_ready(value), separators=(",", ":"))

"""What an experiment's folder declares about itself, without importing torch."""

import dataclasses
import pkgutil
from collections.abc import Collection, Mapping
from dataclasses import dataclass
from typing import Any

from arithnet.errors import ArithnetError
from arithnet.experiments.settings import Setting, Settings
from arithnet.figures.data import Table
from arithnet.text.parsing import choose

DEFAULT_PRESET = "class"
MAIN_FIGURE = "main"  # the first of a report's own


def setting_name(typed: str, names: Collection[str], what: str) -> str:
    """Which of these settings was typed. "lr" is short for the learning rate."""
    return choose("learning_rate" if typed.strip().lower() == "lr" else typed, names, what)


def with_steps(changes: Mapping[str, object], steps: object) -> dict[str, Any]:
    """The changes of --set, with that of --steps unless it is None."""
    merged = dict(changes)
    if steps is not None and merged.setdefault("steps", steps) != steps:
        raise ArithnetError("--steps and --set steps disagree. Give one of them.")
    return merged


@dataclass(frozen=True)
class Experiment:
    """An experiment's name, description, settings and presets."""

    name: str
    question: str
    about: str
    position: int  # in lists, which go in teaching order
    defaults: Settings  # sized for a class: the point is made within 30 s
    task: str  # what makes one, in the folder's `task.py`, which is imported only to train
    # What each other preset changes. If the design is ours, its own settings are the source's.
    presets: Mapping[str, Mapping[str, Any]] = dataclasses.field(
        default_factory=lambda: {"source": {}}
    )
    first_page: tuple[str, ...] = ("loss", MAIN_FIGURE)  # in Train; the rest are measures' curves
    # Settings that an older checkpoint lacks, where its run did not behave as the default does.
    if_not_stored: Mapping[str, Any] = dataclasses.field(default_factory=dict)

    @property
    def preset_names(self) -> list[str]:
        return [DEFAULT_PRESET, *self.presets]

    def load(self, name: str) -> Any:
        """Something from the experiment's folder, by "module:name"."""
        return pkgutil.resolve_name(f"arithnet.experiments.{self.name.replace('-', '_')}.{name}")

    def setting(self, typed: str) -> Setting:
        """The setting that a name means."""
        declared = self.defaults.declared()
        return declared[setting_name(typed, declared, f"{self.name} setting")]

    def settings(
        self, preset: str = DEFAULT_PRESET, changes: Mapping[str, object] | None = None
    ) -> Settings:
        """A preset with `changes`, given as text or as values, all checked."""
        values = dict(self.presets.get(choose(preset, self.preset_names, "preset"), {}))
        for key, value in (changes or {}).items():
            setting = self.setting(key)
            values[setting.name] = setting.check(value)
        settings = dataclasses.replace(self.defaults, **values)
        settings.check()
        return settings

    def settings_table(self) -> Table:
        """Every setting, with its default and any other preset's different value."""
        rows = []
        for name, (_, kind, help) in self.defaults.declared().items():
            others = [
                f" ({preset}: {kind.show(changes[name])})"
                for preset, changes in self.presets.items()
                if name in changes
            ]
            default = kind.show(getattr(self.defaults, name)).replace(",", ", ")
            rows.append([name, default + "".join(others), kind.allowed, help])
        header = ["setting", "default", "range", "meaning"]
        return Table(f"{self.name}: {self.question}", header, rows, note=self.about)

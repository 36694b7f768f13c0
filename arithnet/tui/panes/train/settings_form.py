"""A form made from an experiment's declared settings."""

from collections.abc import Callable, Collection
from typing import Any

from rich.text import Text
from textual.widgets import Select

from arithnet.experiments import catalogue
from arithnet.experiments.arithmetic.own.unit import OwnUnit
from arithnet.experiments.settings import SEED, Choice, Setting
from arithnet.runs.recipe import Recipe, own_list_in, own_table_in
from arithnet.training.device import DEVICES
from arithnet.tui.widgets.rows_form import RowsForm

_OWN = "(own)"  # stands in a menu for the user's own unit, table or list
DEVICE = Setting("device", Choice(DEVICES), "auto takes CUDA, then MPS, then the CPU")


class SettingsForm(RowsForm):
    """The settings of a run."""

    def __init__(
        self,
        recipe: Recipe,
        accepted: Callable[[dict[str, Any]], None],
        only: Collection[str] = (),
        own_unit: OwnUnit | None = None,
    ) -> None:
        """`accepted` gets the text of every row. There are rows for `only`, or for everything."""
        self.recipe, self._preset = recipe, recipe.preset
        # These came from the user's files, which typing here must never open.
        own = {
            "unit": own_unit,
            "table": own_table_in(recipe.settings),
            "text": own_list_in(recipe.settings),
        }
        self._own = {name: value for name, value in own.items() if value}
        self._experiment = catalogue.find(recipe.experiment)
        presets = Choice(self._experiment.preset_names)
        preset = Setting("preset", presets, "Fills in the rest; source may take minutes")
        rows = self._experiment.defaults.declared() | {
            each.name: each for each in (SEED, DEVICE, preset)
        }
        rows = {name: rows[name] for name in only or rows}
        values = {**recipe._asdict(), **recipe.settings}
        texts = {name: setting.kind.show(values[name]) for name, setting in rows.items()}
        texts |= {name: _OWN for name, own in self._own.items() if values.get(name) == own}
        super().__init__(f"Settings for {recipe.experiment}", rows, texts, accepted)

    def options(self, setting: Setting) -> list[tuple[Text, str]]:
        options = super().options(setting)
        if own := self._own.get(setting.name):
            options.append((Text(str(own) if isinstance(own, OwnUnit) else own.name), _OWN))
        return options

    def action_bring_back(self) -> None:
        super().action_bring_back()
        if "preset" in self._rows:
            self._preset = self._values["preset"]  # or it would fill in the rest

    def on_select_changed(self, event: Select.Changed) -> None:
        if event.select.id == "preset" and event.value != self._preset:
            self._preset = str(event.value)
            for name, text in self._experiment.settings(self._preset).as_text().items():
                self.fields[name].value = text

    def accept(self) -> None:
        values = self._values
        # Untouched text stays the recipe's own, so a stored formula keeps its meaning.
        values |= {k: old for k, old in self.recipe.settings.items() if values.get(k) == old}
        self._accepted(values | {k: own for k, own in self._own.items() if values.get(k) == _OWN})

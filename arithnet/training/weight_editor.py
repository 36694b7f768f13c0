"""Carrying out hand changes on a model's weights."""

from collections.abc import Sequence

from torch import Tensor, nn

from arithnet.errors import ArithnetError, quote
from arithnet.inside.drawable import Drawable
from arithnet.inside.layered import LayeredModel
from arithnet.runs.hand_changes import MAX_CHANGES, OFF, ON, HandChange, held_at_zero, parse_weight


class WeightEditor:
    """A run's hand changes: those that its recipe foretells, and those made along the way."""

    def __init__(
        self, network: nn.Module, models: Sequence[Drawable], changes: Sequence[HandChange]
    ) -> None:
        editable = [m for m in models if isinstance(m, LayeredModel) and m.is_editable]
        names = {name for model in editable for name in model.network.tensor_names}
        self._tensors = {name: each for name, each in network.named_parameters() if name in names}
        self.changes: tuple[HandChange, ...] = ()
        self.check(changes)
        self._set_changes(changes, step=0)
        self._kept: Sequence[HandChange] = self.changes  # what an undo goes back to
        self._to_undo: list[tuple[Tensor, Tensor]] = []  # a view of some weights, and a copy

    def check(self, changes: Sequence[HandChange]) -> None:
        if changes and not self._tensors:
            raise ArithnetError(
                "This run cannot be changed by hand. Runs of identity, fizzbuzz-nalu and "
                "arithmetic's built-in units can."
            )
        if len(self.changes) + len(changes) > MAX_CHANGES:
            raise ArithnetError(f"A run can have up to {MAX_CHANGES:,} changes by hand.")
        for change in changes:
            if change.weight:
                self._view(change.weight)

    def add(self, changes: Sequence[HandChange], step: int) -> None:
        """Make checked changes now, in a way that can be undone."""
        for change in changes:
            if change.weight:
                view = self._view(change.weight)
                self._to_undo.append((view, view.clone()))
            self._apply(change)
        self._set_changes([*self.changes, *changes], step)

    def undo(self, step: int) -> None:
        for view, before in reversed(self._to_undo):
            view.copy_(before)
        self._set_changes(self._kept, step)
        self.keep()

    def keep(self) -> None:
        """Put the changes so far beyond an undo."""
        self._kept = self.changes
        self._to_undo.clear()

    def has_changes_at(self, step: int) -> bool:
        return step in self._steps

    def replay(self, step: int) -> None:
        """Make the changes that the recipe has for this step."""
        for change in self.changes:
            if change.step == step:
                self._apply(change)
        self.go_to(step)

    def go_to(self, step: int) -> None:
        """Note which weights are switched off at this step."""
        self._held = [*map(self._view, held_at_zero(self.changes, step))]

    def hold_at_zero(self) -> None:
        for view in self._held:
            view.zero_()

    def _set_changes(self, changes: Sequence[HandChange], step: int) -> None:
        self.changes = tuple(sorted(changes, key=lambda change: change.step))
        self._steps = {change.step for change in changes}
        self.go_to(step)

    def _apply(self, change: HandChange) -> None:
        if change.weight and change.value != ON:
            self._view(change.weight).fill_(0 if change.value == OFF else float(change.value))

    def _view(self, weight: str) -> Tensor:
        name, place = parse_weight(weight)
        if name not in self._tensors:
            names = ", ".join(self._tensors)
            raise ArithnetError(f"There is no tensor {quote(name)}. There are: {names}.")
        tensor = self._tensors[name].detach()
        if len(place) != tensor.dim() or any(
            isinstance(at, int) and at >= size for at, size in zip(place, tensor.shape, strict=True)
        ):
            shape = "×".join(map(str, tensor.shape))
            raise ArithnetError(f"There is no {quote(weight)}: the tensor is {shape}, from 0.")
        return tensor[place]

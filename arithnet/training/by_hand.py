"""Carrying out a recipe's hand changes on a model's weights."""

from collections.abc import Sequence

from torch import Tensor, nn

from arithnet.errors import ArithnetError, quote
from arithnet.hand_changes import OFF, ON, HandChange, held_at_zero, parse_weight


class WeightEditor:
    """Sets weights, holds some at zero, and can take back what it set since the last step."""

    def __init__(self, model: nn.Module, editable: Sequence[str]) -> None:
        self._tensors = {name: t for name, t in model.named_parameters() if name in editable}
        self._held: list[Tensor] = []
        self._to_undo: list[tuple[Tensor, Tensor]] = []  # a view of some weights, and a copy

    def check(self, changes: Sequence[HandChange]) -> None:
        if changes and not self._tensors:
            raise ArithnetError(
                "This run cannot be changed by hand. Runs of identity, fizzbuzz-nalu and "
                "arithmetic's built-in units can."
            )
        for change in (each for each in changes if each.weight):
            self._view(change.weight)

    def apply(self, changes: Sequence[HandChange], can_undo: bool = False) -> None:
        for _, weight, value in changes:
            if weight and value != ON:
                view = self._view(weight)
                self._to_undo += [(view, view.clone())] if can_undo else []
                view.fill_(0 if value == OFF else float(value))

    def undo(self) -> None:
        while self._to_undo:
            view, before = self._to_undo.pop()
            view.copy_(before)

    def hold(self, changes: Sequence[HandChange], step: int) -> None:
        """Note which weights are switched off from this step on."""
        self._held = [*map(self._view, held_at_zero(changes, step))]

    def after_step(self) -> None:
        self._to_undo.clear()
        for view in self._held:
            view.zero_()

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

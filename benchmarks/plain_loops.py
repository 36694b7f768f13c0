"""The loops that anyone would write: one model, and one default optimiser, at a time."""

from collections.abc import Callable
from itertools import count

import torch
from torch import Tensor, nn
from torch.nn.functional import cross_entropy, mse_loss

from arithnet.networks.operations import ACTIVATIONS

Step = Callable[[], None]


def _trainer(model: nn.Module, loss: Callable[[], Tensor], rate: float) -> Step:
    optimiser = torch.optim.Adam(model.parameters(), rate)

    def step() -> None:
        optimiser.zero_grad()
        torch.autograd.backward(loss())
        optimiser.step()

    return step


def identity() -> Step:
    x = torch.linspace(-5, 5, 1000)[:, None]

    def trainer(activation: str) -> Step:
        model = nn.Sequential(nn.Linear(1, 8))
        for outputs in (8, 8, 8, 1):
            model.append(getattr(nn, activation)()).append(nn.Linear(8, outputs))
        return _trainer(model, lambda: mse_loss(model(x), x), 1e-3)

    steps = [trainer(name) for name in ACTIVATIONS]

    def step_all() -> None:
        for step in steps:
            step()

    return step_all


class _PlainNALU(nn.Module):
    def __init__(self, inputs: int, outputs: int) -> None:
        super().__init__()
        spreads = (0.1, 0.1, 0.1, 0.1, 0.01)
        self.matrices = nn.ParameterList(each * torch.randn(inputs, outputs) for each in spreads)

    def forward(self, x: Tensor) -> Tensor:
        w_add, m_add, w_multiply, m_multiply, gate_weight = self.matrices
        total = x @ (torch.tanh(w_add) * torch.sigmoid(m_add))
        logarithm = torch.log(x.abs() + 1e-10) @ (
            torch.tanh(w_multiply) * torch.sigmoid(m_multiply)
        )
        gate = torch.sigmoid(x @ gate_weight)
        result: Tensor = gate * total + (1 - gate) * torch.exp(logarithm)
        return result


def fizzbuzz_nalu() -> Step:
    model = nn.Sequential(_PlainNALU(3, 4096), _PlainNALU(4096, 4))
    x = torch.tensor([[n, 3.0, 5.0] for n in range(100)])
    classes = torch.tensor([2 * (n % 3 > 0) + (n % 5 > 0) for n in range(100)])
    return _trainer(model, lambda: cross_entropy(model(x), classes, reduction="sum"), 1e-6)


def own_unit_run(unit: nn.Module) -> Step:
    """One run of the arena's protocol, for a unit that needs no penalty or clamp."""
    optimiser = torch.optim.Adam(unit.parameters(), 1e-3)
    scored_on = [1 + torch.rand(10_000, 2), 2 + 4 * torch.rand(10_000, 2)]
    calls = count()

    def error(x: Tensor) -> Tensor:
        return mse_loss(unit(x), x[:, :1] * x[:, 1:])

    def step() -> None:
        optimiser.zero_grad()
        torch.autograd.backward(error(1 + torch.rand(128, 2)))
        optimiser.step()
        if next(calls) % 1000 == 0:
            with torch.no_grad():
                [error(x).item() for x in scored_on]

    return step


def nmu_run(stride: int) -> Step:
    """One run of the arena's protocol. It does every `stride`th step, to sample all its phases."""
    weight = nn.Parameter(torch.empty(2).uniform_(0.25, 0.75))
    optimiser = torch.optim.Adam([weight], 1e-3)
    scored_on = [1 + torch.rand(10_000, 2), 2 + 4 * torch.rand(10_000, 2)]
    calls = count()

    def error(x: Tensor) -> Tensor:
        return mse_loss((weight * x + 1 - weight).prod(1), x[:, 0] * x[:, 1])

    def step() -> None:
        call = next(calls)
        loss = error(1 + torch.rand(128, 2))
        if (ramp := min((call * stride % 50_000 - 20_000) / 15_000, 1)) > 0:
            loss = loss + 10 * ramp * torch.minimum(weight.abs(), 1 - weight.abs()).mean()
        optimiser.zero_grad()
        torch.autograd.backward(loss)
        optimiser.step()
        with torch.no_grad():
            weight.clamp_(0, 1)
            if call % 1000 == 0:
                [error(x).item() for x in scored_on]

    return step

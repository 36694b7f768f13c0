"""A unit of your own. Copy this file, change the formula, and see how it does.

python examples/my_unit.py
arithnet tui --set unit=examples/my_unit.py:MyUnit
arithnet arena --quick --unit examples/my_unit.py:MyUnit --unit nalu
"""

import torch
from torch import nn


class MyUnit(nn.Module):
    """y = Wx + (Ux)(Vx): a weighted sum, plus the product of two more."""

    def __init__(self, inputs: int, outputs: int) -> None:
        super().__init__()
        self.w = nn.Linear(inputs, outputs, bias=False)
        self.u = nn.Linear(inputs, outputs, bias=False)
        self.v = nn.Linear(inputs, outputs, bias=False)

    def forward(self, x: torch.Tensor) -> torch.Tensor:
        y: torch.Tensor = self.w(x) + self.u(x) * self.v(x)
        return y


def problems(low: float, high: float, count: int) -> tuple[torch.Tensor, torch.Tensor]:
    """Pairs (a, b) as (count, 2), and their products as (count, 1)."""
    x = low + (high - low) * torch.rand(count, 2)
    return x, x[:, :1] * x[:, 1:]


if __name__ == "__main__":  # so that arithnet can import MyUnit without running the loop
    torch.manual_seed(0)
    model = MyUnit(2, 1)
    optimiser = torch.optim.Adam(model.parameters(), lr=0.02)

    for step in range(1000):
        x, y = problems(-2, 2, count=128)
        loss = nn.functional.mse_loss(model(x), y)

        optimiser.zero_grad()
        loss.backward()
        optimiser.step()

        if step % 200 == 0:
            print(f"step {step}: loss {loss.item():.2g}")

    with torch.no_grad():
        for side, (x, y) in [("seen", problems(-2, 2, 1000)), ("unseen", problems(2, 20, 1000))]:
            error = (model(x) - y).abs().mean()
            print(f"MyUnit error on {side} numbers: {error:.4f}")

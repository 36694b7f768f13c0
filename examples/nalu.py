"""A NALU and an MLP learn to multiply small numbers. Then both are asked about large ones.

    python examples/nalu.py

Try another seed, or let a and b be negative: a NALU's logarithm drops the sign.
"""

import torch
from torch import nn

from arithnet.nn import MLP, NALU

torch.manual_seed(0)


def problems(low: float, high: float, count: int) -> tuple[torch.Tensor, torch.Tensor]:
    """Pairs (a, b) as (count, 2), and their products as (count, 1)."""
    x = low + (high - low) * torch.rand(count, 2)
    return x, x[:, :1] * x[:, 1:]


seen = problems(1, 5, count=1000)
unseen = problems(5, 20, count=1000)  # only ever used to score

nalu = NALU(2, 1)
models: dict[str, nn.Module] = {"NALU": nalu, "MLP": MLP([2, 16, 1])}

for name, model in models.items():
    optimiser = torch.optim.Adam(model.parameters(), lr=0.05, betas=(0.9, 0.9))
    schedule = torch.optim.lr_scheduler.CosineAnnealingLR(optimiser, T_max=2000)

    model.train()
    for _ in range(2000):
        x, y = problems(1, 5, count=128)
        loss = nn.functional.mse_loss(model(x), y)

        optimiser.zero_grad()  # forget the last step's gradients
        loss.backward()  # work out how the loss changes with each weight
        optimiser.step()  # move each weight a little downhill
        schedule.step()  # and make the next step a little smaller

    model.eval()
    with torch.no_grad():
        for side, (x, y) in [("seen", seen), ("unseen", unseen)]:
            error = (model(x) - y).abs().mean()
            print(f"{name} error on {side} numbers: {error:.4f}")

print("The NALU learned", nalu.formula(["a", "b"]))

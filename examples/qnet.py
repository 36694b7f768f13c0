"""A Q-Net learns what numbers are from cards of dots, and then learns to add their codes.

python examples/qnet.py
"""

import numpy as np
import torch
from torch.nn.functional import mse_loss

from arithnet.cards import deal_cards
from arithnet.nn import AModule, CModule, QNet

torch.manual_seed(0)
rng = np.random.default_rng(0)


def deal(low: int, high: int, count: int) -> tuple[torch.Tensor, torch.Tensor]:
    """Cards of 100 cells as (count, 100), and how many cells each has filled."""
    numbers = rng.integers(low, high + 1, count)
    return torch.tensor(deal_cards(numbers, rng)), torch.tensor(numbers).float()


a_module, c_module = AModule(), CModule(operation=0)  # each operation gets a number
a_module.start_safely()  # or some seeds switch off a whole layer for good
qnet = QNet(a_module, {"add": c_module})

# First the A-module learns to count: card -> code -> number.
optimiser = torch.optim.Adam(a_module.parameters(), lr=0.006, betas=(0.9, 0.9))
schedule = torch.optim.lr_scheduler.CosineAnnealingLR(optimiser, T_max=2000)
for _ in range(2000):
    cards, numbers = deal(0, 99, count=128)
    loss = mse_loss(a_module(cards), numbers)
    optimiser.zero_grad()
    loss.backward()
    optimiser.step()
    schedule.step()

# Then it is frozen, and the C-module learns to turn two codes into the code of their sum.
a_module.requires_grad_(False)
optimiser = torch.optim.Adam(c_module.parameters(), lr=0.006, betas=(0.9, 0.9))
schedule = torch.optim.lr_scheduler.CosineAnnealingLR(optimiser, T_max=2000)
for _ in range(2000):
    (card_a, a), (card_b, b) = deal(0, 24, count=64), deal(0, 24, count=64)
    loss = mse_loss(qnet("add", card_a, card_b), a + b)
    optimiser.zero_grad()
    loss.backward()
    optimiser.step()
    schedule.step()

with torch.no_grad():
    for side, low, high in [("seen", 0, 24), ("unseen", 25, 49)]:
        (card_a, a), (card_b, b) = deal(low, high, count=1000), deal(low, high, count=1000)
        error = (qnet("add", card_a, card_b) - (a + b)).abs().mean()
        print(f"Q-Net error on {side} numbers: {error:.4f}")

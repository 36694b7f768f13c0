"""Stacks, against their members."""

import copy
import pickle

import pytest
import torch

from arithnet import nn
from arithnet.training.stacking import stack
from tests.nn.test_units import every_size, every_unit, randomised


def assert_equal_with_gradients(stacked, members, x):
    per_run = x if x.dim() == 3 else [x] * len(members)
    expected = torch.stack([member(each) for member, each in zip(members, per_run, strict=True)])
    given = stacked(x)
    torch.testing.assert_close(given, expected)
    theirs = [
        torch.autograd.grad(y.square().sum(), [*m.parameters()], retain_graph=True)
        for m, y in zip(members, expected, strict=True)
    ]
    ours = torch.autograd.grad(given.square().sum(), [*stacked.parameters()])
    torch.testing.assert_close(
        list(ours), [torch.stack(each) for each in zip(*theirs, strict=True)]
    )


@every_unit
@every_size
def test_a_stack_computes_what_its_members_do(name, inputs, outputs):
    units, xs = zip(*(randomised(name, inputs, outputs, seed) for seed in range(3)), strict=True)
    stacked = stack(units)
    assert type(stacked) is type(units[0])
    for x in (torch.stack(xs), xs[0]):
        assert_equal_with_gradients(stacked, units, x)


class HalfOpen(nn.NALU):
    def gate(self, x):
        return super().gate(x) / 2


class Watched(torch.nn.Module):
    def __init__(self):
        super().__init__()
        self.layer = nn.Linear(2, 50)

    def forward(self, x):
        self.hidden = self.layer(x)
        assert self.hidden.isfinite().all()
        return torch.nn.functional.dropout(self.hidden)


def test_a_module_of_our_layers_runs_its_own_python_once_on_the_whole_stack():
    stacked = stack([Watched(), Watched()])
    first, second = stacked(x=torch.rand(4, 2)) == 0
    assert stacked.hidden.shape == (2, 4, 50)
    assert not torch.equal(first, second)


class Shifted(nn.NAU):
    def __init__(self, inputs, outputs):
        super().__init__(inputs, outputs)
        self.bias = torch.nn.Parameter(torch.rand(outputs))

    def forward(self, x):
        return super().forward(x) + self.bias


class Transposing(nn.NAU):
    def forward(self, x):
        return x @ self.weight.T


class Doubled(nn.NMU):
    def forward(self, x):
        return 2 * super().forward(x)


@pytest.mark.parametrize(
    "make",
    [
        lambda: Doubled(2, 1),
        lambda: Transposing(2, 1),
        lambda: HalfOpen(2, 2),
        lambda: Shifted(2, 2),
        lambda: torch.nn.Sequential(*[nn.NAC(2, 2)] * 2),
        lambda: torch.nn.Sequential(*[torch.nn.Linear(2, 2)] * 2),
        lambda: torch.nn.Sequential(nn.NALU(2, 4), nn.NMU(4, 1)),
        lambda: torch.nn.Sequential(torch.nn.Linear(2, 4), torch.nn.BatchNorm1d(4)),
    ],
)
def test_any_other_module_is_stacked_by_its_own_forward(make):
    torch.manual_seed(0)
    members = [make().double() for _ in range(3)]
    for shape in ((3, 5, 2), (5, 2)):
        assert_equal_with_gradients(stack(members), members, torch.rand(shape).double())


@pytest.mark.parametrize("unit", [nn.NMU, Doubled, torch.nn.Linear])
@pytest.mark.parametrize("clone", [copy.deepcopy, lambda each: pickle.loads(pickle.dumps(each))])
def test_a_copy_of_a_stack_uses_its_own_weights(unit, clone):
    stacked, x = stack([unit(2, 1) for _ in range(3)]), torch.rand(4, 2)
    before, copied = stacked(x), clone(stacked)
    stacked.weight.detach().zero_()
    assert torch.equal(copied(x), before)


def test_reading_all_strings_at_once_equals_reading_each():
    generator = torch.Generator().manual_seed(0)
    readers = [nn.DigitReader(4, generator=generator).double() for _ in range(2)]
    stacked = stack(readers)
    for length, outputs in enumerate(stacked.every_output(4)[1:], start=1):
        strings = torch.tensor([[*map(int, f"{n:0{length}}")] for n in range(10**length)])
        torch.testing.assert_close(outputs, torch.stack([each(strings) for each in readers]))
        torch.testing.assert_close(outputs, stacked(strings))

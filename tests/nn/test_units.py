"""Each unit against its formula, worked one number at a time in plain Python."""

import cmath
import inspect
import math
import pickle
import re
from functools import partial
from pathlib import Path

import numpy as np
import pytest
import torch
from torch.func import functional_call

from arithnet import nn
from arithnet.networks.init import nac_bound
from arithnet.training.stacking import stack

PHI = (1 + 5**0.5) / 2
BLEND = "gate·(0.29·a + 0.29·b) + (1 − gate)·|a|^0.29·|b|^0.29"


def sigmoid(z, base=math.e):
    return 1 / (1 + base**-z)


def dot(weights, x):
    return sum(w * value for w, value in zip(weights, x, strict=True))


def nac_row(nac, row, base=math.e):
    pairs = zip(nac.w_hat[row].tolist(), nac.m_hat[row].tolist(), strict=True)
    return [(base**w - base**-w) / (base**w + base**-w) * sigmoid(m, base) for w, m in pairs]


def powers(weights, x, epsilon):
    return math.prod((abs(value) + epsilon) ** w for w, value in zip(weights, x, strict=True))


def selected_product(weights, x):
    return math.prod(w * value + 1 - w for w, value in zip(weights, x, strict=True))


def nalu(unit, row, x, base=math.e):
    adding, multiplying = (
        nac_row(nac, row, base) for nac in (unit.adder, unit.multiplier or unit.adder)
    )
    gate = sigmoid(dot(unit.gate_weight[row].tolist(), x), base)
    return gate * dot(adding, x) + (1 - gate) * powers(multiplying, x, unit.epsilon)


def inalu(unit, row, x):
    w, gate = nac_row(unit.multiplier, row), sigmoid(unit.gate_weight[row].item())
    sign = selected_product(map(abs, w), [math.copysign(1, value) for value in x])
    return gate * dot(nac_row(unit.adder, row), x) + (1 - gate) * powers(w, x, 0) * sign


def npu(unit, row, x):
    imaginary = getattr(unit, "imaginary_weight", 0 * unit.weight)[row].tolist()
    gates = [min(max(gate, 0), 1) for gate in unit.gate_weight.flatten().tolist()]
    logarithms = [
        complex(math.log(g * (abs(value) + 1.2e-7) + 1 - g), math.pi * g * (value < 0))
        for g, value in zip(gates, x, strict=True)
    ]
    return cmath.exp(dot(map(complex, unit.weight[row].tolist(), imaginary), logarithms)).real


def affine(layer, row, x):
    return dot(layer.weight[row].tolist(), x) + layer.bias[row].item()


def mlp(unit, row, x):
    first, last = unit.layers
    return affine(last, row, [max(affine(first, each, x), 0) for each in range(len(first.weight))])


UNITS = {
    "linear": (nn.Linear, affine),
    "mlp": (lambda inputs, outputs, **options: nn.MLP([inputs, 5, outputs], **options), mlp),
    "nac": (nn.NAC, lambda unit, row, x: dot(nac_row(unit, row), x)),
    "nac-mul": (nn.NACMul, lambda unit, row, x: powers(nac_row(unit, row), x, 1e-7)),
    "nalu": (nn.NALU, nalu),
    "nalu, separate": (partial(nn.NALU, shared=False), nalu),
    "g-nalu": (nn.GoldenNALU, partial(nalu, base=PHI)),
    "inalu": (nn.INALU, inalu),
    "nau": (nn.NAU, lambda unit, row, x: dot(unit.weight[row].tolist(), x)),
    "nmu": (nn.NMU, lambda unit, row, x: selected_product(unit.weight[row].tolist(), x)),
    "real-npu": (nn.RealNPU, npu),
    "npu": (nn.NPU, npu),
}
every_unit = pytest.mark.parametrize("name", UNITS)
every_size = pytest.mark.parametrize(("inputs", "outputs"), [(1, 1), (2, 1), (5, 3)])


def randomised(name, inputs, outputs, seed=0):
    generator = torch.Generator().manual_seed(seed)
    unit = UNITS[name][0](inputs, outputs, generator=generator).double()
    for parameter in unit.parameters():
        parameter.detach().uniform_(-1.5, 1.5, generator=generator)
    return unit, 3 * torch.randn(4, inputs, generator=generator, dtype=torch.double)


def check_gradients(module, *inputs):
    names, parameters = zip(*module.named_parameters(), strict=True)

    def output(*values):
        return functional_call(module, dict(zip(names, values, strict=True)), inputs)

    assert torch.autograd.gradcheck(output, parameters, fast_mode=True)


@every_unit
@every_size
def test_output_follows_the_formula(name, inputs, outputs):
    unit, x = randomised(name, inputs, outputs)
    expected = [
        [UNITS[name][1](unit, row, point) for row in range(outputs)] for point in x.tolist()
    ]
    torch.testing.assert_close(unit(x), torch.tensor(expected, dtype=torch.double))
    np.testing.assert_allclose(unit.in_numpy()(x.numpy()), expected)


@every_unit
def test_gradients_match_finite_differences(name):
    unit, x = randomised(name, 3, 2)
    check_gradients(unit, x)
    assert torch.autograd.gradcheck(unit, x.requires_grad_())


@every_unit
@pytest.mark.parametrize("leading", [(), (0,), (4,), (2, 4), (3, 1, 2)])
def test_any_leading_dimensions_or_none(name, leading):
    unit, _ = randomised(name, 3, 2)
    x = torch.randn(*leading, 3, generator=torch.Generator().manual_seed(0), dtype=torch.double)
    torch.testing.assert_close(unit(x), unit(x.reshape(-1, 3)).reshape(*leading, 2))


@every_unit
@pytest.mark.parametrize("shape", [(4, 1), (4, 2), (3, 4), ()])
def test_a_wrong_width_is_named(name, shape):
    unit, _ = randomised(name, 3, 2)
    for module in (unit, stack([unit, unit])):
        with pytest.raises(RuntimeError, match=r"takes inputs of shape \(\.\.\., 3\), and got"):
            module(torch.ones(shape, dtype=torch.double))


@every_unit
def test_sizes_are_shown(name):
    unit, _ = randomised(name, 3, 2)
    assert (unit.in_features, unit.out_features) == (3, 2)
    assert "in_features=3, out_features=2" in repr(unit)


MODULES = {name: partial(make, 3, 2) for name, (make, _) in UNITS.items()} | {
    "wide nalu": partial(nn.NALU, 3, 2, wide=True),
    "digit reader": partial(nn.DigitReader, 4),
    "a-module": nn.AModule,
    "c-module": partial(nn.CModule, 1),
    "product c-module": nn.ProductCModule,
    "clock": partial(nn.ClockNet, 5),
    "gpt": partial(nn.GPT, 12, 10, 8),
    "column gpt": partial(nn.ColumnGPT, 12, 10),
}


@pytest.mark.parametrize("name", MODULES)
def test_a_reset_gives_what_a_new_module_starts_with(name):
    new = MODULES[name](generator=torch.Generator().manual_seed(5))
    used = MODULES[name](device="meta").to_empty(device="cpu")
    for tensor in used.state_dict().values():
        tensor.fill_(7)
    used.reset_parameters(torch.Generator().manual_seed(5))
    torch.testing.assert_close(used.state_dict(), new.state_dict(), rtol=0, atol=0)


@pytest.mark.parametrize("name", MODULES)
def test_device_and_dtype(name):
    tensors = MODULES[name](device="meta", dtype=torch.double).state_dict().values()
    assert {(each.device.type, each.dtype) for each in tensors} == {("meta", torch.double)}


@pytest.mark.parametrize("name", MODULES)
def test_a_whole_module_can_be_pickled(name):
    module = MODULES[name]()
    again = pickle.loads(pickle.dumps(module))
    assert [*map(type, again.modules())] == [*map(type, module.modules())]
    torch.testing.assert_close(again.state_dict(), module.state_dict())


def test_a_qnet_keeps_the_weights_of_the_modules_that_it_is_given():
    a_module = nn.AModule()
    before = a_module(torch.ones(100))
    assert nn.QNet(a_module, {"add": nn.CModule(0)}).a_module(torch.ones(100)) == before


def test_an_mlp_keeps_the_weights_of_its_activation_until_it_is_reset():
    activation = torch.nn.PReLU(init=0.25)
    activation.weight.detach().fill_(0.5)
    network = nn.MLP([2, 3, 1], activation)
    assert nn.AModule(activation=activation).encoder.activation.weight == 0.5
    network.reset_parameters()
    assert activation.weight == 0.25


def test_a_subclass_may_choose_its_own_start_as_in_torch():
    class Ones(nn.NAU):
        def reset_parameters(self):
            torch.nn.init.ones_(self.weight)

    class Scaled(nn.NAU):
        def __init__(self, *sizes, **options):
            super().__init__(*sizes, **options)
            self.scale = torch.nn.Parameter(torch.empty(()))
            self.reset_parameters()

        def reset_parameters(self):
            torch.nn.init.ones_(self.scale)

    def built(unit):
        return unit(2, 1, generator=torch.Generator().manual_seed(0))

    assert built(Ones)(torch.tensor([3.0, 4.0])).item() == 7
    assert torch.equal(built(Scaled).weight, built(nn.NAU).weight)


@pytest.mark.parametrize(
    ("unit", "clamped", "penalty"),
    [(nn.NAU, [-1, -0.25, 0.9, 1], 0.35 / 4), (nn.NMU, [0, 0, 0.9, 1], 0.1 / 4)],
)
def test_clamp_and_penalty(unit, clamped, penalty):
    unit = unit(4, 1)
    unit.weight.detach().copy_(torch.tensor([-3, -0.25, 0.9, 2]))
    unit.clamp_weights()
    assert unit.weight[0].tolist() == pytest.approx(clamped)
    assert unit.penalty().item() == pytest.approx(penalty)
    unit.penalty().backward()
    assert unit.weight.grad[0, 2] < 0


@pytest.mark.parametrize(
    ("make", "formula"),
    [
        (nn.Linear, "0.50·a + 0.50·b + 0.50"),
        (nn.NAC, "0.29·a + 0.29·b"),
        (nn.NACMul, "|a|^0.29·|b|^0.29"),
        (nn.NALU, f"{BLEND}, with gate = σ(0.50·a + 0.50·b)"),
        (nn.INALU, f"{BLEND}·(0.29·sign(a) + 0.71)·(0.29·sign(b) + 0.71), with gate = σ(0.50)"),
        (nn.NMU, "(0.50·a + 0.50)·(0.50·b + 0.50)"),
        (nn.NPU, "a^(0.50+0.50i)·b^(0.50+0.50i), gates 0.50, 0.50"),
    ],
)
def test_a_unit_writes_the_formula_of_any_output(make, formula):
    unit = make(2, 2)
    for parameter in unit.parameters():
        parameter.detach().fill_(0.5)
    unit.get_parameter(next(iter(unit.state_dict()))).detach()[0] = 9  # only the other output
    assert unit.formula("ab", output=1) == f"y ≈ {formula}"
    assert "x2" in unit.formula()


def test_a_formula_has_the_weights_that_a_subclass_or_a_parametrisation_gives():
    class Ones(nn.NAC):
        @property
        def weight(self):
            return torch.ones_like(self.w_hat)

    rectified = nn.NAU(2, 1)
    rectified.weight.detach().copy_(torch.tensor([-0.5, 0.5]))
    torch.nn.utils.parametrize.register_parametrization(rectified, "weight", torch.nn.ReLU())
    assert Ones(2, 1).formula("ab") == "y ≈ 1.00·a + 1.00·b"
    assert rectified.formula("ab") == "y ≈ 0.00·a + 0.50·b"


def test_one_step_moves_both_of_a_nacs_matrices():
    nac, x = randomised("nac", 2, 1)
    before = [parameter.detach().clone() for parameter in (nac.w_hat, nac.m_hat, nac.weight)]
    nac(x).square().mean().backward()
    torch.optim.SGD(nac.parameters(), lr=0.1).step()
    for old, new in zip(before, (nac.w_hat, nac.m_hat, nac.weight), strict=True):
        assert (old != new).all()


def test_a_multiplying_nalu_drops_the_sign():
    unit = nn.NALU(2, 1)
    for parameter in unit.adder.parameters():
        parameter.detach().fill_(20)
    unit.gate_weight.detach().copy_(torch.tensor([[0, -10]]))
    assert unit(torch.tensor([[-3.0, 4.0]])).item() == pytest.approx(12, abs=1e-3)


def test_a_wide_nac_starts_with_the_benchmarks_variance():
    assert nac_bound(2, 1) == pytest.approx(9.47, abs=0.005)
    weight = nn.NAC(200, 200, wide=True, generator=torch.Generator().manual_seed(0)).weight
    assert 400 * weight.var().item() == pytest.approx(2, rel=0.05)


def test_digit_reader_multiplies_its_matrices_in_reading_order():
    reader = nn.DigitReader(4, generator=torch.Generator().manual_seed(0)).double()
    m = reader.matrices
    expected = (reader.start @ m[4] @ m[0] @ m[7] @ reader.readout).item()
    assert reader(torch.tensor([[4, 0, 7]])).item() == pytest.approx(expected)
    check_gradients(reader, torch.tensor([[4, 0, 7], [1, 1, 2]]))


def test_digit_reader_takes_any_leading_dimensions_or_none():
    reader = nn.DigitReader(4)
    digits = torch.arange(24).reshape(2, 4, 3) % 10
    torch.testing.assert_close(reader(digits)[1, 2], reader(digits[1, 2]))


@pytest.mark.parametrize("make", [partial(nn.CModule, 1), nn.ProductCModule])
def test_a_c_module_checks_both_codes(make):
    with pytest.raises(RuntimeError, match=r"and got \(4, 1\)"):
        make()(torch.ones(4, 16), torch.ones(4, 1))


def test_qnet_has_the_papers_sizes():
    a_module, c_module = nn.AModule(), nn.CModule(0)

    def sizes(network):
        return [tuple(layer.weight.shape) for layer in network.layers]

    assert sizes(a_module.encoder) == [(64, 100), (32, 64), (16, 32)]
    assert sizes(a_module.decoder) == [(8, 16), (4, 8), (1, 4)]
    assert sizes(c_module.mlp) == [(32, 48), (16, 32)]


@pytest.mark.parametrize("make", [partial(nn.CModule, 1), nn.ProductCModule])
def test_qnet_gradients_match_finite_differences(make):
    generator = torch.Generator().manual_seed(0)
    qnet = nn.QNet(nn.AModule(generator=generator), {"mul": make(generator=generator)}).double()
    for parameter in qnet.parameters():
        parameter.detach().normal_(0, 0.3, generator=generator)
    cards = torch.rand(2, 3, 100, generator=generator).round().double()
    check_gradients(qnet, "mul", *cards)


def test_the_manual_names_every_export_and_help_shows_its_arguments():
    manual = (Path(__file__).parents[2] / "docs/library.md").read_text("utf-8")
    table = manual.partition("| Kind | Classes |")[2].partition("\n\n")[0]
    assert sorted(re.findall(r"`(\w+)`", table)) == sorted(nn.__all__)
    arguments = "inputs outputs shared wide generator device dtype"
    assert list(inspect.signature(nn.NALU).parameters) == arguments.split()

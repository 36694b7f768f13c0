import numpy as np
import pytest
import torch

import arithnet
from arithnet.calculator.operations import OPERATIONS
from arithnet.cards import deal_cards
from arithnet.errors import ArithnetError
from arithnet.experiments.pca import project
from arithnet.experiments.qnet.latent import project_model, scatter
from arithnet.experiments.qnet.model import SavedQNet
from tests.helpers import small_run


def test_cards_have_their_count_in_any_cells():
    numbers = np.arange(100).repeat(30)
    cards = deal_cards(numbers, np.random.default_rng(0))
    assert set(np.unique(cards)) == {0, 1}
    assert (cards.sum(axis=1) == numbers).all()
    assert np.abs(cards.mean(axis=0) - 0.495).max() < 0.05


@pytest.mark.parametrize("number", [-1, 100, 2.5])
def test_no_card_shows(number):
    with pytest.raises(ArithnetError, match="0 to 99"):
        deal_cards(number, np.random.default_rng(0))


@pytest.mark.parametrize(
    ("experiment", "changes"),
    [
        ("qnet", {}),
        ("qnet-product", {}),
        ("qnet-product", {"activation": "relu"}),
        ("qnet-product", {"product_term": False}),
    ],
)
def test_the_numpy_qnet_equals_the_torch_one(experiment, changes):
    run = small_run(experiment, steps=40, **changes)
    run.finish()
    model = SavedQNet(run.checkpoint())
    a, b = deal_cards([[1, 20, 99], [5, 0, 40]], np.random.default_rng(0))
    assert list(model.operations) == list(run.task.qnet.c_modules)
    for operation in model.operations:
        expected = run.task.qnet(operation, torch.tensor(a), torch.tensor(b)).detach().numpy()
        ours = model.decode(model.operate(operation, model.encode(a), model.encode(b)))
        np.testing.assert_allclose(ours, expected, rtol=1e-3, atol=1e-2)


@pytest.mark.parametrize(("name", "largest"), [("mul", 9), ("add", 99), ("sub", 99)])
def test_the_shipped_product_model_is_exact_on_100_fresh_cards(name, largest):
    model, rng = SavedQNet.open("product"), np.random.default_rng(2026)
    left, right = model.encode(deal_cards(np.indices((2, 100, 100))[1], rng))  # (number, card, 16)
    a, b = np.array(OPERATIONS[name].pairs(range(largest + 1))).T
    answers = model.decode(model.operate(name, left[a], right[b]))
    true = {"mul": a * b, "add": a + b, "sub": a - b}[name]
    assert np.abs(answers - true[:, None]).max() < 0.1


def test_the_papers_ten_compositions_are_exact_on_codes():
    cases = zip(
        range(1, 11), [5, 6, 7, 8, 9] * 2, [45, 43, 39, 33, 25, 45, 38, 29, 18, 5], strict=True
    )
    answers = [arithnet.calc(f"{a}*{b}+{c}", method="latent") for a, b, c in cases]
    assert answers == [str(result) for result in range(50, 100, 5)]


def test_pca_agrees_with_a_singular_value_decomposition():
    codes = np.random.default_rng(0).normal(size=(200, 16)) * np.arange(1, 17)
    projection = project(codes, np.arange(200))
    u, s, _ = np.linalg.svd(codes - codes.mean(axis=0), full_matrices=False)
    np.testing.assert_allclose(np.abs(projection.points), np.abs(u * s)[:, :3], atol=1e-8)
    np.testing.assert_allclose(projection.shares, (s**2 / (s**2).sum())[:3])


def test_axes_do_not_flip_between_frames():
    rng, numbers = np.random.default_rng(0), np.arange(200)
    codes = rng.normal(size=(200, 16)) * 2.0 ** np.arange(16) + 1000 * numbers[:, None]
    first = project(codes, numbers)
    for _ in range(10):
        turned = codes @ np.linalg.qr(rng.normal(size=(16, 16)))[0]
        np.testing.assert_allclose(project(turned, numbers, first).points, first.points, atol=1e-4)


def test_the_stated_magnification_is_the_one_drawn():
    projection = project_model(SavedQNet.open("paper"))
    equal, magnified = (scatter(projection, magnified=each) for each in (False, True))
    assert f"magnified {equal.y_range[1] / magnified.y_range[1]:,.0f}×" in magnified.note
    assert "PC1 99.99" in equal.note

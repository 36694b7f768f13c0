import subprocess
import sys

import pytest
import torch

from arithnet.experiments import catalogue
from arithnet.training.optimisers import make_optimiser
from tests.helpers import SMALL, small_run

NEURON = {"networks": "ReLU", "layers": 0, "schedule": "constant", "optimiser": "sgd"}


def test_a_step_is_the_rate_times_the_slope():
    run = small_run("identity", **NEURON, learning_rate=0.01)
    weights = list(run.task.model.parameters())
    slopes = torch.autograd.grad(
        (run.task.predict(run.task.seen) - run.task.seen.T).square().mean(), weights
    )
    wanted = [(each - 0.01 * slope).item() for each, slope in zip(weights, slopes, strict=True)]
    run.step()
    assert [each.item() for each in weights] == pytest.approx(wanted)


@pytest.mark.parametrize(("rate", "status"), [(0.1, "finished"), (0.13, "diverged")])
def test_it_diverges_past_the_rate_that_the_curvature_allows(rate, status):
    # The loss's second derivative is 2 × mean(x²) = 18.4, so the limit is 2 / 18.4 = 0.109.
    assert small_run("identity", **NEURON, learning_rate=rate, steps=400).finish().status == status


@pytest.mark.parametrize("experiment", SMALL)
@pytest.mark.sweep
def test_every_experiment_trains_by_it_and_continues(experiment):
    whole, part = (small_run(experiment, optimiser="sgd", learning_rate=1e-6) for _ in range(2))
    part.step(5)
    assert whole.finish().metrics == catalogue.reopen(part.checkpoint()).finish().metrics
    with_adam = small_run(experiment, learning_rate=1e-6).finish()
    assert whole.snapshot().metrics["loss"] != with_adam.metrics["loss"]


@pytest.mark.parametrize("kind", ["adam", "sgd"])
def test_our_optimisers_move_as_torchs_do(kind):
    ours, theirs = (torch.linspace(-1, 2, 5).requires_grad_() for _ in range(2))
    optimiser = make_optimiser(kind, [ours], decay=0.1)
    their_type = torch.optim.AdamW if kind == "adam" else torch.optim.SGD
    reference = their_type([theirs], lr=0.05, weight_decay=0.1)
    for _ in range(20):
        ours.grad, theirs.grad = ours.detach().sin(), theirs.detach().sin()
        optimiser.step(0.05)
        reference.step()
    torch.testing.assert_close(ours, theirs)


@pytest.mark.slow
def test_training_does_not_import_torchs_compiler():
    script = (
        "import sys, arithnet; arithnet.train('identity', steps=2, device='cpu'); "
        "print('torch._dynamo' in sys.modules)"
    )
    assert subprocess.check_output([sys.executable, "-c", script]).split() == [b"False"]

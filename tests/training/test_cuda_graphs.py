"""Replayed steps equal plain ones. With no CUDA, a stand-in replays torch's operations."""

import numpy as np
import pytest
import torch
from torch.utils._python_dispatch import TorchDispatchMode
from torch.utils._pytree import tree_leaves

from arithnet.experiments import catalogue
from arithnet.experiments.arithmetic.units import TRAIN_CONFIGS
from arithnet.training import cuda_graphs
from arithnet.training.cuda_graphs import CudaGraphStage
from tests.helpers import small_recipe

DEVICE = "cuda" if torch.cuda.is_available() else "cpu"
CASES = [(name, {}) for name in catalogue.all_experiments() if name != "arithmetic"]
CASES += [("arithmetic", {"unit": unit}) for unit in TRAIN_CONFIGS]
CASES += [
    ("identity", {"optimiser": "sgd", "learning_rate": 1e-4}),
    ("fit", {"validation": 0.3, "decay": 0.1}),
    ("adder", {"positions": "columns"}),
    ("qnet", {"patience": 1, "a_batch": 500, "c_batch": 100, "learning_rate": 0.05, "steps": 90}),
]


class StandInGraph(TorchDispatchMode):
    """Like a graph, it repeats the same operations on the same memory, and no Python."""

    def __init__(self):
        super().__init__()
        self.operations = []
        self.has_just_run = True  # unlike a graph, it runs as it records

    @classmethod
    def _should_skip_dynamo(cls):
        return False  # or it is imported, which takes seconds

    def __torch_dispatch__(self, operation, types, args=(), kwargs=None):
        if operation is torch.ops.aten._local_scalar_dense.default:
            raise RuntimeError("a graph cannot wait for a value")
        result = operation(*args, **(kwargs or {}))
        if not operation.is_view:
            self.operations.append((operation, args, kwargs or {}, result))
        return result

    @torch.no_grad()
    def replay(self):
        for operation, args, kwargs, result in [] if self.has_just_run else self.operations:
            again = operation(*args, **kwargs)
            for old, new in zip(tree_leaves(result), tree_leaves(again), strict=True):
                if old is not None and old.data_ptr() != new.data_ptr():
                    old.copy_(new)
        self.has_just_run = False


@pytest.fixture(autouse=True)
def graphs(monkeypatch):
    def record(step):
        with StandInGraph() as graph:
            return graph, step()

    if DEVICE == "cpu":
        monkeypatch.setattr("arithnet.training.run.replayed_on_cuda", CudaGraphStage)
        monkeypatch.setattr(cuda_graphs, "_warm_up", lambda step: step())
        monkeypatch.setattr(cuda_graphs, "_record", record)


def start(experiment, **changes):
    return catalogue.start(small_recipe(experiment, device=DEVICE, **{"steps": 30} | changes))


def finish_plainly(run):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(cuda_graphs, "WARM_UP_STEPS", 10**9)
        run.finish()
    return run


def assert_same_weights(run, other):
    np.testing.assert_equal(run.task.weights(), other.task.weights())


@pytest.mark.parametrize(("experiment", "changes"), CASES)
def test_replayed_steps_equal_plain_ones(experiment, changes):
    run, plain = start(experiment, **changes), finish_plainly(start(experiment, **changes))
    run.finish()
    assert run._stage._recordings
    assert not plain._stage._recordings
    assert_same_weights(run, plain)
    for ours, theirs in zip(*(each._stage.optimiser.tensors for each in (run, plain)), strict=True):
        torch.testing.assert_close(ours.grad, theirs.grad, rtol=0, atol=0)


@pytest.mark.parametrize("optimiser", ["adam", "sgd"])
def test_a_rate_in_a_tensor_trains_as_a_number_does(monkeypatch, optimiser):
    replayed = start("fit", optimiser=optimiser).finish()
    monkeypatch.setattr("arithnet.training.run.replayed_on_cuda", lambda stage, model: stage)
    plain = start("fit", optimiser=optimiser).finish()
    assert replayed.metrics["loss"] == pytest.approx(plain.metrics["loss"], rel=1e-3)


def test_changes_to_the_rate_and_the_weights_need_no_new_recording():
    run = start("identity")
    run.step(10)
    (recording,) = run._stage._recordings.values()
    run.set_learning_rate(0.001)
    run.change_by_hand({"mlps.layers.0.weight[0,0,0]": "off", "mlps.layers.0.bias[0,1]": 2})
    run.finish()
    assert run._stage._recordings[None] is recording
    assert_same_weights(run, finish_plainly(catalogue.start(run.recipe)))


@pytest.mark.parametrize("experiment", ["adder", "qnet"])
def test_a_run_that_is_continued_ends_as_an_unbroken_one(experiment):
    whole = start(experiment)
    whole.step(19)
    continued = catalogue.reopen(whole.checkpoint(), DEVICE)
    whole.finish()
    continued.finish()
    assert_same_weights(continued, whole)


def test_a_hook_is_called_and_a_frozen_weight_stays_after_a_recording():
    run, calls = start("clock"), []
    network = run.task.model
    run.step(10)
    with network.register_forward_hook(lambda module, *_: calls.append(module.training)):
        run.step(2)
    with network.codes.register_hook(lambda slope: calls.append(True)):
        run.step(3)
    assert sum(calls) == 5

    codes = network.codes.requires_grad_(False).clone()
    run.finish()
    assert torch.equal(network.codes, codes)


def test_a_step_that_cannot_be_recorded_is_taken_plainly():
    run = start("clock")
    run._stage.before_move = lambda: run.task.model.codes[0, 0].item()
    with pytest.warns(UserWarning, match="No CUDA graph") as warned:
        run.finish()
    assert sum("No CUDA graph" in str(each.message) for each in warned) == 1
    assert_same_weights(run, finish_plainly(start("clock")))

    later = start("clock")
    later.finish()
    assert later._stage._recordings


@pytest.mark.filterwarnings("ignore:No CUDA graph", "ignore:The AccumulateGrad node")
def test_an_answer_that_the_caller_keeps_does_not_change_the_run():
    run = start("clock")
    answer = run.task.model(run.task.seen)  # its gradient would be on the caller's stream
    run.finish()
    assert answer.requires_grad
    assert_same_weights(run, finish_plainly(start("clock")))

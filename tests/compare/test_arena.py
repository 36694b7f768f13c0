import json
import math
from itertools import islice

import numpy as np
import pytest
import torch

from arithnet.compare.arena.plan import ArenaPlan, Row, plan_arena
from arithnet.compare.arena.results import wilson_interval
from arithnet.compare.arena.runner import ArenaRunner, Shard
from arithnet.compare.arena.store import load_row, row_path, save_row
from arithnet.experiments import catalogue
from arithnet.experiments.arithmetic.protocol import OPERATIONS, RANGES, Outcome, Ranges
from arithnet.experiments.arithmetic.settings import ArithmeticSettings
from arithnet.experiments.arithmetic.stacked_runs import StackedRuns
from arithnet.experiments.arithmetic.units import TRAIN_CONFIGS, UNITS
from arithnet.training.loop import train

SOME_RANGES = (RANGES[1], RANGES[4], RANGES[6])


def stack_of(unit, ranges, seeds, steps=100):
    settings = ArithmeticSettings(steps=steps, unit=unit, op=UNITS[unit][0], points=50)
    return StackedRuns(settings, ranges, seeds, torch.device("cpu"))


def path(runs, steps=100):
    """(steps, runs) losses."""
    return torch.stack([*islice(train(runs.stage([]), lambda: 0.01), steps)])


@pytest.mark.parametrize("unit", UNITS)
def test_a_run_in_a_batch_follows_the_path_it_would_alone(unit):
    together = path(stack_of(unit, SOME_RANGES, [3, 4, 5]))
    alone = path(stack_of(unit, [SOME_RANGES[1]], [5]))
    torch.testing.assert_close(together[:, 5], alone[:, 0], rtol=1e-3, atol=1e-6)
    assert not torch.allclose(together[:, 4], alone[:, 0], rtol=1e-3)


@pytest.mark.parametrize("unit", UNITS)
def test_a_nan_in_one_run_leaves_the_others_untouched(unit):
    healthy, poisoned = (stack_of(unit, SOME_RANGES, [0, 1]) for _ in range(2))
    for parameter in poisoned.unit.parameters():
        parameter.detach()[2] = math.nan
    expected, losses = path(healthy, 40), path(poisoned, 40)
    others = [0, 1, 3, 4, 5]
    assert losses[:, 2].isnan().all()
    assert torch.equal(losses[:, others], expected[:, others])
    assert not poisoned.evaluator.outcomes()[2].solved


def test_a_cells_seed_opens_as_the_same_run():
    row = Row("nalu", "mul")
    plan = ArenaPlan((row,), SOME_RANGES, steps=150, learning_rate=0.05, points=50, device="cpu")
    *_, (_, outcomes) = Shard(plan, row, [0, 1]).train()
    alone = catalogue.start(plan.recipe(row, SOME_RANGES[2], 1)).finish()
    assert alone.metrics["test_mse_at_best"] == pytest.approx(outcomes[5].test_error, rel=1e-3)


def test_the_verdict_comes_from_the_best_step_on_the_training_range():
    runs = stack_of("nau", [RANGES[6]], [0])
    for step, weights in enumerate([[0.5, 0.5], [1, 1], [1, 0.9]], start=1):
        runs.unit.weight.detach()[0, 0] = torch.tensor(weights)
        runs.evaluator.score(step)
    outcome = runs.evaluator.outcomes()[0]
    assert outcome.solved
    assert outcome.solved_at == 2
    assert outcome.sparsity_error == 0


@pytest.mark.parametrize(("miss", "solved"), [(0.8e-5, True), (1.2e-5, False)])
def test_the_threshold_is_weights_off_by_epsilon(miss, solved):
    runs = stack_of("nau", [RANGES[6]], [0])
    runs.unit.weight.detach().fill_(1 - miss)
    runs.evaluator.score(1)
    assert runs.evaluator.outcomes()[0].solved is solved


def test_a_stalled_inalu_restarts_and_a_good_one_does_not():
    runs = stack_of("inalu", [RANGES[6]], [0, 1])
    before = runs.unit.gate_weight.detach().clone()
    for _ in range(6):
        assert torch.equal(runs.unit.gate_weight, before)
        with torch.no_grad():
            runs._restart_stalled(np.array([5.0, 0.5]))
    assert (runs.unit.gate_weight != before).flatten().tolist() == [True, False]


def test_penalty_schedules_are_the_published_ones():
    def weights(unit, op, steps):
        return [TRAIN_CONFIGS[unit].penalty_weight(step, op) for step in steps]

    assert weights("nmu", "mul", [0, 20_000, 27_500, 35_000, 50_000]) == [0, 0, 5, 10, 10]
    assert weights("npu", "div", [0, 10_000, 45_000]) == pytest.approx(
        [1e-9, 1e-8, 1e-7], rel=1e-9, abs=0
    )


@pytest.mark.parametrize("ranges", [*RANGES, Ranges((0, 3), (2, 5))])
def test_test_points_are_never_in_the_training_range(ranges):
    seen, unseen = ranges.points(2000)
    (low, high), (test_low, test_high) = np.float32(ranges)
    assert ((low <= seen) & (seen <= high)).all()
    assert (
        (test_low <= unseen) & (unseen <= test_high) & ((unseen <= low) | (unseen >= high))
    ).all()


@pytest.mark.parametrize(
    ("successes", "interval"), [(0, (0, 0.1332)), (10, (0.2340, 0.5926)), (25, (0.8668, 1))]
)
def test_wilson_interval(successes, interval):
    assert wilson_interval(successes, 25) == pytest.approx(interval, abs=1e-4)


def test_the_default_plan_is_the_published_protocol_and_quick_is_not():
    assert plan_arena().is_published
    assert len(plan_arena().rows) == 27
    assert "NOT the published" in plan_arena(quick=True).label


@pytest.mark.usefixtures("thread_worker")
def test_the_command_trains_saves_and_resumes(cli):
    words = ["arena", "--unit=NAU", "--op=sub", "--range", "-2,2", "--steps=2500", "--format=json"]
    first = cli(*words, "--seeds=2", "--device=cpu")
    (cell,) = json.loads(first.out)
    assert [cell[key] for key in ("unit", "op", "train_range", "seeds")] == [
        "nau",
        "sub",
        [-2, 2],
        2,
    ]
    assert {"test_range", "successes", "rate_low", "rate_high", "threshold"} <= set(cell)
    assert {"solved_at", "sparsity_error", "diverged", "steps"} <= set(cell)
    assert not cell["published_protocol"]
    assert cell["test_error"] < 0.1
    assert "will take about" in first.err

    again = cli(*words, "--seeds=2")
    assert again.out == first.out
    assert "will take about" not in again.err
    assert cli(*words[:-1], "--seeds=2", "--format=csv").out.startswith(",".join(cell))
    assert "95% interval" in cli(*words[:-1], "--seeds=2").out
    assert ArenaRunner(plan_arena(["nau"], ["sub"], [(-2, 2)], seeds=5, steps=2500)).runs_left == 3


@pytest.mark.parametrize(
    "content", [b"{", b"[]", b'{"format": "arithnet-arena", "format_version": 99}']
)
def test_a_results_file_that_cannot_be_used_is_named_and_left_alone(content):
    plan = plan_arena(["nau"], ["add"], [(1, 2)])
    row, outcomes = plan.rows[0], {0: [Outcome(0, True, 0.0, 1e-9, 1000, 0.0, False)]}
    save_row(plan, row, outcomes)
    assert load_row(plan, row) == outcomes
    row_path(plan, row).write_bytes(content)
    runner = ArenaRunner(plan)
    runner.finished[row] = outcomes
    runner._save(row)
    assert row_path(plan, row).name[-20:] in runner.notes[0]
    assert ("newer arithnet" in runner.notes[0]) == (b"99" in content)
    assert row_path(plan, row).read_bytes() == content


@pytest.mark.parametrize(("op", "column"), [("add", 0), ("mul", 1), ("sub", 2)])
def test_the_quick_arenas_mlp_learns_its_examples(op, column):
    plan = plan_arena(["mlp"], [op], quick=True)
    run = catalogue.start(
        plan.recipe(plan.rows[0], plan.ranges[column], seed=1)._replace(device="cpu")
    )
    a, b = plan.ranges[column].points(1000)[0]
    assert run.finish().metrics["mlp_loss_seen"] < 0.01 * OPERATIONS[op].result(a, b).var()
    assert run.diagrams()[0].columns[1].total == 24


def test_rows_saved_at_the_quick_rate_are_reused_only_by_units_that_still_have_it():
    plan = plan_arena(["nac", "mlp", "npu"], ["add", "mul"], quick=True)
    before = plan._replace(is_quick=False)
    assert [str(r) for r in plan.rows if row_path(plan, r) == row_path(before, r)] == ["nac +"]
    assert "at rate 1 or 0.01" in plan.label

import numpy as np
import pytest

import arithnet
from arithnet.experiments.clock.codes import ClockCodes
from arithnet.figures.data import SumTable
from arithnet.figures.draw import draw


@pytest.mark.slow
def test_it_memorises_first_and_finds_the_rule_later_but_only_with_decay():
    run = arithnet.start("clock", steps=1100, device="cpu")
    run.step(100)
    early, late = run.snapshot(), run.finish()
    assert early.metrics["clock_accuracy_seen"] == 1
    assert early.metrics["clock_accuracy_unseen"] < 0.1
    assert late.metrics["clock_accuracy_unseen"] > 0.99
    assert late.metrics["wave_share"] > early.metrics["wave_share"] + 0.15
    assert late.summary.endswith("it has found the rule.")
    without = arithnet.train("clock", steps=1100, decay=0, device="cpu").snapshot()
    assert without.summary.endswith("it has memorised its examples, and has no rule.")


def test_a_sum_and_its_mirror_image_are_on_the_same_side():
    task = arithnet.start("clock", device="cpu").task
    assert (len(task.seen), len(task.unseen)) == (790, 338)
    assert {*map(frozenset, task.seen.tolist())}.isdisjoint(map(frozenset, task.unseen.tolist()))


def test_waves_and_a_ring_are_found_only_where_they_are():
    angles = 2 * np.pi * 5 * np.arange(47) / 47
    circle = ClockCodes(np.column_stack([np.cos(angles), np.sin(angles), 0 * angles]))
    noise = ClockCodes(np.random.default_rng(0).normal(size=(47, 32)))
    assert circle.ring_spread < 1e-9 < 0.999 < circle.wave_share
    assert "× 5" in circle.waves().x_label
    assert noise.wave_share < 0.3
    assert noise.ring().note.startswith("No ring")


def test_the_table_has_a_dot_for_each_right_sum_at_either_size():
    is_right = np.random.default_rng(0).random((47, 47)) < 0.5
    table = SumTable("Sums", is_right, ~is_right)

    def cells(*size):
        return "".join(part.text for line in draw(table, *size)[1:-1] for part in line)

    assert sum((ord(each) - 0x2800).bit_count() for each in cells(38, 14)) == is_right.sum()
    assert sum(" ▀▄█".index(each).bit_count() for each in cells(60, 30)) == is_right.sum()

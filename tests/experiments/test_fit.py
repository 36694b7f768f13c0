import csv
import io
import json
import os
import shlex
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest

import arithnet
from arithnet.errors import ArithnetError, CheckpointError
from arithnet.experiments import catalogue
from arithnet.figures.export import figures_file
from arithnet.runs import checkpoint
from arithnet.tables.formula import parse_formula
from tests.tables.test_reading import LENGTHS, PERIODS, TABLES

LAB = {"length": LENGTHS, "period": PERIODS}


def quick(*table, **options):
    return arithnet.fit(*table, **{"steps": 30, "device": "cpu"} | options)


@pytest.mark.parametrize(
    ("table", "x", "y", "exponents", "unseen_misses"),
    [
        ("planets", None, None, [1.498], [0.43, 0.0022, 0.48]),
        ("planets", ["mass", "diameter"], "escape", [0.507, -0.518], [3.90, 0.0023, 0.11]),
        ("boyle", None, None, [-0.997], [1.21, 0.0077, 0.25]),
    ],
)
@pytest.mark.sweep
def test_the_known_laws_are_found_and_equal_least_squares(table, x, y, exponents, unseen_misses):
    result = arithnet.fit(table, x=x, y=y, device="cpu")
    examples, metrics = result.run.task.examples, result.snapshot().metrics
    logs = np.log(examples.rows.x[examples.seen])
    design = np.column_stack([logs, np.ones(len(logs))])
    *best, log_factor = np.linalg.lstsq(design, np.log(examples.rows.y[examples.seen]))[0]
    power = result.models["power"]
    assert power["exponents"] == pytest.approx(best, abs=1e-4)
    assert power["exponents"] == pytest.approx(exponents, abs=5e-4)
    assert power["factor"] == pytest.approx(np.exp(log_factor), rel=1e-3)
    misses = [metrics[f"{name}_relative_error_unseen"] for name in result.models]
    assert misses[:2] == pytest.approx(unseen_misses[:2], rel=0.03)
    assert misses[2] > unseen_misses[2] / 2  # how far off the MLP is depends on rounding
    verdicts = {name: model["verdict"] for name, model in result.models.items()}
    assert [name for name in verdicts if verdicts[name] == "rule"] == ["power", "law"]
    assert "learned the rule" in result.summary


@pytest.mark.parametrize("holdout", ["largest", "random"])
def test_unseen_rows_do_not_touch_the_weights(holdout):
    first = quick(LAB, holdout=holdout, validation=0.3)
    unseen = first.run.task.examples.unseen
    lengths, periods = np.array(LENGTHS), np.array(PERIODS)
    periods[unseen] *= -50
    lengths[unseen] += 0.01
    second = quick({"length": lengths, "period": periods}, holdout=holdout, validation=0.3)
    np.testing.assert_equal(second.run.task.weights(), first.run.task.weights())
    assert second.models["law"]["constants"] == first.models["law"]["constants"]
    assert second.models["mlp"]["error_unseen"] > 10 * first.models["mlp"]["error_unseen"]


def test_the_mlp_can_learn_the_rule_in_the_gaps_and_only_the_examples_beyond():
    wave = {"formula": "sin(x)", "steps": 600, "points": 60}
    gaps, beyond = quick(**wave, holdout="random"), quick(**wave)
    assert {name: model["verdict"] for name, model in gaps.models.items()} == {
        "line": "neither",
        "mlp": "rule",
        "law": "rule",
    }
    assert "mlp learned only the examples" in beyond.summary
    assert gaps.notes[0].startswith("power sits out, as it needs values above 0: 'y' is -")
    assert "did not settle in so few steps" in quick("planets").summary


@pytest.mark.slow
def test_fitting_the_noise_is_told_from_learning_the_rule():
    noisy = {"formula": "2x+1", "holdout": "random", "steps": 1500}
    result = quick(**noisy, points=15, noise=2, seed=3)
    assert result.summary.endswith("learned the rule; mlp fitted the noise in the examples.")
    assert quick(**noisy, points=12, noise=3).models["line"]["verdict"] == "rule"


def test_the_command_tests_a_law_and_then_reports_it_from_all_rows(cli):
    law = "--law=A*exp(-t/tau) + c", "--start=tau=20", "--fix=c=20"
    record = json.loads(
        cli("fit", "cooling", *law, "--steps=9", "--predict=15", "--format=json").out
    )
    tested, reported = record["models"]["law"], record["law"]
    assert (
        reported["constants"]
        == arithnet.find_law(
            "cooling", law="A*exp(-t/tau) + c", start={"tau": 20}, fix={"c": 20}
        ).constants
    )
    assert (tested["verdict"], reported["rivals"]) == ("rule", [])
    assert tested["constants"]["tau"] != reported["constants"]["tau"]
    height, tau, _ = (each["value"] for each in reported["constants"].values())
    assert record["predictions"][0]["law"] == pytest.approx(20 + height * np.exp(-15 / tau))


@pytest.mark.parametrize(("table", "law"), [("cooling", "a*x + b"), ("planets", "a*x^2 + b*x")])
def test_a_wrong_named_law_is_neither_excused_nor_endorsed(table, law):
    result = quick(table, law=law, holdout="random")
    assert result.models["law"]["verdict"] in ("examples", "neither")
    assert "far better" in result.conclusion
    assert "cannot rule out" not in result.conclusion


def test_a_run_reopens_if_its_error_column_could_not_be_used():
    table = LAB | {"uncertainty in period": np.linspace(0, 0.04, 9), "room": [20, 21, 20] * 3}
    result = quick(table, x="length", y="period")
    assert "so none is used" in " ".join(result.notes)
    result.run.checkpoint().save("run.safetensors")
    assert arithnet.load("run.safetensors").snapshot().summary == result.summary


def test_noise_has_no_law_and_no_holdout_has_no_test(cli):
    options = "--formula=0*x", "--noise=1", "--holdout=none", "--steps=9", "--predict=1"
    record = json.loads(cli("fit", *options, "--format=json").out)
    assert (record["law"], record["predictions"][0]["law"]) == (None, None)
    assert record["notes"][0].startswith("No law fits")
    assert (record["rows"]["unseen"], record["models"]["line"]["error_unseen"]) == (0, None)
    result = quick("pendulum", holdout="none", log="both")
    assert result.models["law"]["verdict"] == "unclear"
    assert [each.name for each in result.figures()] == [
        "answer",
        "residuals",
        "formula",
        "constants",
    ]
    assert b"Residuals" in figures_file(result.figures(), "svg")


def test_a_formulas_stray_point_is_not_called_a_line_to_check():
    result = quick(formula="x + 9/(x-2000)^30", ranges="2001..2010", points=20, holdout="none")
    assert result.law.warnings == ["The point at x = 2001 lies far from it."]


def test_a_saved_fit_keeps_its_error_bars_and_its_law():
    table = LAB | {"spread": np.linspace(0.01, 0.05, 9), "private": range(9, 0, -1)}
    run = quick(table, y="period", error="spread").run
    run.checkpoint().save("run.safetensors")
    again = arithnet.load("run.safetensors")
    assert b"private" not in Path("run.safetensors").read_bytes()
    assert again.task.searches.reported.constants == run.task.searches.reported.constants
    assert [*again.snapshot().figures[0].series[-1].errors] == [*table["spread"][-3:]]
    assert again.diagrams()[-1].node(-1, 0).value == pytest.approx(1.5, abs=0.4)

    garbled = {"laws": run.checkpoint().attributes["laws"][:-9]}
    run.checkpoint()._replace(attributes=garbled).save("garbled.safetensors")
    with pytest.raises(CheckpointError, match="its law cannot be read"):
        arithnet.load("garbled.safetensors")


def test_a_power_of_the_year_is_printed_so_that_it_gives_its_answers():
    years = np.arange(2010, 2025)
    result = quick({"year": years, "price": 100 * 2 ** ((years - 2010) / 3)}, steps=300)
    for name, model in result.models.items():
        if name != "mlp":
            printed = parse_formula(model["formula"].partition("≈")[2]).at(np.array([[2020.0]]))
            assert printed == pytest.approx([result.predict(2020)[name]], rel=0.003)


def test_inputs_that_nearly_move_together_still_give_the_law():
    heights = np.linspace(1, 9, 12)
    radii = heights * np.resize([1.02, 0.98, 1], 12)
    result = quick(
        {"h": heights, "r": radii, "V": np.pi * radii**2 * heights}, x=["h", "r"], steps=500
    )
    assert result.models["power"]["exponents"] == pytest.approx([1, 2], abs=1e-3)
    assert "rise and fall together" in result.notes[0]
    diagram = result.run.diagrams()[-2]
    point = [node.value for node in diagram.columns[0].nodes]
    assert diagram.node(-1, 0).value == pytest.approx(result.predict(*point)["power"], rel=1e-4)


def test_formulas_and_predictions_are_in_the_tables_units():
    years = list(range(2000, 2012))
    result = quick({"Year": years, "Cost ($)": [3 * each - 5990 for each in years]}, steps=400)
    assert result.models["line"]["slopes"] == pytest.approx([3], rel=1e-5)
    assert result.models["line"]["formula"].startswith("Cost ($) ≈ 3")
    assert result.predict(2050)["line"] == pytest.approx(160, abs=0.01)
    result.run.task.lines["line"].weight.detach().zero_()
    assert result.predict(2050)["line"] == pytest.approx(20.5, abs=0.01)


def test_repeats_of_a_measurement_are_all_on_one_side():
    examples = catalogue.settings_of(catalogue.plan("fit", {"table": "braking"})).examples(0)
    assert examples.rows.x[examples.seen].max() < examples.rows.x[examples.unseen].min()


def test_early_stopping_ends_with_the_weights_that_did_best_on_validation():
    noisy = {"formula": "sin(x)", "noise": 1, "points": 24, "holdout": "random", "steps": 450}
    task = quick(**noisy, validation="1/4").run.task
    steps, _, validation = task.stopping.history.T
    assert task.stopping.best_step == steps[validation.argmin()] < 450
    assert task._loss("mlp", task.validation).item() == pytest.approx(validation.min().item())


def test_decay_shrinks_only_the_mlp():
    plain, decayed = (quick(LAB, decay=each, steps=100).run.task.weights() for each in (0, 1))
    assert (
        np.abs(decayed["mlp.layers.1.weight"]).sum()
        < np.abs(plain["mlp.layers.1.weight"]).sum() / 5
    )
    np.testing.assert_equal(decayed["power.weight"], plain["power.weight"])


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"table": {"a": [1, 2, 3], "b": [1, 2, 4]}}, "too few rows: 3"),
        ({"table": {"a": [1] * 9, "b": PERIODS}}, "'a' is constant"),
        ({"table": "planets", "x": "period", "y": "period"}, "chosen twice"),
        ({"table": "planets", "noise": 1}, "'noise' is for a formula"),
        ({"table": "plants"}, "shipped tables are: planets"),
        ({"formula": "x", "ranges": {"t": (0, 1)}}, "no variable 't'"),
        ({"formula": "sqrt(x)", "ranges": (-2, -1)}, "after 30 were skipped"),
    ],
)
def test_what_cannot_be_fitted_gets_a_message(options, message):
    with pytest.raises(ArithnetError, match=message):
        quick(**options)


@pytest.mark.parametrize(
    "ranges",
    ["a=0..1; b=-2..3", "a:0,1 b:-2,3", {"a": (0, 1), "b": [-2, 3]}, ["a=0..1", "b=-2..3"]],
)
def test_ranges_however_they_are_given(ranges):
    recipe = catalogue.plan("fit", {"formula": "a*b", "ranges": ranges})
    assert recipe.settings["ranges"] == (("a", (0, 1)), ("b", (-2, 3)))
    assert catalogue.replan(recipe, json.loads(json.dumps(recipe.settings))) == recipe


def test_the_command_reads_standard_input_and_prints_json(cli):
    content = (TABLES / "title-and-units.csv").read_bytes()
    code, out, err = cli("fit", "-", "--predict=2,5", "--format=json", stdin=content)
    record = json.loads(out)
    assert (code, record["rows"]) == (0, {"seen": 6, "unseen": 3, "skipped": 1})
    assert round(record["models"]["power"]["exponents"][0], 3) == 0.501
    assert record["predictions"][0]["power"] == pytest.approx(3.18, abs=0.01)
    assert "line 13" in err
    assert "Predicting 'Period (s)' from 'Length (m)'" in err


def save_lab(headings="length,period", scale=1):
    rows = (f"{x},{y * scale}" for x, y in zip(LENGTHS, PERIODS, strict=True))
    Path("my lab.csv").write_text("\n".join([headings, *rows]), "utf-8")


def test_a_checkpoint_holds_its_table_and_never_opens_a_path():
    save_lab()
    run = arithnet.start("fit", table=Path("my lab.csv").absolute(), steps=20, device="cpu")
    run.step(5)
    run.checkpoint().save("run.safetensors")
    assert str(Path.cwd()).encode() not in Path("run.safetensors").read_bytes()
    save_lab(scale=2)
    assert arithnet.load("run.safetensors").finish().metrics == run.finish().metrics

    saved = checkpoint.load("run.safetensors")
    recipe = saved.recipe._replace(settings={**saved.recipe.settings, "table": "my lab.csv"})
    saved._replace(recipe=recipe).save("forged.safetensors")
    with pytest.raises(CheckpointError, match="no shipped table"):
        arithnet.load("forged.safetensors")


def test_a_changed_file_is_another_recipe():
    keys = []
    for scale in (1, 2, 1):
        save_lab(scale=scale)
        keys.append(arithnet.start("fit", table="my lab.csv", device="cpu").recipe.key)
    assert keys[0] == keys[2] != keys[1]


def test_headings_stay_text(cli):
    x, y = "=cmd|'$(a; b)' [bold]", r"$\frac{$ \x1b[31m<b>"
    save_lab(f'"{x}",{y}')
    result = quick("my lab.csv", x=x)
    assert result.models["line"]["formula"].startswith(y)
    assert x in cli("fit", "my lab.csv", "--steps=2", "--plot=a.svg").out
    for text in (
        figures_file(result.figures(), "csv").decode("utf-8-sig"),
        cli("fit", "my lab.csv", "--steps=2", "--y=1", "--format=csv").out,
    ):
        assert not [
            cell for row in csv.reader(io.StringIO(text)) for cell in row if cell[:1] == "="
        ]
    if os.name != "nt":
        words = shlex.split(catalogue.command_line(result.run.recipe))[1:]
        assert json.loads(cli(*words, "--format=json").out)["metrics"] == result.snapshot().metrics


@pytest.mark.parametrize(
    ("heading", "written"),
    [
        ("Price ($)", "Price ($)"),
        ("Yield (%) & more", "Yield (%) & more"),
        ('a" & echo b & "', "a? & echo b & ?"),
        ("$(echo a) $b `c", "?(echo a) ?b ?c"),
        ("%PATH% “a”", "?PATH% ?a?"),
    ],
)
def test_a_heading_stays_text_in_a_windows_command(monkeypatch, heading, written):
    save_lab('x,"{}"'.format(heading.replace('"', '""')))
    recipe = quick("my lab.csv", y=heading, steps=1).run.recipe
    monkeypatch.setattr(catalogue, "os", SimpleNamespace(name="nt"))
    assert f'--set y="{written}"' in catalogue.command_line(recipe)


def test_a_result_is_never_written_over_its_table(cli):
    save_lab()
    code, _, err = cli("fit", "my lab.csv", "--plot", "my lab.csv")
    assert (code, "being read" in err) == (2, True)

import csv
import io
import json
import re
import shlex

import numpy as np
import pytest

from arithnet.cli import COMMANDS
from arithnet.experiments import catalogue
from arithnet.runs import checkpoint
from arithnet.runs.shipped import shipped_path
from tests.helpers import small_options, small_recipe, small_run


def fizzbuzz(n):
    return "Fizz" * (n % 3 == 0) + "Buzz" * (n % 5 == 0) or str(n)


def strict_json(text):
    return json.loads(text, parse_constant=lambda name: pytest.fail(f"{name} is not JSON"))


@pytest.mark.parametrize(("start", "end"), [(1, 100), (-5, 5), (-1002, -998)])
def test_fizzbuzz(cli, start, end):
    lines = "".join(f"{fizzbuzz(n)}\n" for n in range(start, end + 1))
    assert cli("fizzbuzz", start, end) == (0, lines, "")


def test_one_number_plays_up_to_it(cli):
    assert cli("fizzbuzz", 100) == cli("fizzbuzz", 1, 100)


def test_fizzbuzz_answers_each_line_and_names_a_bad_one(cli):
    assert cli("fizzbuzz", "-", stdin=b"1\n2\n3\n") == (0, "1\n2\nFizz\n", "")
    assert cli("fizzbuzz", "-", "--check") == (0, "", "")
    lines = b" -10\r\n\r\nten\r\n" + b"0" * 5000 + b"7\n1,005"
    code, out, err = cli("fizzbuzz", "-", "--check", stdin=lines)
    assert (code, out) == (2, "Buzz\nFizzBuzz\n")
    assert "line 3: 'ten' is not a whole number" in err
    assert "line 4: It is past the limit" in err


def test_calc_reads_a_pipe_without_being_told(cli):
    assert cli("calc", stdin=b"1+2\n") == (0, "3\n", "")


@pytest.mark.parametrize("words", [[], ["calc"], ["lessons", "grade"]], ids=str)
def test_help_is_a_command_too(cli, words):
    assert cli("help", *words) == cli(*words, "--help")


def test_rules_replace_the_usual_ones_and_join_in_order(cli):
    assert cli("fizzbuzz", 14, 15, "--rule", "7=[b]", "--rule=2=Two").out == "[b]Two\n15\n"


def test_fizzbuzz_as_json_and_csv(cli):
    assert strict_json(cli("fizzbuzz", 1, 1, "--format=JSON").out) == [{"n": "1", "answer": "1"}]
    assert strict_json(cli("fizzbuzz", 999, 1000, "--check", "--format=json").out) == [
        {"n": "999", "answer": "Fizz", "expected": "Fizz", "correct": True, "seen": True},
        {"n": "1000", "answer": "Buzz", "expected": "Buzz", "correct": True, "seen": False},
    ]
    assert (
        cli("fizzbuzz", -2, -1, "--rule=2==1+1", "--format=csv").out
        == "n,answer\n-2,'=1+1\n-1,-1\n"
    )


def test_explain_shows_the_states(cli):
    assert (
        "reader for 3: A ─1→ B ─2→ A, which says yes, so Fizz"
        in cli("fizzbuzz", 12, 12, "--explain").out
    )


def test_the_nalu_is_shown_as_it_really_is(cli):
    seen = cli("fizzbuzz", 0, 99, "--model", "NALU", "--check")
    unseen = cli("fizzbuzz", 100, 999, "--model", "nalu", "--check")
    right = sum(a == fizzbuzz(n) for n, a in enumerate(unseen.out.splitlines(), start=100))
    assert int(seen.err.split()[0]) >= 95
    assert unseen.code == 1
    assert right < 480
    assert f"{right} of 900 unseen" in unseen.err
    assert "53.3%" in unseen.err


def test_damaged_weights_change_the_answers_and_fail_the_proof(cli, altered):
    assert strict_json(cli("prove", "--all", "--format=json").out)["proved"] is True
    rng = np.random.default_rng(0)
    path = altered("fizzbuzz-digits", lambda _, w: w + np.float32(0.15 * rng.normal(size=w.shape)))
    proof = cli("prove", "--model", path, "--format=json")
    played = cli("fizzbuzz", 0, 9999, "--model", path, "--check")
    first = next(n for n, answer in enumerate(played.out.splitlines()) if answer != fizzbuzz(n))
    assert (proof.code, played.code) == (1, 1)
    assert strict_json(proof.out) | {"readers": 0} == {
        "proved": False,
        "counterexample": first,
        "readers": 0,
    }


def test_an_undertrained_model_is_a_result_and_has_a_counterexample(cli):
    assert cli("train", "fizzbuzz-digits", "--steps=2", "--set=divisors=7", "--out=few").code == 0
    code, out, _ = cli("prove", "--model=few", "--states")
    assert code == 1
    assert "States of the reader for 7" in out
    assert "The smallest counterexample is" in out


@pytest.mark.parametrize(
    ("words", "answer"),
    [
        (["-3+5"], "2"),
        (["-(2+3)"], "-5"),
        (["7", "x", "8"], "56"),
        (["--", "-1"], "-1"),
        (["7", "-", "-1"], "8"),
    ],
)
def test_calc_prints_the_answer_alone(cli, words, answer):
    assert cli("calc", *words) == (0, f"{answer}\n", "")


def test_calc_says_when_it_cuts_and_when_it_is_wrong(cli):
    assert cli("calc", "2/3", "--places", 3) == (
        0,
        "0.666\n",
        "The quotient is cut after 3 decimal places.\n",
    )
    code, out, _ = cli("calc", "9*9", "--model=paper", "--check", "--format=json")
    record = strict_json(out)
    assert code == 1
    assert record["expression"] == "9*9"
    assert record["expected"] == "81"
    assert not (record["correct"])


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize("newline", ["\n", "\r\n", "\r"])
def test_calc_reads_lines_as_people_save_them(cli, encoding, newline):
    lines = ["", "7×8 ", "1/0", "1" * 50_000, "  ", "2+2"]
    code, out, err = cli("calc", "-", stdin=newline.join(lines).encode(encoding))
    assert (code, out) == (2, "56\n4\n")
    assert "line 3: At character 2: division by zero" in err
    assert "line 4: At character 10,001" in err


def test_train_reports_what_the_library_computes(cli):
    code, out, err = cli(
        "train", "QNet", *small_options("qnet"), "--seed=3", "--device=cpu", "--format=json"
    )
    document = strict_json(out)
    assert (code, document["experiment"], document["seed"], document["steps"]) == (0, "qnet", 3, 12)
    assert (document["device"], document["settings"]["cards"]) == ("cpu", 10)
    assert document["metrics"] == small_run("qnet", seed=3).finish().metrics
    assert "on cpu" in err


def test_inspect_gives_the_line_that_repeats_a_run(cli):
    words = ["--set", "networks=relu, nac", "--steps=9", "--rate-at=4=0.5", "--format=json"]
    first = strict_json(cli("train", "identity", *words, "--out=run.safetensors").out)
    line = strict_json(cli("inspect", "run.safetensors", "--format=json").out)["command"]
    assert strict_json(cli(*shlex.split(line)[1:], "--format=json").out) == first
    assert "y ≈" in cli("inspect", "run.safetensors", "--inside").out


def test_a_diverged_run_exits_1_with_valid_json_and_spares_the_old_file(cli, tmp_path):
    (tmp_path / "old").write_text("precious")
    code, out, err = cli(
        "train", "fizzbuzz-nalu", "--set=lr=10", "--format=json", "--out=old", "--force"
    )
    assert (code, strict_json(out)["metrics"]["loss"]) == (1, None)
    assert "diverged at step" in err
    assert (tmp_path / "old").read_text() == "precious"


@pytest.mark.slow
def test_many_seeds_give_the_median_of_the_single_runs(cli):
    words = [
        "train",
        "identity",
        *small_options("identity"),
        "--seed=5",
        "--seeds=3",
        "--device=cpu",
    ]
    document = strict_json(cli(*words, "--format=json").out)
    losses = sorted(small_run("identity", seed).finish().metrics["loss"] for seed in (5, 6, 7))
    spread = document["spread"]["loss"]
    assert [spread["lowest"], document["metrics"]["loss"], spread["highest"]] == losses


@pytest.mark.usefixtures("thread_worker")
def test_a_dead_seed_among_many_is_named(cli):
    changes = ["--set=safe_start=off", "--steps=300", "--set=a_share=0.99", "--set=cards=20"]
    err = cli("train", "qnet", *changes, "--seeds=2", "--device=cpu").err
    assert "Seed 1: its A-module is dead." in err


def test_a_checkpoint_under_a_pictures_name_is_called_a_checkpoint(cli):
    err = cli("train", "arithmetic", "--steps=1", "--out=fig.PNG").err
    assert "a checkpoint of the weights, not a picture" in err
    assert "not a picture" not in cli("train", "arithmetic", "--steps=1", "--out=run").err


def test_rebuild_trains_the_shipped_recipes(cli, monkeypatch):
    monkeypatch.setattr(
        "arithnet.cli.commands.rebuild.shipped_recipes", lambda: {"qnet": small_recipe("qnet")}
    )
    assert cli("rebuild", "--folder=.").code == 0
    assert checkpoint.load("qnet.safetensors").metrics == small_run("qnet").finish().metrics


def test_cards(cli):
    cards = strict_json(cli("cards", 42, "--count=2", "--format=json").out)
    assert [(len(card), sum(card)) for card in cards] == [(100, 42)] * 2
    assert cards[0] != cards[1]
    assert cli("cards", 42, "--count=2").out.count("●") == 84


def test_latent(cli):
    assert "magnified" in cli("latent", "--dims=3").out
    rows = list(csv.DictReader(io.StringIO(cli("latent", "--format=csv").out)))
    assert (
        np.corrcoef([[float(row[key]) for row in rows] for key in ("number", "pc1")])[0, 1] > 0.99
    )


def test_experiments_lists_every_setting(cli):
    listed = strict_json(cli("experiments", "--format=json").out)
    assert [each["name"] for each in listed] == list(catalogue.all_experiments())
    assert all("source" in each["presets"] for each in listed)
    assert "product_term" in cli("experiments").out


def test_doctor_finds_a_missing_checkpoint(cli, monkeypatch, tmp_path):
    assert cli("doctor").code == 0
    monkeypatch.setattr("arithnet.runs.shipped.shipped_folder", lambda folder: tmp_path)
    code, out, _ = cli("doctor")
    assert code == 1
    assert "arithnet rebuild" in out


@pytest.mark.parametrize("words", [[], *([command, "--help"] for command in COMMANDS)], ids=str)
def test_every_help_has_an_example(cli, words):
    code, out, _ = cli(*words)
    assert code == 0
    assert "Example" in out


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("fizbuzz", "Did you mean 'fizzbuzz'"),
        ("fizzbuzz", "Missing argument 'START'"),
        ("fizzbuzz - 5", "Leave out the end"),
        ("fizzbuzz 5 1", "is above the end"),
        ("fizzbuzz 1 ten", "END: 'ten' is not a whole number"),
        ("fizzbuzz -1 5 --chek", "--check"),
        ("fizzbuzz 1 1e1000", "limit of 1,000 digits"),
        (f"fizzbuzz 1 {'9' * 5000}", "limit of 1,000 digits"),
        (f"fizzbuzz 1 5 --{'x' * 5000}", "No such option"),
        (f"fizzbuzz 1 5 --model {'x' * 5000}.safetensors", "xxx"),
        ("fizzbuzz 1 5 --model nalo", "Did you mean 'nalu'"),
        ("fizzbuzz 1 5 --model gone.safetensors", "There is no file"),
        ("fizzbuzz 1 5 --model .", "it is a folder"),
        ("fizzbuzz 1 16777217 --model nalu", "16,777,216"),
        ("fizzbuzz 1 5 --model nalu --rule 7=Bazz", "only 3 and 5"),
        ("fizzbuzz 1 5 --rule 23=Bazz", "arithnet train fizzbuzz-digits --set divisors=23"),
        ("fizzbuzz 1 5 --rule 0=Bazz", "outside 2 to"),
        ("fizzbuzz 1 5 --rule Bazz", "as in 7=Bazz"),
        ("prove --model nalu", "Only a digit model"),
        (f"calc 1+1 --model '{shipped_path('fizzbuzz-nalu')}'", "needs one of qnet"),
        ("calc ''", "empty"),
        ("calc 1/0 --format json", "division by zero"),
        ("calc 1/3 --places -1", "0 to 1,000"),
        ("cards 100", "0 to 99"),
        ("latent --dims 4", "Choose from: 2, 3"),
        ("train identiy", "Did you mean 'identity'"),
        ("train identity --set steps", "has no '='"),
        ("train identity --steps 5 --set steps=6", "disagree"),
        ("train identity --preset sorce", "Did you mean 'source'"),
        ("train identity --seed -1", "outside the range"),
        ("train identity --steps 1e7 --out missing/run.safetensors", "folder does not exist"),
        ("train identity --steps 1e7 --out .", "it is a folder"),
        ("train identity --steps 1e7 --out ''", "it is a folder"),
        ("train identity --seeds 3 --out x", "saves one run"),
        ("arena --range 3,4", "needs a --test-range"),
        ("arena --unit nac --op mul", "built for add and sub"),
        ("reproduce qnet-product", "Choose from"),
        ("tui", "needs a terminal"),
    ],
    ids=lambda value: value[:40],
)
def test_bad_input_gets_one_or_two_lines(cli, line, message):
    code, out, err = cli(*shlex.split(line))
    assert (code, out) == (2, "")
    assert message in err
    assert len(err.splitlines()) <= 2
    assert "x" * 81 not in err
    assert "9" * 81 not in err


def test_help_groups_the_commands_and_cuts_no_line_short(cli):
    for words in (["--help"], ["lessons", "--help"]):
        assert not re.search(r"(?m)[a-z,]\.\.\.$", cli(*words).out)
    assert re.search(r"For teachers:\s+serve", cli("--help").out)

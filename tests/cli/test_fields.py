"""The JSON fields and CSV columns that the manual promises to scripts.

Those of `arena` and `reproduce` are checked where they are trained, in tests/compare/.
"""

import csv
import json
import shutil
from pathlib import Path

import pytest

FIXTURES = Path(__file__).parent.parent / "fixtures" / "v1"
CLASS = "class --lessons=subtraction.md"
ANSWER = "answer expected correct seen"
SCORE = "network measure seen unseen"

# Their JSON is a list of the same records that their CSV has.
RECORDS = {
    "fizzbuzz 3 --check": f"n {ANSWER}",
    "calc 1+2": f"expression {ANSWER}",
    "calc 1+2 --model=gpt": f"expression {ANSWER}",
    "train arithmetic --steps=2 --sweep=op=add,sub": "op seed status loss",
    "lessons list": "id label title steps done",
    f"lessons grade {CLASS}": "name right_first_try right_finally solutions_shown hints "
    "predictions written challenges_self_reported score_subtraction total possible percent to_mark",
    f"lessons grade {CLASS} --written": "lesson question rubric name answer",
    f"lessons grade {CLASS} --spread --names": "lesson step kind result answer count right names",
    "students --class=class": "name lesson step steps done seconds_idle",
    "doctor": "level subject found advice",
}
JSON_FIELDS = RECORDS | {
    "prove": "proved counterexample readers",
    "prove --model=gpt-columns": "proved counterexample answer expected windows wrong_windows "
    "least_margin reason",
    "train arithmetic --steps=2": "experiment settings seed device hand_changes steps status "
    "summary metrics",
    "train arithmetic --steps=2 --seeds=1": "metrics spread runs",
    "fit planets --steps=2 --predict=2": "rows.seen rows.unseen rows.skipped skipped_lines x y "
    "summary notes predictions.x predictions.line predictions.power predictions.mlp "
    "models.mlp.formula models.mlp.error_seen models.mlp.error_unseen models.line.slopes "
    "models.line.intercept models.power.exponents models.power.factor",
    "experiments": "name settings presets",
    "inspect nau.safetensors": "format_version experiment preset seed device settings rate_changes "
    "hand_changes status steps metrics scores command can_resume",
    "latent": "variance_shares points",
}
CSV_COLUMNS = RECORDS | {
    "train arithmetic --steps=2": SCORE,
    "train arithmetic --steps=2 --seeds=1": "metric median lowest highest",
    "fit planets --steps=2": "model formula error_seen error_unseen",
    "experiments": "experiment name default range help",
    "inspect nau.safetensors": SCORE,
    "cards 3": "cell_0 cell_99",
    "latent": "number pc1 pc2",
}

pytestmark = pytest.mark.usefixtures("thread_worker")


@pytest.fixture(autouse=True)
def _stored_work():
    shutil.copytree(FIXTURES, ".", dirs_exist_ok=True)


@pytest.mark.parametrize("command", JSON_FIELDS)
def test_json_has_its_fields(cli, command):
    """`a.b` is the field b within a. A list stands for its first item."""
    document = json.loads(cli(*command.split(), "--format=json").out)
    for field in JSON_FIELDS[command].split():
        part = document
        for name in field.split("."):
            part = part[0] if isinstance(part, list) else part
            assert name in part, field
            part = part[name]


@pytest.mark.parametrize("command", CSV_COLUMNS)
def test_csv_has_its_columns(cli, command):
    text = cli(*command.split(), "--format=csv").out.removeprefix("\ufeff")
    header, first, *_ = csv.reader(text.splitlines())
    assert set(CSV_COLUMNS[command].split()) <= set(header)
    assert len(first) == len(header)

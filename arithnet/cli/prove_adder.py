"""`prove` for a GPT."""

import click

from arithnet.cli.output import print_json, print_records
from arithnet.experiments.adder.model import SavedAdder
from arithnet.experiments.adder.proof import Proof, prove
from arithnet.runs.checkpoint import Checkpoint
from arithnet.text.formatting import number


def prove_adder(checkpoint: Checkpoint, form: str) -> bool:
    """Print the outcome, and return whether it is proved."""
    proof = prove(SavedAdder.of(checkpoint))
    wrong = proof.wrong_sum
    record = {
        "proved": proof.is_proved,
        "counterexample": wrong and wrong.expression,
        "answer": wrong and wrong.answer,
        "expected": wrong and wrong.expected,
        "windows": proof.windows,
        "wrong_windows": proof.wrong_windows,
        "least_margin": proof.least_margin,
        "reason": proof.obstacle or None,
    }
    if form == "json":
        print_json(record)
    elif form == "csv":
        print_records(form, [record])
    else:
        print("\n".join(map(click.wrap_text, _paragraphs(proof))))
    return proof.is_proved


def _paragraphs(proof: Proof) -> list[str]:
    outcome = "Not proved, though no wrong sum was found."
    if wrong := proof.wrong_sum:
        outcome = (
            f"Not proved. For {wrong.expression} it writes {wrong.answer}, not {wrong.expected}."
        )
    if proof.least_margin is None:
        return [f"This model can have no proof of this kind. {proof.obstacle}", outcome]
    checked = (
        "Its next digit depends only on a window: two columns, and the digit before. "
        f"It is right in {proof.windows - proof.wrong_windows:,} of the {proof.windows:,} windows. "
        "The least margin between the right digit's score and the next is "
        f"{number(proof.least_margin)}."
    )
    proved = "Proved. Each digit is right if the one before is, so it adds rightly at every length."
    return [checked, proved if proof.is_proved else outcome]

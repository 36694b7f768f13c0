"""Which of some runs did best on unseen numbers, where that can fairly be said."""

import math
from collections import defaultdict
from collections.abc import Iterator, Mapping
from typing import NamedTuple

from arithnet.errors import printable, shorten
from arithnet.experiments.catalogue import settings_of
from arithnet.runs.recipe import Recipe
from arithnet.runs.results import Score, Status
from arithnet.runs.snapshot import Snapshot
from arithnet.text.formatting import measured

THIS_RUN = "this run"
TOO_CLOSE = 0.02  # errors within this share of each other are a tie
MAX_DIFFERENCES_LENGTH = 40


class KeptRun(NamedTuple):
    """A run at one moment, to compare with others."""

    recipe: Recipe
    snapshot: Snapshot

    def is_same_as(self, other: "KeptRun") -> bool:
        # An own unit's file may have been edited, so the scores count too. As text, NaN is NaN.
        ours, theirs = ((r.key, s.step, repr(s.scores)) for r, s in (self, other))
        return ours == theirs


class Comparison:
    """The current run beside the pinned ones, which are known by their letters."""

    def __init__(self, now: KeptRun, pinned: Mapping[str, KeptRun]) -> None:
        self.now, self._pinned = now, pinned
        # Those of this experiment are worth showing, but only some had the same test.
        self.shown = {
            letter: run
            for letter, run in pinned.items()
            if run.recipe.experiment == now.recipe.experiment and not run.is_same_as(now)
        }
        self.rivals = {
            letter: run
            for letter, run in self.shown.items()
            if run.snapshot.tested_on == now.snapshot.tested_on
        }

    def names(self) -> dict[str, str]:
        """For the current run and each that is shown, its name with what sets it apart."""
        facts = {name: _facts(run) for name, run in {THIS_RUN: self.now, **self.shown}.items()}
        common = set.intersection(*map(set, facts.values()))
        names = {}
        for name, own in facts.items():
            differences = printable(", ".join(each for each in own if each not in common))
            short = shorten(differences, MAX_DIFFERENCES_LENGTH)
            names[name] = f"{name} ({short})" if short else name
        return names

    def curve_records(self) -> Iterator[dict[str, object]]:
        """The points of every run's curves. If there are several runs, each names its own."""
        runs = {THIS_RUN: self.now, **self.shown}
        for key, name in self.names().items():
            run = {"run": name} if self.shown else {}
            for network, measure, *columns in runs[key].snapshot.curves:
                curve = {"network": network, "measure": measure}
                for step, seen, unseen in zip(*columns, strict=True):
                    yield {"step": step, **curve, "seen": seen, "unseen": unseen, **run}

    def sentence(self) -> str:
        """Which did best, with each one's unseen score, and why any pin is left out."""
        said = [self._result()] if self.rivals else []
        left_out = defaultdict(list)
        for letter, run in self._pinned.items():
            if run.is_same_as(self.now):
                said.append(f"This run is pinned as {letter}.")
            elif letter not in self.rivals:
                why = "other data" if letter in self.shown else run.recipe.experiment
                left_out[why].append(letter)
        if left_out:
            reasons = (f"{', '.join(letters)} ({why})" for why, letters in left_out.items())
            said.append(f"Not compared: {'; '.join(reasons)}.")
        return " ".join(said)

    def _result(self) -> str:
        runs = {THIS_RUN: self.now, **self.rivals}
        scores = {name: score for name, run in runs.items() if (score := run.snapshot.main_score)}
        waiting = [name for name in runs if name not in scores]
        unscored = [_capital(f"{name} has no score to compare yet.") for name in waiting]
        if len(scores) < 2:
            return " ".join(unscored)
        names, first = self.names(), next(iter(scores.values()))
        is_one_network = len({each.network for each in scores.values()}) == 1
        values = ", ".join(
            f"{measured(each.measure, each.unseen)} for "
            + (names[name] if is_one_network else f"the {each.network} of {names[name]}")
            for name, each in scores.items()
        )
        subject = f"{first.network}, unseen" if is_one_network else "unseen"
        is_early = not all(runs[name].snapshot.status.over for name in scores)
        winner = _capital(f"{'so far, ' * is_early}{_winner(scores)}")
        return " ".join([f"{winner} ({subject} {first.measure}): {values}.", *unscored])


def _facts(run: KeptRun) -> list[str]:
    """All that could set a run apart, with what matters most first."""
    recipe, snapshot = run
    facts = ["changed by hand"] if recipe.hand_changes else []
    if snapshot.status is not Status.FINISHED:
        facts.append(f"{'diverged ' * bool(snapshot.diverged)}at step {snapshot.step:,}")
    facts += [f"{name}={text}" for name, text in settings_of(recipe).as_text().items() if text]
    facts += [f"rate {rate:g} from step {step:,}" for step, rate in recipe.rate_changes]
    return [*facts, f"seed {recipe.seed}"]


def _winner(scores: Mapping[str, Score]) -> str:
    errors = {
        name: 1 - each.unseen if each.measure == "accuracy" else each.unseen
        for name, each in scores.items()
        if math.isfinite(each.unseen)
    }
    if not errors:
        return "no run gives a number"
    lowest = min(errors, key=errors.__getitem__)
    printed = {name: measured(each.measure, each.unseen) for name, each in scores.items()}
    best = [
        name
        for name, error in errors.items()
        if math.isclose(error, errors[lowest], rel_tol=TOO_CLOSE)
        or printed[name] == printed[lowest]
    ]
    if len(best) == 1:
        return f"{lowest} did {'better' if len(scores) == 2 else 'best'}"
    how = "about equally well" if len(best) == len(scores) else "best, about equally"
    return f"{', '.join(best[:-1])} and {best[-1]} did {how}"


def _capital(text: str) -> str:
    return text[:1].upper() + text[1:]

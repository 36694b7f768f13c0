"""Playing lessons with no student, to see that what they say is so."""

import tempfile
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from arithnet.course.lessons.activities import Activity, Metrics
from arithnet.course.lessons.conditions import Condition
from arithnet.course.lessons.exercise_runner import first_failure
from arithnet.course.lessons.exercises import EXERCISES
from arithnet.course.lessons.lesson import Lesson, Step
from arithnet.course.lessons.sections import WARNING, LessonError
from arithnet.course.lessons.views import View, place_of
from arithnet.errors import quote
from arithnet.runs.recipe import MAX_SEED
from arithnet.workers.pool import WorkerPool


class _Trial(NamedTuple):
    """An activity to measure, and whether a condition should then hold."""

    activity: Activity
    condition: Condition | None
    should_hold: bool
    complaint: str

    def fault(self, metrics: Metrics) -> str:
        condition, seed = self.condition, self.activity.seed
        if condition is None or condition.holds(metrics) == self.should_hold:
            return ""
        complaint = self.complaint if seed is None else f"{self.complaint} with seed {seed}"
        fault = f"{complaint}: '{condition.text}', and {condition.values_in(metrics)}."
        if set(condition.metrics) <= set(metrics):
            return fault
        return f"{fault} The results are: {', '.join(metrics)}."


def play_lessons(
    lessons: Sequence[Lesson], seeds: int, on_progress: Callable[[float, float], None]
) -> Iterator[LessonError]:
    """Everything that the lessons say and that is not so, trying each run with `seeds` seeds."""
    steps = [(lesson, step, _trials(step, seeds)) for lesson in lessons for step in lesson.steps]
    jobs = {trial.activity.key: trial.activity.play for *_, trials in steps for trial in trials}
    with WorkerPool(len(jobs)) as pool:
        played = dict(zip(jobs, pool.map([*jobs.values()], on_progress), strict=True))
    for lesson, step, trials in steps:
        faults = [
            *(each.fault(played[each.activity.key][0]) for each in trials),
            _exercise_fault(step),
            _figure_warning(step, played[trials[0].activity.key][1]) if trials else "",
        ]
        yield from (LessonError(lesson.path, step.line, fault) for fault in faults if fault)


def _trials(step: Step, seeds: int) -> list[_Trial]:
    start = step.activity
    if start is None:
        return []
    trials = [_Trial(start, step.expect, True, "This does not hold")]
    if step.goal:
        solved = start.solved(step.solution)
        trials.append(_Trial(start, step.goal, False, "The challenge starts solved"))
        trials.append(_Trial(solved, step.goal, True, "The solution fails"))
        if solved.seed != start.seed:  # then the seed is the very point
            return trials
    if start.seed is None:
        return trials
    tried = [(start.seed + offset) % (MAX_SEED + 1) for offset in range(seeds)]
    return [t._replace(activity=t.activity.with_seed(seed)) for t in trials for seed in tried]


def _figure_warning(step: Step, views: Sequence[View]) -> str:
    names = [each.name for each in views]
    if not (step.figure and names) or step.figure.lower() in names:
        return ""
    at = place_of(step.figure, views)
    meanwhile = "" if at is None else f" It shows {quote(names[at])} while the title has that."
    return (
        f"{WARNING}No figure is named {quote(step.figure)}.{meanwhile} "
        f"The names are: {', '.join(names)}."
    )


def _exercise_fault(step: Step) -> str:
    if not step.exercise:
        return ""
    with tempfile.TemporaryDirectory() as folder:
        path, exercise = Path(folder) / "exercise.py", EXERCISES[step.exercise]
        path.write_text(exercise.starter, "utf-8")
        if not first_failure(step.exercise, path):
            return "The exercise starts solved."
        path.write_text(exercise.solved, "utf-8")
        return first_failure(step.exercise, path)

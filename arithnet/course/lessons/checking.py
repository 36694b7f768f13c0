"""Playing lessons with no student, to see that what they say is so."""

import tempfile
from collections.abc import Callable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from arithnet.arena.plan import ArenaPlan
from arithnet.arena.results import all_cells
from arithnet.arena.runner import ArenaRunner
from arithnet.course.lessons.activities import (
    Activity,
    Cards,
    Latent,
    Play,
    Train,
    arena_metrics,
    assignments,
    train_metrics,
)
from arithnet.course.lessons.conditions import Condition
from arithnet.course.lessons.exercise_runner import first_failure
from arithnet.course.lessons.exercises import EXERCISES
from arithnet.course.lessons.lesson import Lesson, Step
from arithnet.course.lessons.parser import LessonError
from arithnet.course.lessons.still_views import cards_view, latent_view
from arithnet.inference.shipped import open_model
from arithnet.playground import read_question
from arithnet.results import MAX_SEED, Recipe
from arithnet.workers.pool import WorkerPool


class _Trial(NamedTuple):
    activity: Activity
    condition: Condition | None
    should_hold: bool
    complaint: str

    def fault(self, trained: Mapping[str, Mapping[str, float]]) -> str:
        activity, condition, complaint = self.activity, self.condition, self.complaint
        if isinstance(activity, Train):
            metrics = trained[activity.recipe.key]
            complaint += f" with seed {activity.recipe.seed}"
        else:
            metrics = _results(activity)
        if condition is None or condition.holds(metrics) == self.should_hold:
            return ""
        fault = f"{complaint}: '{condition.text}', and {condition.values_in(metrics)}."
        if set(condition.metrics) <= set(metrics):
            return fault
        return f"{fault} The results are: {', '.join(metrics)}."


def play_lessons(
    lessons: Sequence[Lesson], seeds: int, on_progress: Callable[[float, float], None]
) -> Iterator[LessonError]:
    """Each run gets `seeds` seeds, since another machine's rounding acts like another seed."""
    steps = [(lesson, step, _trials(step, seeds)) for lesson in lessons for step in lesson.steps]
    activities = [trial.activity for _, _, trials in steps for trial in trials]
    trained = _train([each.recipe for each in activities if isinstance(each, Train)], on_progress)
    for lesson, step, trials in steps:
        faults = [*(trial.fault(trained) for trial in trials), _exercise_fault(step)]
        yield from (LessonError(lesson.path, step.line, fault) for fault in faults if fault)


def _trials(step: Step, seeds: int) -> list[_Trial]:
    start = step.activity
    if start is None:
        return []
    trials = [_Trial(start, step.expect, True, "This does not hold")]
    if step.goal:
        solved: Activity = start
        if isinstance(start, Play):
            solved = start._replace(question=step.solution)
        elif isinstance(start, Train):
            solved = start.changed(assignments(step.solution))
            if solved.recipe.seed != start.recipe.seed:  # then the seed is the very point
                seeds = 1
        trials.append(_Trial(start, step.goal, False, "The challenge starts solved"))
        trials.append(_Trial(solved, step.goal, True, "The solution fails"))
    return [t._replace(activity=each) for t in trials for each in _with_seeds(t.activity, seeds)]


def _with_seeds(activity: Activity, count: int) -> list[Activity]:
    if not isinstance(activity, Train):
        return [activity]
    seeds = ((activity.recipe.seed + offset) % (MAX_SEED + 1) for offset in range(count))
    return [activity._replace(recipe=activity.recipe._replace(seed=seed)) for seed in seeds]


def _train(
    recipes: Sequence[Recipe], on_progress: Callable[[float, float], None]
) -> dict[str, dict[str, float]]:
    """Each different recipe once. Its results are filed under its key."""
    different = list({recipe.key: recipe for recipe in recipes}.values())
    if not different:
        return {}
    with WorkerPool(len(different)) as pool:
        runs = pool.train_all(different, lambda done: on_progress(done, len(different)))
        return {saved.recipe._replace(device="auto").key: train_metrics(saved) for _, saved in runs}


def _results(activity: Play | Cards | Latent | ArenaPlan) -> Mapping[str, float]:
    match activity:
        case Play(models, question):
            if not question:
                return {}
            checkpoints = {name: open_model(name) for name in models}
            asked = read_question(question)
            return asked.compare(asked.ask_each(asked.suitable(checkpoints))).metrics
        case Cards():
            return cards_view(activity, 0).metrics
        case Latent():
            return latent_view(activity, magnified=False).metrics
    runner = ArenaRunner(activity, fresh=True)
    with WorkerPool(runner.max_workers) as pool:
        runner.estimate(pool)
        list(runner.run(pool))
    return arena_metrics(all_cells(activity, runner.finished))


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

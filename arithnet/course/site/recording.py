"""Recording what each step opens, for its page to play. `templates/activity.html` shows it."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import Any, NamedTuple

from arithnet.course.lessons.activities import (
    Activity,
    CardsActivity,
    DialsActivity,
    PlaygroundActivity,
    TrainActivity,
)
from arithnet.course.lessons.goals import goal_sentences
from arithnet.course.lessons.lesson import Lesson, Step
from arithnet.course.site.choices import Offer, offers
from arithnet.course.site.drawing import Drawn, drawn, picture_names
from arithnet.course.site.takes import Moment, Take, take
from arithnet.course.site.turning import Turning, turning
from arithnet.course.students.lesson_session import stored_run
from arithnet.errors import ArithnetError
from arithnet.figures.data import Figure
from arithnet.figures.describing import Description, describe
from arithnet.workers.pool import WorkerPool

PAGE_BYTES = 1_500_000  # for all of a lesson's figures
SHARES_OF_DIALS, SHARES_OF_OTHER_FIGURES = 5, 2  # of that, where a run's frames have 1 or 2
MOST_FRAMES_OF_A_CHOICE = 7

_NEXT_FIGURE_KEY = re.compile(r"(?<![\w-])v(?![\w-])")  # as in "press v", in any language


class Frame(NamedTuple):
    """One moment of a try."""

    step: int
    figures: list[Drawn]


class Try(NamedTuple):
    """An activity with one choice of settings."""

    label: str
    frames: list[Frame]
    other_figures: list[Drawn]  # at the last frame
    run: dict[str, Any]  # as the app stores it
    goal: list[str]  # with this try's figures


class Recorded(NamedTuple):
    """All that a page shows of a step's `Open:` line: some tries, or else the dials."""

    tries: list[Try]
    turning: Turning | None = None
    needs_app: bool = False  # to try one's own settings, table or question


class _Plan(NamedTuple):
    """A step to record."""

    lesson_id: str
    number: int
    step: Step
    offers: list[Offer]  # none for the dials
    share: int = 0  # of the page, in bytes

    @property
    def looks_on(self) -> bool:
        """Whether it sends students to another figure."""
        texts = self.step.text, self.step.result, *self.step.hints
        return any(map(_NEXT_FIGURE_KEY.search, texts))

    @property
    def shares_of_frames(self) -> int:
        """For each of its tries."""
        return 1 if len(self.offers) > 1 else 2

    @property
    def shares(self) -> int:
        each = self.shares_of_frames + SHARES_OF_OTHER_FIGURES * self.looks_on
        return len(self.offers) * each or SHARES_OF_DIALS


def record_lessons(
    lessons: Sequence[Lesson], on_progress: Callable[[int, int], None]
) -> dict[str, dict[str, Recorded]]:
    """By lesson id and step key. An activity that several steps share is run only once."""
    plans = [plan for lesson in lessons for plan in _plans(lesson)]
    activities = {each.activity.key: each.activity for plan in plans for each in plan.offers}
    wanted = defaultdict(set)
    for plan in plans:
        for each in plan.offers:
            wanted[each.activity.key].add(plan.step.figure)
    named = {each.activity.key for plan in plans for each in plan.offers if not each.is_derived}
    runs = [
        partial(take if key in named else _take_if_possible, activity, wanted[key])
        for key, activity in activities.items()
    ]
    total = len(runs) + len(plans)
    recorded: dict[str, dict[str, Recorded]] = {lesson.id: {} for lesson in lessons}
    if not plans:
        return recorded
    with WorkerPool(total) as pool:
        taken = pool.map(runs, lambda done, _: on_progress(done, total))
        takes = dict(zip(activities, taken, strict=True))
        drawings = [partial(_draw, p, [takes[o.activity.key] for o in p.offers]) for p in plans]
        results = pool.map(drawings, lambda done, _: on_progress(len(runs) + done, total))
    for plan, result in zip(plans, results, strict=True):
        recorded[plan.lesson_id][plan.step.key] = result
    return recorded


def _take_if_possible(activity: Activity, wanted: set[str]) -> Take | None:
    """For settings that no lesson names. If they cannot be run, they are not offered."""
    try:
        return take(activity, wanted)
    except ArithnetError:
        return None


def _plans(lesson: Lesson) -> list[_Plan]:
    plans = []
    for at, step in enumerate(lesson.steps):
        if activity := step.activity:
            offered = [] if isinstance(activity, DialsActivity) else offers(step, activity)
            plans.append(_Plan(lesson.id, at, step, offered))
    share = PAGE_BYTES // max(sum(plan.shares for plan in plans), 1)
    return [plan._replace(share=share) for plan in plans]


def _draw(plan: _Plan, takes: Sequence[Take | None]) -> Recorded:
    step, names = plan.step, picture_names(plan.number)
    activity = step.activity
    if isinstance(activity, DialsActivity):
        return Recorded([], turning(step, activity.dials, names))
    pairs = zip(plan.offers, takes, strict=True)
    tries = [_try(plan, offer, taken, names) for offer, taken in pairs if taken]
    has_controls = isinstance(activity, TrainActivity) and bool(activity.controls)
    return Recorded(
        tries, needs_app=has_controls or isinstance(activity, PlaygroundActivity | CardsActivity)
    )


def _try(plan: _Plan, offer: Offer, taken: Take, names: Iterator[str]) -> Try:
    step = plan.step

    def frame(moment: Moment) -> Frame:
        figures = [drawn(figure, next(names)) for figure in moment.figures[step.figure]]
        return Frame(moment.step, figures)

    *earlier, end = taken.moments
    last = frame(end)
    # A figure that training does not change would give its result away before Play.
    if len(plan.offers) == 1 and _in_words(taken.moments[0], step) == _in_words(end, step):
        earlier = []
    size = sum(each.size for each in last.figures) or 1
    most = MOST_FRAMES_OF_A_CHOICE if len(plan.offers) > 1 else len(taken.moments)
    count = min(max(min(plan.shares_of_frames * plan.share // size, most) - 1, 1), len(earlier))
    frames = [frame(earlier[at * len(earlier) // count]) for at in range(count)]

    titles = {each.title for each in last.figures}
    rest = [each for each in taken.last_figures if plan.looks_on and each.title not in titles]
    others = _within(rest, SHARES_OF_OTHER_FIGURES * plan.share, names)
    run = stored_run(step, offer.activity.what, taken.metrics)
    goal = goal_sentences(step.goal, run["results"]) if step.goal else []
    return Try(offer.label, [*frames, last], others, run, goal)


def _in_words(moment: Moment, step: Step) -> list[Description]:
    return [*map(describe, moment.figures[step.figure])]


def _within(figures: Sequence[Figure], room: int, names: Iterator[str]) -> list[Drawn]:
    """As many as fit, in their order. The largest are the first to go."""
    kept = [drawn(figure, next(names)) for figure in figures]
    while sum(each.size for each in kept) > room:
        kept.remove(max(kept, key=lambda each: each.size))
    return kept

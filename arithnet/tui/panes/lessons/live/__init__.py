"""The live half of a lesson step: a small driver for each kind of activity."""

from collections.abc import Callable
from typing import TYPE_CHECKING, Any

from arithnet.arena.plan import ArenaPlan
from arithnet.course.lessons import activities
from arithnet.course.lessons.lesson import Step
from arithnet.tui.panes.lessons.live.arena import LiveArena
from arithnet.tui.panes.lessons.live.base import Live
from arithnet.tui.panes.lessons.live.exercise import ExerciseToRead, LiveExercise
from arithnet.tui.panes.lessons.live.shipped import LiveCards, LiveLatent, LivePlayground
from arithnet.tui.panes.lessons.live.training import LiveTraining

if TYPE_CHECKING:
    from arithnet.tui.panes.lessons.panel import LivePanel

__all__ = ["Live", "live_for"]

_DRIVERS: dict[type, Callable[["LivePanel", Step, Any], Live]] = {
    activities.Train: LiveTraining,
    activities.Play: LivePlayground,
    activities.Cards: LiveCards,
    activities.Latent: LiveLatent,
    ArenaPlan: LiveArena,
}


def live_for(panel: "LivePanel", step: Step) -> Live | None:
    if step.exercise:
        return (LiveExercise if panel.host.allows_code else ExerciseToRead)(panel, step)
    return _DRIVERS[type(step.activity)](panel, step, step.activity) if step.activity else None

"""A code exercise, tested whenever its file is saved."""

from typing import TYPE_CHECKING

from arithnet.course.lessons.exercise_runner import first_failure
from arithnet.course.lessons.exercises import EXERCISES
from arithnet.course.lessons.lesson import Step
from arithnet.figures.data import Preformatted
from arithnet.storage.atomic import atomic_write
from arithnet.storage.paths import make_folder
from arithnet.tui.panes.lessons.live.base import Live

if TYPE_CHECKING:
    from arithnet.tui.panes.lessons.panel import LivePanel


class ExerciseToRead(Live):
    """A shared computer runs no student's code."""

    go_label, scrolls = "▶ Show", True

    def go(self) -> None:
        self.show(
            [Preformatted("Fill this in", EXERCISES[self.step.exercise].starter.splitlines())]
        )
        self.status = "Code is not run here. Try it on paper, then s shows a solution."


class LiveExercise(Live):
    go_label, scrolls = "▶ Start", True

    def __init__(self, panel: "LivePanel", step: Step) -> None:
        super().__init__(panel, step)
        self._path = panel.course.progress.folder / f"{step.exercise.replace('-', '_')}.py"
        self._tested: tuple[int, int] | None = None
        self._testing = False

    def go(self) -> None:
        if not self._path.exists():
            make_folder(self._path.parent)
            atomic_write(self._path, EXERCISES[self.step.exercise].starter.encode())
        self.panel.app.copy_to_clipboard(str(self._path))
        self._tested, self.needs_ticks = None, True
        lines = [str(self._path), "", "It is tested at every save."]
        self.show([Preformatted("Open this file in your editor", lines)])

    def follow(self) -> None:
        try:
            stat = self._path.stat()
        except OSError:  # some editors take the file away while they save
            return
        version = stat.st_mtime_ns, stat.st_size
        if self.needs_ticks and not self._testing and self._tested != version:
            self._tested, self._testing, self.status = version, True, "Testing…"
            self.panel.run_worker(self._test, thread=True)

    def _test(self) -> None:
        self.panel.call_later(self._finished, first_failure(self.step.exercise, self._path))

    def _finished(self, failure: str) -> None:
        self._testing, self.status = False, f"✗ {failure}" if failure else "✓ Every check passes."
        if not failure:
            self.report({"exercise": self.step.exercise}, {})

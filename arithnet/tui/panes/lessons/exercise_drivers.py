"""The drivers of a code exercise. Their activity is the exercise's name."""

from pathlib import Path

from arithnet.course.lessons.exercise_runner import first_failure
from arithnet.course.lessons.exercises import EXERCISES
from arithnet.figures.data import Preformatted
from arithnet.storage.atomic import atomic_write
from arithnet.storage.paths import make_folder
from arithnet.storage.watched import stamp
from arithnet.tui.panes.lessons.base_driver import Driver


class ReadOnlyExerciseDriver(Driver[str]):
    """Only shows the exercise, on a host that runs no student's code."""

    run_label, scrolls = "▶ Show", True

    def run(self) -> None:
        self.show([Preformatted("Fill this in", EXERCISES[self.activity].starter.splitlines())])
        self.status = "Code is not run here. Try it on paper, then s shows a solution."


class ExerciseDriver(Driver[str]):
    """Writes the starter file, and tests it whenever it is saved."""

    run_label, scrolls = "▶ Start", True
    _tested: object = None  # the file's stamp
    _testing = False

    @property
    def _path(self) -> Path:
        return self.course.progress.folder / f"{self.activity.replace('-', '_')}.py"

    def run(self) -> None:
        if not self._path.exists():
            make_folder(self._path.parent)
            atomic_write(self._path, EXERCISES[self.activity].starter.encode())
        shown = str(self._path.resolve())  # Microsoft Store's Python redirects the data folder
        self.view.app.copy_to_clipboard(shown)
        self._tested, self.needs_ticks = None, True
        lines = [shown, "", "It is tested at every save."]
        self.show([Preformatted("Open this file in your editor", lines)])

    def update(self) -> None:
        version = stamp(self._path)  # some editors take the file away while they save
        if version and self.needs_ticks and not self._testing and self._tested != version:
            self._tested, self._testing, self.status = version, True, "Testing…"
            self.view.run_worker(self._test, thread=True)

    def _test(self) -> None:
        self.view.call_later(self._finished, first_failure(self.activity, self._path))

    def _finished(self, failure: str) -> None:
        self._testing, self.status = False, f"✗ {failure}" if failure else "✓ Every check passes."
        if not failure:
            self.report({"exercise": self.activity}, {})

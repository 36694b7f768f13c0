"""A box for a written answer. It saves as the student types, so closing it loses nothing."""

from textual.app import ComposeResult
from textual.widgets import TextArea

from arithnet.course.students.lesson_session import LessonSession
from arithnet.errors import ArithnetError
from arithnet.tui.widgets.controls import Label, ToolbarButton
from arithnet.tui.widgets.dialogs import Dialog

SAVE_SECONDS = 1


class WritingDialog(Dialog):
    """A text area that saves itself every second."""

    def __init__(self, prompt: str, session: LessonSession) -> None:
        super().__init__(session.step.title)
        session.progress.refresh()
        text = "".join(session.record.tries[-1:])
        self._prompt, self._session, self._saved, self._too_long = prompt, session, text, ""
        self._box = TextArea(text, compact=True)

    def body(self) -> ComposeResult:
        self._box.cursor_blink = False
        yield Label(self._prompt, classes="paragraph")
        yield self._box

    def buttons(self) -> list[ToolbarButton]:
        return [ToolbarButton("Done (Esc)", "close", main=True)]

    def on_mount(self) -> None:
        self.set_interval(SAVE_SECONDS, self._keep)

    def on_unmount(self) -> None:
        """Save once more, as the app may be ending or the browser gone."""
        self._store()

    def _store(self) -> None:
        if self._box.text != self._saved:
            self._saved, self._too_long = self._box.text, ""
            try:
                self._session.explain(self._saved)
            except ArithnetError as error:
                self._too_long = str(error)

    def _keep(self) -> None:
        self._store()
        problem = self._session.progress.problem
        self.show_error(
            f"{problem} Keep the app open: it tries again." if problem else self._too_long
        )

    def action_close(self) -> None:
        was_told = bool(self._too_long)
        self._keep()
        if was_told or not self._too_long:
            super().action_close()

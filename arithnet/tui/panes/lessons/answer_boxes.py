"""The boxes on a lesson's page. While one has the focus, letters and digits go into it."""

from textual.binding import Binding
from textual.message import Message
from textual.timer import Timer

from arithnet.course.lessons.lesson import Step
from arithnet.course.students.lesson_session import LessonSession
from arithnet.errors import ArithnetError
from arithnet.tui.widgets.controls import TextField
from arithnet.tui.widgets.text_box import TextBox

SAVE_SECONDS = 1


class ShortAnswerBox(TextField):
    """A box for a number or a few words. While it is empty, the arrows move between steps."""

    def __init__(self) -> None:
        super().__init__(placeholder="Type here", select_on_focus=False)

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        return bool(self.value) or action not in ("cursor_left", "cursor_right")


class WritingBox(TextBox):
    """A box for a written answer. It saves as the student types, so leaving it loses nothing."""

    BINDINGS = [Binding("enter", "submit", show=False)]

    class Submitted(Message):
        """Enter was pressed."""

    class Saved(Message):
        """The text was stored, or that was tried."""

    def __init__(self) -> None:
        super().__init__(highlight_cursor_line=False)
        self.problem = ""
        self._owner: tuple[LessonSession, Step] | None = None
        self._saved = ""
        self._timer: Timer | None = None

    def write_for(self, session: LessonSession | None) -> None:
        """Save what is here, and start on the session's step, if there is one."""
        self.save()
        self._owner, self.problem = None, ""
        if session:
            session.progress.refresh()
            self._saved = session.record.last_try
            if self.text != self._saved:
                self.text = self._saved
                self.move_cursor(self.document.end)
            self._owner = session, session.step

    def save(self) -> None:
        self._timer = None
        if self._owner and self.text != self._saved:
            session, step = self._owner
            self._saved, self.problem = self.text, ""
            try:
                session.explain(self._saved, step)
            except ArithnetError as error:
                self.problem = str(error)
            self.post_message(self.Saved())

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        return bool(self.text) or not action.startswith("cursor_")

    def on_text_area_changed(self) -> None:
        self._timer = self._timer or self.set_timer(SAVE_SECONDS, self.save)

    def action_submit(self) -> None:
        self.save()
        self.post_message(self.Submitted())

    def on_focus(self) -> None:
        """Take in what another window has written since."""
        if self._owner and self.text == self._saved and not self.problem:
            self.write_for(self._owner[0])

    def on_blur(self) -> None:
        self.save()

    def on_unmount(self) -> None:
        """Save once more, as the app may be ending or the browser gone."""
        self.save()

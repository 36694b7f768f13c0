"""What the app hands down to its panes."""

from typing import NamedTuple

from arithnet.course.students.context import CourseContext
from arithnet.tui.host import Host
from arithnet.tui.session import Session


class AppState(NamedTuple):
    """The current run, the computer that the app is on, and the student's course."""

    session: Session
    host: Host
    course: CourseContext

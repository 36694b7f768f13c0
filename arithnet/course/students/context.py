"""Which lessons, and whose progress."""

from __future__ import annotations

from collections.abc import Sequence
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from arithnet.course.lessons.lesson import Lesson
    from arithnet.course.lessons.library import Library
    from arithnet.course.students.classroom import Classroom
    from arithnet.course.students.progress import Progress


class CourseContext:
    """The lesson library and one student's progress.

    Each loads on first use, so that the app's first screen does not wait for it.
    """

    def __init__(
        self,
        folders: Sequence[Path] = (),
        student: str = "",
        lesson: str = "",
        progress_folder: Path | None = None,
        is_served: bool = False,
    ) -> None:
        self._folders, self._student, self._progress_folder = folders, student, progress_folder
        self.is_served = is_served
        self.asked_for = self.library.find(lesson) if lesson else None
        if folders:
            _ = self.library

    @cached_property
    def library(self) -> Library:
        from arithnet.course.lessons.library import Library

        return Library(self._folders)

    @cached_property
    def progress(self) -> Progress:
        from arithnet.course.students.progress import Progress

        return Progress(self._student, self._progress_folder)

    @cached_property
    def classroom(self) -> Classroom | None:
        """The teacher's pacing and marks, in a served class."""
        if not self.is_served:
            return None
        from arithnet.course.students.classroom import Classroom

        return Classroom(self.progress.folder, self.library)

    def follow(self, route: str) -> None:
        """Choose a route, and ask for its first unfinished lesson unless another was asked for."""
        self.progress.choose_route(route)
        self.asked_for = self.asked_for or self.start_of(route)

    def start_of(self, route: str) -> Lesson:
        lessons = self.library.along(route)
        return next((each for each in lessons if not self.progress.is_finished(each)), lessons[0])

    @property
    def lesson_to_offer(self) -> Lesson:
        """The one asked for, the one left unfinished, or the next that is not finished."""
        lessons, place = self.library.along(self.progress.route), self.progress.place
        current = self.library.lessons.get(place[0]) if place else None
        if current and current not in lessons and not self.progress.is_finished(current):
            return self.asked_for or current
        last = next((at for at, each in enumerate(lessons) if place and each.id == place[0]), 0)
        unfinished = (
            each for each in lessons[last:] + lessons if not self.progress.is_finished(each)
        )
        return self.asked_for or next(unfinished, lessons[last])

    @property
    def invitation(self) -> str:
        lesson = self.lesson_to_offer
        verb = "resume" if self.progress.steps_done(lesson) else "start"
        return f"Enter: {verb} lesson {self.library.label(lesson)}, {lesson.title}"

"""What only the teacher can do to a served class. No route leads here: the board alone does."""

from collections import Counter
from collections.abc import Collection
from dataclasses import replace

from arithnet.course.grading.hand_in import HandIn
from arithnet.course.lessons.lesson import Lesson
from arithnet.course.lessons.library import Library
from arithnet.course.students.marks import MARKS_FILE, read_marks, release
from arithnet.course.students.pacing import (
    PACING_FILE,
    Pacing,
    Place,
    describe,
    find_place,
    read_pacing,
)
from arithnet.course.students.registry import StudentRegistry
from arithnet.course.students.status import work_of


class ClassControls:
    """Paces the class, and gathers its answers."""

    def __init__(self, registry: StudentRegistry, library: Library) -> None:
        self._registry, self.library = registry, library
        self.pacing = read_pacing(registry.folder / PACING_FILE)

    @property
    def state(self) -> str:
        """The pacing in words. Empty while the class goes at its own pace."""
        hold = find_place(self.pacing.held_at, self.library)
        paused = ["All screens are paused."] if self.pacing.is_paused else []
        return " ".join([*paused, *([f"Held at {describe(hold, self.library)}."] if hold else [])])

    def work(self) -> list[HandIn]:
        return [HandIn(s.name, s.key, work_of(s).lessons, s.key) for s in self._registry.students()]

    def usual_place(self) -> Place:
        """Where the class is held, or else where most students are."""
        places = Counter(work_of(each).position for each in self._registry.students())
        positions = [self.pacing.held_at, *(each for each, _ in places.most_common())]
        found = (find_place(each, self.library) for each in positions)
        return next(filter(None, found), (next(iter(self.library.lessons.values())), 0))

    def switch_pause(self) -> None:
        self._change(replace(self.pacing, is_paused=not self.pacing.is_paused))

    def switch_hold(self, place: Place) -> None:
        """Hold the class here, or release it if it is held here already."""
        held = self.pacing.holding(place)
        self._change(self.pacing.holding(None) if held == self.pacing else held)

    def release_hold(self) -> None:
        self._change(self.pacing.holding(None))

    def bring(self, place: Place) -> None:
        self._change(self.pacing.bringing(place))

    def note_reveal(self, place: Place, here: Collection[str]) -> None:
        if (pacing := self.pacing.revealing(place, here)) != self.pacing:
            self._change(pacing)

    def switch_feedback(self, lesson: Lesson) -> bool:
        """Release a lesson's marks, or withdraw them. Returns whether they are now released."""
        path = self._registry.folder / MARKS_FILE
        is_released = lesson.id not in read_marks(path).released
        release(path, [lesson.id], is_released)
        return is_released

    def _change(self, pacing: Pacing) -> None:
        pacing.save(self._registry.folder)
        self.pacing = pacing

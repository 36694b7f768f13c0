"""The Lessons pane's lists to choose from."""

from collections.abc import Callable

from arithnet.course.lessons.lesson import Lesson
from arithnet.course.lessons.library import Library
from arithnet.course.students.lesson_session import LessonSession
from arithnet.tui.widgets.dialogs import ChoiceDialog


def lesson_menu(
    library: Library, session: LessonSession, chosen: Callable[[Lesson], None]
) -> ChoiceDialog:
    def how_far(lesson: Lesson) -> str:
        if session.progress.is_finished(lesson):
            return "done"
        return f"{session.progress.steps_done(lesson)}/{len(lesson.steps)}"

    lessons = {f"{n:>2}. {each.title}": each for n, each in enumerate(library.lessons.values(), 1)}
    options = {name: how_far(each) for name, each in lessons.items()}
    current = [name for name, each in lessons.items() if each is session.lesson]
    return ChoiceDialog("Lessons", options, lambda name: chosen(lessons[name]), current)


def step_menu(session: LessonSession, chosen: Callable[[int], None]) -> ChoiceDialog:
    lesson, progress = session.lesson, session.progress
    steps = lesson.steps[: progress.last_open_step(lesson) + 1]
    names = [f"{n:>2}. {step.kind.capitalize()}: {step.title}" for n, step in enumerate(steps, 1)]
    marks = ("done" if progress.record(lesson, step).done else "" for step in steps)
    options = dict(zip(names, marks, strict=True))
    here = names[session.index : session.index + 1]
    return ChoiceDialog("Steps", options, lambda name: chosen(names.index(name)), here)


def confirmation(deed: str, consequence: str, action: Callable[[], None]) -> ChoiceDialog:
    options = {"No": "", deed: consequence}
    return ChoiceDialog(f"{deed}?", options, lambda name: action() if name == deed else None)

"""The Lessons pane's lists to choose from."""

from collections.abc import Callable

from arithnet.course.lessons.lesson import Lesson
from arithnet.course.lessons.routes import EVERY_LESSON, ROUTES
from arithnet.course.students.context import CourseContext
from arithnet.course.students.lesson_session import LessonSession
from arithnet.tui.widgets.dialogs import ChoiceDialog


def lesson_menu(
    course: CourseContext,
    current: Lesson,
    chosen: Callable[[Lesson], None],
    change_route: Callable[[], None],
) -> ChoiceDialog:
    """The lessons on the student's route, and then the others."""
    library, progress = course.library, course.progress
    on_route = library.along(progress.route)

    def how_far(lesson: Lesson) -> str:
        done = f"{progress.steps_done(lesson)}/{len(lesson.steps)}"
        done = "done" if progress.is_finished(lesson) else done
        return done if lesson in on_route else f"{done}, off your route"

    in_order = [*on_route, *(each for each in library.lessons.values() if each not in on_route)]
    lessons = {f"{library.label(each):>2}. {each.title}": each for each in in_order}
    route = ROUTES[progress.route].title if progress.route in ROUTES else "every lesson"
    options = {f"Route: {route}…": "change"} | {
        name: how_far(each) for name, each in lessons.items()
    }

    def picked(name: str) -> None:
        if name in lessons:
            chosen(lessons[name])
        else:
            change_route()

    marked = [name for name, each in lessons.items() if each is current]
    return ChoiceDialog("Lessons", options, picked, marked)


def route_menu(course: CourseContext, chosen: Callable[[str], None]) -> ChoiceDialog:
    library = course.library
    routes = {route.title: name for name, route in ROUTES.items()} | {"Every lesson": EVERY_LESSON}
    options = {
        title: " ".join(map(library.label, library.along(name))) if name in ROUTES else ""
        for title, name in routes.items()
    }
    marked = [title for title, name in routes.items() if name == course.progress.route]
    return ChoiceDialog("Which route?", options, lambda title: chosen(routes[title]), marked)


def step_menu(session: LessonSession, chosen: Callable[[int], None]) -> ChoiceDialog:
    lesson, progress = session.lesson, session.progress
    steps = lesson.steps[: session.last_open_step + 1]
    names = [f"{n:>2}. {step.heading}" for n, step in enumerate(steps, 1)]
    done = ("done" if progress.record(lesson, step).done else "" for step in steps)
    marks = ("marked" if session.feedback(s) else text for s, text in zip(steps, done, strict=True))
    options = dict(zip(names, marks, strict=True))
    here = names[session.index : session.index + 1]
    return ChoiceDialog("Steps", options, lambda name: chosen(names.index(name)), here)


def confirmation(deed: str, consequence: str, action: Callable[[], None]) -> ChoiceDialog:
    options = {"No": "", deed: consequence}
    return ChoiceDialog(f"{deed}?", options, lambda name: action() if name == deed else None)

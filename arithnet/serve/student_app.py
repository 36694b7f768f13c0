"""One student's app, on the pipes of textual-serve. Its data folder is the student's own."""

import os
import signal
import sys
import time
from contextlib import suppress
from functools import partial
from pathlib import Path

from arithnet.course.students.context import CourseContext
from arithnet.experiments import catalogue
from arithnet.experiments.identity.settings import OPENING_PRESET
from arithnet.serve.app_config import AppConfig
from arithnet.serve.host import ServedHost
from arithnet.serve.shared_training.address import HubAddress
from arithnet.storage.paths import data_folder
from arithnet.tui import DEFAULT_EXPERIMENT
from arithnet.tui.app import ArithnetApp
from arithnet.tui.preferences import load_preferences, remember
from arithnet.workers.garbage import collect_garbage_seldom

SECONDS_TO_SAVE = 2


def _choose_lesson(course: CourseContext) -> None:
    """Open the teacher's lesson if it is newly set, and otherwise where the student left off."""
    assigned = course.asked_for.id if course.asked_for else ""
    is_new = assigned != load_preferences().get("assigned", "")
    if is_new:
        remember("assigned", assigned)
    if (place := course.progress.place) and not (is_new and assigned):
        course.asked_for = course.library.lessons.get(place[0], course.asked_for)


def run() -> int:
    """Run the app that the environment describes, and return its exit code."""
    collect_garbage_seldom()
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # on Windows, the teacher's Ctrl-C comes here too
    with suppress(OSError), (data_folder() / "errors.log").open("ab") as log:
        os.dup2(log.fileno(), sys.stderr.fileno())
    config = AppConfig.from_environment()
    hub = HubAddress(config.hub_path, config.hub_key)
    folders = [Path(each) for each in config.lesson_folders]
    course = CourseContext(folders, config.name, config.lesson, data_folder(), is_served=True)
    if config.route:
        course.progress.choose_route(config.route)
    _choose_lesson(course)
    host = ServedHost(partial(hub.connect, student=config.name))
    recipe = catalogue.plan(DEFAULT_EXPERIMENT, preset=OPENING_PRESET, device=config.device)
    app = ArithnetApp(recipe, course, host=host)

    def exit_with_server() -> None:
        """Quit when the server has gone. Textual would wait on the closed pipe for ever."""
        app.call_later(app.exit)
        time.sleep(SECONDS_TO_SAVE)
        os._exit(1)

    hub.connect(lambda _: exit_with_server())  # with no job, its only reply is that of the end
    return app.run_standalone()


if __name__ == "__main__":
    sys.exit(run())

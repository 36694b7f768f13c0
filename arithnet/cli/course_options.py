"""The options that choose lessons, a student or a class."""

import click

from arithnet.cli.options import one_of, repeatable_option
from arithnet.course.lessons.routes import EVERY_LESSON, ROUTES
from arithnet.storage.paths import user_path

lessons_option = repeatable_option(
    "--lessons",
    "folders",
    "FOLDER",
    "Add a teacher's own lessons. Repeatable.",
    type=click.Path(),
    callback=lambda ctx, param, typed: tuple(map(user_path, typed)),
)
chosen_lessons_option = repeatable_option(
    "--lesson", "chosen", "ID", "Only this one. Repeatable.  [default: those that the class did]"
)
route_option = click.option(
    "--route",
    type=one_of([*ROUTES, EVERY_LESSON], "route"),
    help="Take the lessons in this order, from now on.",
)
student_option = click.option(
    "--student", default="", metavar="NAME", help="Keep this student's progress apart from others'."
)
class_option = click.option(
    "--class",
    "folder",
    type=click.Path(),
    metavar="FOLDER",
    callback=lambda ctx, param, typed: user_path(typed) if typed else None,
    help="Where a served class's work is kept.  [default: class, in the data folder]",
)

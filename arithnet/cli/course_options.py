"""The options that choose lessons, a student or a class."""

import click

from arithnet.storage.paths import user_path

lessons_option = click.option(
    "--lessons",
    "folders",
    multiple=True,
    type=click.Path(),
    metavar="FOLDER",
    callback=lambda ctx, param, typed: tuple(map(user_path, typed)),
    help="Add a teacher's own lessons. Repeatable.",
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

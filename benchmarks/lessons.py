"""How long each lesson's runs take on one core, with torch loaded as it is in the app."""

from collections.abc import Iterator

import arithnet
from arithnet.course.lessons.activities import Activity
from arithnet.course.lessons.lesson import Lesson
from arithnet.course.lessons.library import Library
from arithnet.training.device import prepare_process
from benchmarks.measuring import prepare, seconds


def activities(lesson: Lesson) -> Iterator[Activity]:
    """What its steps open, and the solutions to its challenges."""
    for step in lesson.steps:
        if step.activity:
            yield step.activity
            if step.goal:
                yield step.activity.solved(step.solution)


def main() -> None:
    prepare()
    arithnet.train("identity", steps=1)
    prepare_process()
    library = Library()
    for lesson in library.lessons.values():
        distinct = {each.key: each for each in activities(lesson)}
        if times := [seconds(each.measure) for each in distinct.values()]:
            label = library.label(lesson)
            print(f"lesson {label}: longest {max(times):.1f} s, in all {sum(times):.1f} s")


if __name__ == "__main__":
    main()

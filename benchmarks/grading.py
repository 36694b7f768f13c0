"""Grading 300 hand-ins in which every step of every lesson is answered."""

import tempfile
from pathlib import Path

from arithnet.course.lessons.lesson import Step
from arithnet.course.lessons.library import Library
from arithnet.course.students.records import HAND_IN, Record, encode
from benchmarks.measuring import ARITHNET, command, prepare, report, seconds


def wrong_then_right(step: Step) -> list[str]:
    choices = sorted(step.options, key=lambda option: option.right)
    return [choices[0].text, choices[-1].text] if choices else ["7", "8"]


def main() -> None:
    prepare()
    run = {"experiment": "identity", "settings": dict.fromkeys("abcdefghij", 0.001), "seed": 0}
    records = {
        lesson.id: {
            step.key: Record(True, wrong_then_right(step), runs=[run] * 2 * bool(step.activity))
            for step in lesson.steps
        }
        for lesson in Library().lessons.values()
    }
    with tempfile.TemporaryDirectory() as folder:
        for n in range(300):
            Path(folder, f"{n}.json").write_bytes(encode(HAND_IN, records, name=f"Student {n}"))
        grade = command(ARITHNET, "lessons", "grade", folder)
        report("300 hand-ins", [seconds(grade) for _ in range(5)], " s")


if __name__ == "__main__":
    main()

"""A small lesson, and students' work at it."""

from pathlib import Path

from arithnet.course.grading.hand_in import hand_in_file
from arithnet.course.lessons.library import Library
from arithnet.course.students.lesson_session import LessonSession
from arithnet.course.students.progress import Progress

LESSON = """# Ours
## Predict: Guess
How many?
## Run: Settle it
Press m and watch the <b>loss</b>. Then press v.

Open: train arithmetic unit=linear steps=5
Expect: loss > 0
Result: The secret is out.
## Question: Choose
- [ ] Wrong
  Why: Not so.
- [x] Right
## Question: Type
Answer: 8
## Explain: Write
Why?

Rubric: Says because.
Marks: 3
"""
OURS = "--lessons=ours.md"


def our_library():
    Path("ours.md").write_text(LESSON, "utf-8")
    return Library([Path("ours.md")])


def work_at_it(progress, guess="5", choices=("Right",), typed=("8",), writing="Because.", loss=1.0):
    session = LessonSession(our_library().find("ours"), progress, index=0)
    session.answer(guess)
    session.go_to(1)
    session.report({"seed": 0}, {"loss": loss})
    for index, tries in ((2, choices), (3, typed)):
        session.go_to(index)
        for each in tries:
            session.answer(each)
    session.go_to(4)
    session.explain(writing)
    return progress


def hand_in(name, file=None, **answers):
    file = file or name
    Path("work").mkdir(exist_ok=True)
    progress = work_at_it(Progress(file), **answers)
    Path(f"work/{file}.json").write_bytes(hand_in_file(progress, name))

from pathlib import Path

import pytest

from arithnet.course.lessons.parser import read_lesson
from arithnet.course.students.context import CourseContext
from tests.tui.driving import at_the_app


def question(lines):
    Path("a.md").write_text(f"# A\n## Question: B\n{lines}\n")
    return read_lesson(Path("a.md")).steps[0]


@pytest.mark.parametrize(
    ("lines", "right", "wrong"),
    [
        ("Answer: 12193131840", "12193131840.0", "12193131850"),
        ("Answer: 123456789012345678901", "123456789012345678901", "123456789012345678902"),
        ("Answer: 1/3", "0.3333333333", "0.333"),
        ("Answer: 0.3\nWithin: 0.1", "0.4", "0.41"),
        ("Answer: 400\nWithin: 5%", "380", "379"),
        ("Answer: -400\nWithin: 5 %", "-420", "-421"),
        ("Answer: 50%\nWithin: 5%", "55", "56"),
    ],
)
def test_numbers_are_marked_as_closely_as_was_asked(lines, right, wrong):
    assert question(lines).is_right(right)
    assert not question(lines).is_right(wrong)


async def test_a_question_can_ask_for_all_that_apply():
    choices = "- [x] 2\n- [ ] 3\n  Why: Three is odd.\n- [x] 4"
    assert question(choices).is_right("4")
    assert "Any one of the ticked" in read_lesson(Path("a.md")).warnings[0]
    assert not question(f"Choose: all\n{choices}").is_right("4")
    async with at_the_app(course=CourseContext([Path("a.md")], "", "a")) as student:
        await student.press("a", "b", "c", "enter")
        await student.sees("✗ Not those. Three is odd.")
        await student.press("b", "enter")
        await student.sees("[x] a) 2 [ ] b) 3 [x] c) 4 ✓ Right.")

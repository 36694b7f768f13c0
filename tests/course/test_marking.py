from pathlib import Path

import pytest

from arithnet.course.lessons.parser import read_lesson
from arithnet.course.students.context import CourseContext
from arithnet.errors import ArithnetError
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
        ("Answer: 1.6e-19", "1.6 x 10^-19", "0"),
        ("Answer: 6.63e-34\nWithin: 2%", "6.6×10⁻³⁴", "9.1e-31"),
        ("Answer: 0", "-0.0", "1e-13"),
        ("Answer: 1e-400", "10^-400", "0"),
        ("Answer: 2.5 cm\nWithin: 0.1", "2.6", "2.61 cm"),
        ("Answer: 2.5 cm\nWithin: ± 0.1 cm", "2,4cm", "2.5 m"),
        ("Answer: 9.8 ± 0.1", "g = 9.9", "9.69"),
        ("Answer: 9.8 +/- 2% ", "9.99", "10"),
        ("Answer: 9.8 ± 0.1 m/s²", "9.7 m/s^2", "9.8 m/s"),
        ("Answer: 3 × 10^8", "3e8", "3"),
        ("Answer: 3*10**8 m/s", "300 000 000", "24"),
        ("Answer: 1,000", "1000", "1"),
        ("Answer: 1,000", "1,000", "1,001"),
        ("Answer: 1,234,567.5", "1234567.5", "1234567"),
        ("Answer: **7**", "7.", "77"),
        ("Answer: `ReLU`", "relu", "`"),
        ("Answer: £4.50", "4.5", "$4.50"),
        ("Answer: 3 layers", "3", "3 neurons"),
        ("Answer: 22", "22", "2²"),
        ("Answer: 2x + 1", "2X+1", "2"),
        ("Answer: 2x", "2x", "2"),
        ("Answer: 3 million", "3 Million", "3"),
        ("Answer: 3 sin x", "3 Sin x", "3"),
        ("Answer: 2 ab", "2 ab", "2"),
        ("Answer: 3 tenths", "3 tenths", "3"),
        ("Answer: 3 months", "3", "3 days"),
        ("Answer: 3 kg", "3 Kg", "3 g"),
        ("Answer: 5 eV", "5eV", "5 keV"),
        ("Answer: 10 PM", "10 pm", "10"),
        ("Answer: y = 3", "3", "x = 3"),
        ("Answer: (1.6 ± 0.1) × 10^-19 C", "1.7e-19", "1.6"),
        ("Answer: 53.3% ± 0.2", "53.5", "53"),
        ("Answer: 2 pi", "2 pi", "2"),
        ("Answer: 37%\nWithin: 2", "39", "40"),
        ("Answer: 37%\nWithin: 0.02", "0.39", "40%"),
        ("What per cent?\n\nAnswer: 50", "50%", "5000"),
        ("Answer: 50", "100/2", "50%"),
    ],
)
def test_numbers_are_marked_as_closely_as_was_asked(lines, right, wrong):
    assert question(lines).is_right(right)
    assert not question(lines).is_right(wrong)


@pytest.mark.parametrize(
    ("lines", "warning"),
    [
        ("Answer: 1,500", "a.md:3: Warning: The answer '1,500' is read as 1500."),
        ("Answer: about 5\nWithin: 1", "is not one number"),
        ("Answer: 5 to 7", "is not one number"),
        ("Answer: 1.6 ± 0.1 × 10^-19", "use brackets"),
        ("Answer: 2g", "not as algebra"),
        ("Answer: 0\nWithin: 5%", "leaves no room"),
        ("Answer: 37%\nWithin: 2", "off by 2 points"),
        ("Answer: 2.5 cm\nWithin: 1 mm", "different units"),
        ("Within: 1\n\n- [x] 1\n- [ ] 2", "'Within:' is not used"),
    ],
)
def test_the_checker_says_where_an_answer_may_be_misread(cli, lines, warning):
    question(lines)
    assert warning in cli("lessons", "check", "a.md").out


@pytest.mark.parametrize(
    ("typed", "message"), [("25 mm", "in cm"), ("2,500", "ambiguous"), ("2..5", "not a number")]
)
def test_a_slip_or_another_unit_is_refused_and_is_no_try(typed, message):
    step = question("Answer: 2.5 cm\nAnswer: an inch")
    step.check_readable("An inch")
    with pytest.raises(ArithnetError, match=message):
        step.check_readable(typed)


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

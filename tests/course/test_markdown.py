from pathlib import Path

import pytest

from arithnet.course.lessons.handout import handout
from arithnet.course.lessons.parser import read_lesson
from arithnet.course.lessons.prose import plain_paragraphs

FILE = Path("mine.md")


def read(text):
    FILE.write_text(f"# Mine\n\n{text}\n", "utf-8")
    return read_lesson(FILE)


def question(text):
    lesson = read(f"## Question: Q\n\n{text}")
    assert not lesson.warnings
    (step,) = lesson.steps
    return step


def choices(step):
    return [option[:3] for option in step.options]


@pytest.mark.parametrize(
    "why",
    [
        "  **Why:** Too many.",
        "  **Why**: Too many.",
        "  *why: Too many.*",
        "  - __Why:__ Too many.",
        "  - Too many.",
        "    > Too\n    > many.",
        "\n    > Too many.",
        "> Why: Too many.",
        "\nWhy: Too many.",
    ],
)
def test_feedback_belongs_to_its_choice_however_it_is_written(why):
    step = question(f"Which?\n\n- [ ] 6\n{why}\n- [x] 5")
    assert (step.text, choices(step)) == ("Which?", [("6", False, "Too many."), ("5", True, "")])


@pytest.mark.parametrize(
    "rubric", ["**Rubric:** Counts on.", "### Rubric:\n\nCounts on.", "> **Rubric:** Counts\n> on."]
)
def test_a_rubric_is_never_prose(rubric):
    (step,) = read(f"## **Explain:** Why\nSay why.\n\n{rubric}").steps
    assert (step.title, step.text, step.rubric) == ("Why", "Say why.", "Counts on.")


def test_comments_are_ignored_but_not_in_code():
    step = question(
        "Is `<!--` code? <!-- yes,\n\nit is -->\n```\n<!-- kept -->\n```\n"
        "Answer: 42 <!-- or 48 -->\n<!-- check -->\n\n<!--\n## Question: Old\n```\nAnswer: 1\n-->"
    )
    assert (step.text, step.answers) == ("Is `<!--` code?\n```\n<!-- kept -->\n```", ("42",))


@pytest.mark.parametrize("between", ["\n\n", "\n\nSo?\n\n"])
def test_bullets_in_the_prose_stay_prose(between):
    step = question(f"Given:\n\n- low\n- high{between}- [x] 5\n- [ ] 6")
    assert (step.text[:20], choices(step)) == (
        "Given:\n\n- low\n- high",
        [("5", True, ""), ("6", False, "")],
    )
    step = question(f"Given:\n\n- low\n- high{between}Answer: 5")
    assert (step.options, step.is_right("5")) == ((), True)


@pytest.mark.parametrize(
    "text",
    [
        "• [x] 5\n• [ ] 6",
        "    - [x] 5\n    - [ ] 6",
        "1. [x] 5\n2. [ ] 6",
        "- [x] 5\n\n- 6",
        "– [x] 5\n* 6",
    ],
)
def test_choices_as_teachers_type_them(text):
    assert choices(question(f"Which?\n\n{text}")) == [("5", True, ""), ("6", False, "")]


def test_a_choice_may_start_like_a_quote_or_a_list():
    texts = ["< 1", "> 100", "+ and -", "10.", "# of steps"]
    (step,) = read("## Predict: P\nHow many?\n\n" + "".join(f"- {each}\n" for each in texts)).steps
    assert [each.text for each in step.options] == texts


def test_a_numbered_list_above_the_choices_is_prose():
    step = question("Do this:\n\n1. Train\n2. Look\n\n- [x] 5\n- 6")
    assert (step.text[-7:], len(step.options)) == ("2. Look", 2)


def test_a_quoted_answer_beside_the_real_one_is_not_right():
    (step,) = read("## Question: Q\nSam wrote:\n\n> Answer: 4\n\nMend it.\n\nAnswer: 6").steps
    assert (step.answers, "Answer: 4" in step.text) == (("6",), True)


@pytest.mark.parametrize(("first", "last"), [("<!-- to do", "<!-- done -->"), ("~~~~~~", "~~~~~~")])
def test_a_slip_does_not_swallow_steps(first, last):
    lesson = read(f"## Read: A\n{first}\n## Read: B\n{last}\n## Read: C")
    assert [step.title for step in lesson.steps] == ["A", "B", "C"]
    assert "mine.md:4: Warning" in lesson.warnings[0]


def test_code_stays_in_its_choice():
    step = question(
        "Which?\n\n- [ ] A\n  ```\n  if a:\n      b\n  ```\n- [x] B\n  ~~~\n  - c\n  ~~~"
    )
    assert (step.text, [each.text for each in step.options]) == (
        "Which?",
        ["A\nif a:\n    b", "B\n- c"],
    )


@pytest.mark.parametrize(
    ("text", "line"),
    [
        ("## Read: R\n**Answer:** 5", 4),
        ("## Question: Q\nCorrect answer: 5\nAnswer: 5", 4),
        ("## Question: Q\n- [x] 5\n- [ ] 6\n\nIt is five.", 7),
        ("## Question: Q\n- [x] 5\n\n  Well done.\n- [ ] 6", 6),
        ("## Explain: E\nRubric: One.\n\nAnd two.", 6),
        ("## Read: R\n<!-- never closed", 4),
    ],
)
def test_what_may_give_an_answer_away_is_a_warning(text, line):
    (warning,) = read(text).warnings
    assert f"mine.md:{line}: Warning:" in warning
    assert "students see" in warning.lower()


def test_a_step_that_loads_only_line_by_line_is_kept_with_a_warning():
    lesson = read(
        "## Run: Go\n**Controls:** Space\n\nOpen: train arithmetic\n## Explain: E\n**Rubric:** R"
    )
    assert [step.text for step in lesson.steps] == ["**Controls:** Space", ""]
    assert "mine.md:4: Warning:" in lesson.warnings[0]


def test_a_handout_keeps_the_shape_of_lists_tables_and_code():
    shapes = "1. One\n2. Two\n   - Inner\n\n| a | b |\n|---|---|\n| 1 | 2 |"
    code = "```\nx = 2 ** 3\n    y = 1\n```"
    text = f"See **this** and `a ** b`,\nhere:\n{shapes}\n\n{code}\n\n- {'word ' * 30}"
    printed = handout(read(f"## Read: R\n{text}"))
    assert (
        f"See this and a ** b, here:\n{shapes}\n\n    x = 2 ** 3\n        y = 1\n\n- w" in printed
    )
    assert printed.splitlines()[-1].startswith("  word")


@pytest.mark.parametrize(
    ("marked", "plain"),
    [
        ("**3** or *four* or `2 * 2`", "3 or four or 2 * 2"),
        ("2*3*4 and (a+b)*c*d and 2**3**2", "2*3*4 and (a+b)*c*d and 2**3**2"),
        ("a<b and c>d, x_1 and x_2", "a<b and c>d, x_1 and x_2"),
        ("[the paper](https://example.org)", "the paper (https://example.org)"),
    ],
)
def test_marks_are_dropped_and_arithmetic_is_kept(marked, plain):
    text = f"{marked}\n\n### {marked}\n\n| a |\n|---|\n| {marked} |\n\n- [x] {marked}\n- [ ] no"
    printed = handout(read(f"## Question: Q\n{text}\n\nHint: {marked}"), answers=True)
    assert printed.count(plain) == 5
    assert "###" not in printed


def test_code_on_the_projector_is_as_it_was_written():
    text = "### Look\n\nAt *this*\ncode:\n\n```python\nx = 1\n\ny = __name__\nz = 2\n```"
    shown = "\n\n".join(plain_paragraphs(text))
    assert shown == "Look\n\nAt this code:\n\n    x = 1\n    \n    y = __name__\n    z = 2"


def test_a_rubric_keeps_its_list():
    lesson = read(
        "## Explain: E\nWhy?\n\nRubric: Two marks:\n- **one** for\n  this\n- one for that"
    )
    assert "Two marks:\n  • one for this\n  • one for that" in handout(lesson, answers=True)

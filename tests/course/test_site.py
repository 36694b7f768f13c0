"""The lessons as web pages, in a real browser with no network, by keyboard alone."""

import json
import re
from pathlib import Path

import pytest
from playwright.sync_api import expect

from arithnet.course.grading.collecting import collect
from arithnet.course.grading.hand_in import hand_in_file
from arithnet.course.grading.scoring import Scorer
from arithnet.course.lessons.lesson import Step, StepKind
from arithnet.course.lessons.library import Library
from arithnet.course.printing.html import script_of
from arithnet.course.site import pages
from arithnet.course.site.recording import record_lessons
from arithnet.course.site.words import read_words
from arithnet.course.students.lesson_session import LessonSession
from arithnet.course.students.marks import Marks
from arithnet.course.students.progress import Progress
from arithnet.errors import ArithnetError
from tests.serve.test_browser import chromium, pytestmark  # noqa: F401

AXE_SCRIPT = pytest.importorskip("axe_playwright_python.base").AXE_SCRIPT

LESSON = """# Ours </title><script>alert(1)</script>
Language: ar
Takeaway: The moral.
## Predict: Guess <b>
How many </script><img src=x onerror=alert(1)>?
## Challenge: Turn it
Open: dials
Goal: loss < 0.01
Solution: w1=1 w2=1
Result: The secret is out.
## Question: Choose
- [ ] Wrong <i>
  Why: Not so.
- [x] Right
## Question: Choose several
Choose: all
- [x] One
- [ ] Two
- [x] Three
## Question: Type
Answer: 8.125 m
Hint: Think.
## Explain: Write
Why?

Rubric: Says because.
"""
WCAG = {"runOnly": ["wcag2a", "wcag2aa", "wcag21a", "wcag21aa"], "resultTypes": ["violations"]}
# axe cannot judge a picture's parts, and there are 20,000 on a page, so they are put aside.
RUN_AXE = """async options => {
  const hidden = document.querySelectorAll("svg[aria-hidden]");
  const pictures = [...hidden].map(svg => [svg, [...svg.children]]);
  for (const [svg] of pictures) svg.replaceChildren();
  const found = await axe.run(options);
  for (const [svg, parts] of pictures) svg.append(...parts);
  return found.violations;
}"""
IS_PAST = "s => document.activeElement.compareDocumentPosition(document.querySelector(s)) & 2"
HAS_FOCUS = "selector => document.activeElement.matches(selector)"


class Student:
    """Someone at a page, who has only a keyboard."""

    def __init__(self, browser, path, before="", **options):
        self.context = browser.new_context(offline=True, reduced_motion="reduce", **options)
        self.page, self.faults, self.asked = self.context.new_page(), [], []
        self.page.set_default_timeout(10_000)
        self.page.on("pageerror", self.faults.append)
        self.page.on("console", lambda said: said.type == "error" and self.faults.append(said.text))
        self.page.on("request", lambda r: r.url.startswith("file:") or self.faults.append(r.url))
        self.page.on("dialog", lambda dialog: self.asked.append(dialog.message) or dialog.accept())
        self.page.add_init_script(before)
        self.page.goto(Path(path).absolute().as_uri())

    def press(self, selector, *keys):
        """Tab to an element, and press some keys there."""
        for _ in range(200):
            if self.page.evaluate(HAS_FOCUS, selector):
                break
            is_behind = self.page.evaluate(IS_PAST, selector)
            self.page.keyboard.press("Shift+Tab" if is_behind else "Tab")
        else:
            raise AssertionError(f"Tab never reaches {selector}")
        for key in keys:
            self.page.keyboard.press(key)

    def type(self, selector, text, *keys):
        self.press(selector, "ControlOrMeta+a")
        self.page.keyboard.insert_text(text)
        self.press(selector, *keys)

    def pick(self, group, at):
        """Choose among radio buttons, of which Tab reaches only one."""
        boxes = self.page.locator(f"{group} input")
        checked = self.page.locator(f"{group} input:checked").count()
        self.press(f"{group} input" + (":checked" if checked else ""), "Space")
        while not boxes.nth(at).is_checked():
            self.page.keyboard.press("ArrowDown")

    def violations(self):
        if not self.page.evaluate("'axe' in window"):
            self.page.evaluate(AXE_SCRIPT)
        found = self.page.evaluate(RUN_AXE, WCAG)
        return [(each["id"], each["nodes"][0]["html"][:200]) for each in found]

    def hand_in(self, name, path):
        self.type("#name", name)
        with self.page.expect_download() as download:
            self.page.keyboard.press("Enter")
        download.value.save_as(path)

    def open(self, path):
        with self.page.expect_file_chooser() as chooser:
            self.press("#open", "Enter")
        chooser.value.set_files(path)
        self.page.wait_for_selector("#work .message:not([hidden])")

    def sees(self, text):
        return text in self.page.inner_text("main")


def planned_tries(step, number):
    """Every other question gets a wrong try first."""
    if not step.options:
        right = step.answers[0] if step.answers else "a guess"
        return ["-12345", right] if number % 2 and step.answers else [right]
    right = [at for at, each in enumerate(step.options) if each.right] or [0]
    wrong = [[at] for at, each in enumerate(step.options) if not each.right]
    first = wrong[:1] if number % 2 and step.kind is StepKind.QUESTION else []
    return [*first, right if step.wants_all else right[:1]]


def answer(student, session, here, given):
    """Give one answer on the page, and the same in the app."""
    step = session.step
    if isinstance(given, str):
        student.type(f"{here} .typed", given, "Enter")
        session.answer(given)
        return
    if step.wants_all:
        for at, box in enumerate(student.page.locator(f"{here} .option input").all()):
            if box.is_checked() != (at in given):
                student.press(f"{here} .option:nth-of-type({at + 1}) input", "Space")
    else:
        student.pick(f"{here} .option", given[0])
    student.press(f"{here} form button", "Enter")
    session.answer(" ¦ ".join(step.choices[at] for at in given))


def play(student, here, step):
    page = student.page
    if page.locator(f"{here} .dials").count():
        wanted = step.activity.solved(step.solution).dials.weights if step.goal else (0.5, 0.5)
        for at, weight in enumerate(wanted, start=1):
            slider = f"{here} .slider:nth-of-type({at}) input"
            student.press(slider, "Home", *["ArrowUp"] * round((weight + 3) * 4))
        return
    offers = page.locator(f"{here} .offers input").count()
    for at in range(offers or 1):
        if offers:
            student.pick(f"{here} .offers", at)
        student.press(f"{here} .try:not([hidden]) .play", "Enter")


def work_through(student, lesson, progress):
    # axe is slow to start, so it sees every step at once: untouched now, and answered at the end.
    student.page.evaluate("document.querySelectorAll('.step').forEach(s => s.hidden = false)")
    assert student.violations() == []
    student.page.reload()
    session = LessonSession(lesson, progress, index=0)
    for number, step in enumerate(lesson.steps, start=1):
        here = f"#step-{number}"
        session.go_to(number - 1)
        assert not student.page.locator(f"{here} .result").is_visible()
        if step.hints:
            student.press(f"{here} .ask-hint", "Enter")
        for given in planned_tries(step, number) if step.kind.takes_answer else ():
            answer(student, session, here, given)
        if step.kind is StepKind.EXPLAIN:
            student.type(f"{here} textarea", "Because <b>.")
            session.explain("Because <b>.")
        if step.activity:
            play(student, here, step)
            session.progress.update(lesson, step, lambda record: setattr(record, "done", True))
        if step.result and not step.exercise:
            assert student.page.locator(f"{here} .result").is_visible(), step.title
        student.press(f"{here} .next", "Enter")
    for scheme in ("dark", "light"):
        student.page.emulate_media(color_scheme=scheme)
        assert student.violations() == []
    assert student.faults == []


def points(folder, lesson):
    (work,), _ = collect(Path(folder))
    scored = Scorer([work], Marks()).lesson(work, lesson)
    return [(each.step.key, each.points, each.record.tries) for each in scored]


def check_against_the_app(browser, lesson, path):
    student, name = Student(browser, path), path.stem
    progress = Progress(name)
    work_through(student, lesson, progress)
    student.hand_in("Sam Lee", f"page-{name}/sam.json")
    Path(f"app-{name}").mkdir()
    Path(f"app-{name}/sam.json").write_bytes(hand_in_file(progress, "Sam Lee"))
    assert points(f"page-{name}", lesson) == points(f"app-{name}", lesson)
    assert any(earned for _, earned, _ in points(f"page-{name}", lesson))
    return student


@pytest.fixture(scope="module")
def ours(tmp_path_factory):
    """The lesson, its page, and its page without answers."""
    folder = tmp_path_factory.mktemp("site")
    (folder / "ours.md").write_text(LESSON, "utf-8")
    lesson = Library([folder / "ours.md"], with_shipped=False).find("ours")
    recordings = record_lessons([lesson], lambda done, total: None)[lesson.id]
    for name, answers in (("with", True), ("without", False)):
        page = pages.lesson_page(lesson, recordings, read_words(), answers)
        (folder / f"{name}.html").write_text(page, "ascii")
    return lesson, folder / "with.html", folder / "without.html"


def test_a_page_earns_the_apps_marks_and_its_work_is_kept_moved_and_cleared(chromium, ours):  # noqa: F811
    lesson, path, _ = ours
    student = check_against_the_app(chromium, lesson, path)
    assert student.page.locator("main b, main i, main img").count() == 0
    assert student.page.evaluate("document.dir + document.documentElement.lang") == "rtlar"
    student.page.reload()
    assert student.page.input_value("textarea") == "Because <b>."

    other = Student(chromium, path)
    other.type("#step-1 .typed", "a later guess", "Enter")
    other.open("page-with/sam.json")
    assert other.page.input_value("#step-1 .typed") == "a guess"
    other.hand_in("Sam Lee", "again/sam.json")
    assert points("again", lesson) == points("page-with", lesson)

    with student.page.expect_navigation():
        student.press("#clear", "Enter")
    assert (student.page.input_value("#name"), student.sees("Turn it")) == ("", False)


def test_a_prediction_comes_first_and_a_shown_solution_earns_nothing(chromium, ours):  # noqa: F811
    lesson, path, _ = ours
    student = Student(chromium, path)
    student.press("#step-1 .next", "Enter")
    assert (student.sees("prediction first"), student.sees("Turn it")) == (True, False)
    student.type("#step-1 .typed", "5", "Enter")
    for number in (1, 2):
        student.press(f"#step-{number} .next", "Enter")
    # A browser that translates the page replaces every piece of its text.
    student.page.evaluate("document.querySelectorAll('span').forEach(s => s.textContent = '?')")
    student.press("#step-3 .reveal", "Enter")
    student.pick("#step-3 .option", 1)
    student.press("#step-3 form button", "Enter")
    student.hand_in("Sam", "work/sam.json")
    assert points("work", lesson)[1][1:] == (0, ["Right"])


def test_a_page_without_answers_has_none_and_its_work_is_still_marked(chromium, ours):  # noqa: F811
    lesson, with_answers, path = ours
    assert "Says because" not in with_answers.read_text()
    text = path.read_text()
    assert not re.search(r"Says because|Not so|secret is out|The moral|8\.125|w1=1", text)
    data = json.loads(re.search('id="data">(.*?)</script>', text)[1])
    assert not any(
        each.get("right") or each.get("typed", {}).get("right") for each in data["steps"]
    )
    student = Student(chromium, path)
    student.type("#step-1 .typed", "5", "Enter")
    for number in range(1, 5):
        student.press(f"#step-{number} .next", "Enter")
    student.type("#step-5 .typed", "8.125 kg", "Enter")
    student.type("#step-5 .typed", "8.125", "Enter")
    assert not student.sees("Right.")
    student.hand_in("Sam", "work/sam.json")
    assert points("work", lesson)[3][1:] == (1, ["8.125"])
    assert not collect(Path("work"))[0][0].record(lesson, lesson.steps[4]).done  # it is not known
    student.page.goto(with_answers.as_uri())
    assert student.page.input_value("#step-1 .typed") == ""


def page_of(text):
    Path("small.md").write_text(text, "utf-8")
    lesson = Library([Path("small.md")], with_shipped=False).find("small")
    Path("small.html").write_text(pages.lesson_page(lesson, {}, read_words(), True))
    return lesson


SMALL = "# Small\n## Question: Sum\n{}What is 2 + 2{}\n\nAnswer: 4\n## Explain: Why\nSay why.\n"


def test_a_first_try_outlasts_a_rewording_a_new_id_and_an_earlier_hand_in(chromium):  # noqa: F811
    page_of(SMALL.format("", "?"))
    student = Student(chromium, "small.html")
    for typed in ("5", "5"):
        student.type(".typed", typed, "Enter")
        student.hand_in("Sam", "early.json")
    for more in (("", " in all?"), ("Id: sum\n\n", "?")):
        lesson = page_of(SMALL.format(*more))
        student.page.reload()
        assert student.page.input_value(".typed") == "5"
    other = Student(chromium, "small.html")
    other.type(".typed", "4", "Enter")
    other.open("early.json")
    other.type(".typed", "4", "Enter")
    other.hand_in("Sam", "work/sam.json")
    assert points("work", lesson)[0][1:] == (0, ["5", "5", "4"])


def test_a_shared_computer_asks_before_work_changes_hands_and_back_brings_none(chromium):  # noqa: F811
    page_of(SMALL.format("", "?"))
    bea = Student(chromium, "small.html")
    bea.press("#step-1 .next", "Enter")
    bea.type("textarea", "Bea's words")
    bea.hand_in("Bea", "bea.json")
    ann = Student(chromium, "small.html")
    ann.press("#step-1 .next", "Enter")
    ann.type("textarea", " ")
    ann.type("#step-1 .typed", "4", "Enter")
    ann.open("bea.json")
    assert ann.page.input_value("textarea") == "Bea's words"
    ann.hand_in("Ann", "ann.json")
    assert ["no name" in ann.asked[0], ann.asked[1].endswith("Bea")] == [True, True]

    Path("other.html").write_text(Path("small.html").read_text())
    ann.page.goto(Path("other.html").absolute().as_uri())
    with ann.page.expect_navigation():
        ann.press("#clear", "Enter")
    ann.page.go_back()
    expect(ann.page.locator("#name")).to_have_value("")
    assert ann.page.input_value("textarea") == ann.page.input_value(".typed") == ""


def test_a_page_says_when_nothing_can_be_kept_and_refuses_another_file(chromium, ours):  # noqa: F811
    student = Student(chromium, ours[1], "Storage.prototype.setItem = () => { throw Error() }")
    assert student.sees("will not keep your work")
    student.type("#step-1 .typed", "5", "Enter")
    Path("other.json").write_text(
        '{"format": "arithnet-hand-in", "format_version": 1, "lessons": 3}'
    )
    student.open("other.json")
    assert student.sees("not a hand-in")
    student.hand_in("Sam", "work/sam.json")
    assert collect(Path("work"))[0][0].first_tries(ours[0]) == {"5"}


ANSWERS = [
    "0.5",
    "50%",
    "1500",
    "-3e8 m/s",
    "g = 9.8 ± 0.1 m/s²",
    "1/3",
    "0",
    "Fizz Buzz",
    "$5",
    "1,000,000",
    "η = 5",
    "1000.5",
    "1000",
    "9.1e-31",
]
TYPED = [
    *("0.5", "0,5", ".5", "1/2", "50", "50 %", "0.51", "1500", "1 500", "1,500", "1.500", "1500."),
    *("1.5e3", "−3 × 10⁸", "-3x10^8 m/s", "-3e8 km", "9.9", "g=9.7 m/s^2", "a = 9.8", "9.91"),
    *(
        "0.3333333333",
        "0.333",
        "0",
        "-0",
        "1e-31",
        "9.1E-31",
        "fizz  buzz.",
        "$5",
        "1,000,000",
        "η = 5",
        "10^3",
        "1,000.5",
        "٥",
        "५",
        "5*",
        "5^",
        "Fizz",
        "two",
        "５０%",
    ),
]


def test_a_page_compares_typed_answers_as_python_does(chromium):  # noqa: F811
    page = chromium.new_page()
    page.add_script_tag(content=script_of("compare.js"))
    for written in ANSWERS:
        step = Step(StepKind.QUESTION, "", "", 1, answers=(written,))
        expected = {}
        for typed in TYPED:
            try:
                step.check_readable(typed)
                expected[typed] = "right" if step.is_right(typed) else "wrong"
            except ArithnetError:
                expected[typed] = "not_a_number"
        code = "([all, data]) => Object.fromEntries(all.map(t => [t, compareTyped(t, data)]))"
        assert page.evaluate(code, [TYPED, pages.typed_data(step)]) == expected, written


def test_the_command_takes_a_teachers_words_and_keeps_other_files(cli):
    Path("ours.md").write_text("# Ours\n## Read: One\nLanguage: Python is one.\n", "utf-8")
    words = "lessons", "site", "--out=site", "--lessons=ours.md", "--lesson=ours", "--words=fr.toml"
    assert "Translate them" in cli(*words).err
    Path("fr.toml").write_text('language = "fr"\nnext = "Suite <b>"', "utf-8")
    assert [cli(*words).code for _ in range(2)] == [0, 0]
    page = Path("site/ours.html").read_text()
    assert '<span lang="fr" dir="ltr">Suite &lt;b&gt;</span>' in page
    assert "Language: Python is one." in page
    Path("site/index.html").write_text("mine")
    assert "exists, and is kept" in cli(*words).err
    Path("fr.toml").write_text('nxet = "Suite"', "utf-8")
    assert "Did you mean 'next'" in cli(*words).err


@pytest.mark.usefixtures("thread_worker")
@pytest.mark.parametrize("name", Library().lessons)
def test_every_shipped_lesson_can_be_finished_for_the_apps_marks(chromium, cli, name):  # noqa: F811
    assert cli("lessons", "site", "--out=site", f"--lesson={name}").code == 0
    (path,) = set(Path("site").iterdir()) - {Path("site/index.html")}
    assert path.stat().st_size < 2_000_000
    check_against_the_app(chromium, Library().find(name), path).context.close()
    index = Student(chromium, "site/index.html")
    assert index.violations() == []
    index.context.close()

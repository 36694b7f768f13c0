"""Real Chromium, which knows the server by a name that it is not bound to."""

import json
import os
import re
import shutil
import time
from pathlib import Path
from urllib.parse import parse_qs, urlsplit

import pytest
from playwright.sync_api import sync_playwright

from arithnet.runs import checkpoint
from tests.course.classwork import OURS, our_library
from tests.helpers import eventually
from tests.serve.tabs import CODE, Screen, Terminal, served

NAMES = ("chromium", "chromium-browser", "google-chrome")
CHROMIUM = os.environ.get("CHROMIUM") or next(filter(None, map(shutil.which, NAMES)), None)
FLAGS = [
    "--host-resolver-rules=MAP classroom.test 127.0.0.1, MAP * ~NOTFOUND",
    "--no-proxy-server",
    "--disable-gpu",
    "--disable-quic",
]
# A full braille cell's width over a letter's, and the share of a line's height that it covers.
MEASURE_DOTS = """() => {
  const pen = document.createElement("canvas").getContext("2d");
  pen.font = "100px 'Roboto Mono'";
  const dots = pen.measureText("⣿"), letter = pen.measureText("a");
  const line = letter.fontBoundingBoxAscent + letter.fontBoundingBoxDescent;
  const tall = dots.actualBoundingBoxAscent + dots.actualBoundingBoxDescent;
  return [dots.width / letter.width, tall / line];
}"""

pytestmark = pytest.mark.skipif(not CHROMIUM, reason="needs Chromium on PATH, or in CHROMIUM")


class Browser:
    """The terminal is a canvas, so its text is read from what the page was sent."""

    def __init__(self, page):
        self.page, self.screen, self.hosts, self.errors = page, Screen((80, 24)), set(), []
        self.sockets = 0
        page.on("websocket", self._watch)
        page.on("request", lambda request: self.hosts.add(urlsplit(request.url).hostname))
        page.on("pageerror", self.errors.append)

    def _watch(self, socket):
        address = urlsplit(socket.url)
        self.hosts.add(address.hostname)
        self.screen = screen = Screen([int(n) for (n,) in parse_qs(address.query).values()])
        socket.on("framereceived", lambda data: isinstance(data, bytes) and screen.feed(data))
        socket.on("framesent", self._sent)
        self.sockets += 1

    def _sent(self, data):
        if (message := json.loads(data))[0] == "resize":
            self.screen.resize(message[1]["width"], message[1]["height"])

    def join(self, url, name):
        self.page.goto(url.replace("127.0.0.1", "classroom.test"))
        self.page.fill("[name=name]", name)
        self.page.fill("[name=code]", CODE)
        self.page.keyboard.press("Enter")

    def click(self, text, times=1):
        self.sees(text)
        lines, area = self.screen.lines, self.page.locator(".xterm-screen").bounding_box()
        y, line = next((y, line) for y, line in enumerate(lines) if text in line)
        across, down = (line.index(text) + 1.5) / len(line), (y + 0.5) / len(lines)
        self.page.mouse.click(across * area["width"], down * area["height"], click_count=times)

    def sees(self, text):
        deadline = time.monotonic() + 120  # the trainer gives way to every other test
        while text not in self.screen.words:
            assert time.monotonic() < deadline, f"{text!r} never came: {self.screen.words}"
            self.page.wait_for_timeout(100)

    def press(self, key, then):
        self.page.keyboard.press(key)
        self.sees(then)

    def reload(self):
        with self.page.expect_websocket():  # until then, `screen` is the old one
            self.page.reload()

    def close_dialog(self):
        self.sees("(Esc)")
        self.page.keyboard.press("Escape")
        eventually(lambda: self.page.wait_for_timeout(50) or "(Esc)" not in self.screen.words)

    def answer(self, text):
        self.sees("Type your answer")
        self.page.keyboard.type(text)
        self.press("Enter", then="Enter: next step")

    def download(self, key):
        with self.page.expect_download() as download:
            self.page.keyboard.press(key)
        return Path(download.value.path())


@pytest.fixture(scope="module")
def chromium():
    with sync_playwright() as playwright:
        yield (launched := playwright.chromium.launch(executable_path=CHROMIUM, args=FLAGS))
        launched.close()


@pytest.fixture
def browser(chromium):
    page = chromium.new_page(viewport={"width": 900, "height": 500})
    page.set_default_timeout(120_000)
    yield Browser(page)
    for context in chromium.contexts:
        context.close()


def test_a_student_joins_trains_answers_reloads_and_outlasts_a_restart(browser):
    page = browser.page
    with served("--trainers", "1", "--device", "cpu") as server:
        page.goto(server.url.replace("127.0.0.1", "classroom.test"))
        page.fill("[name=name]", "<b>Zoë</b>")
        page.fill("[name=code]", CODE.upper())
        page.keyboard.press("Enter")
        browser.sees("Enter: start lesson 1")
        assert (page.title(), page.locator("b").count()) == ("<b>Zoë</b> · arithnet", 0)

        browser.press("Enter", then="Read: A machine with two dials")
        browser.press("Enter", then="Question: Be the machine")
        browser.answer("8")
        browser.press("Enter", then="Read: Nudging")
        browser.press("Enter", then="Predict: Where")
        browser.answer("1")
        browser.press("Enter", then="Run: Train it")
        browser.press("Space", then="Both dials stop at 1.00")

        browser.press("1", then="Answer against truth")
        assert len(browser.screen.dots) > 20
        width, height = page.evaluate(MEASURE_DOTS)
        assert width == pytest.approx(1, abs=0.01)
        assert height > 0.85
        assert checkpoint.load(browser.download("Control+s")).steps == 400
        browser.press("y", then="To repeat this run")

        browser.reload()
        browser.sees("To repeat this run")
        browser.close_dialog()
        browser.press("7", then="step 5 of 11")
        browser.sees("Both dials stop at 1.00")
        assert page.locator("#notice").is_hidden()

    page.get_by_text("The connection is lost").wait_for()
    browser.screen = Screen((80, 24))
    with served("--trainers", "1", "--port", server.url.split(":")[-1]):
        browser.sees("Both dials stop at 1.00")
        hand_in = json.loads(browser.download("x").read_bytes())
    tries = [record["tries"] for record in hand_in["lessons"]["two-weights"].values()]
    assert (hand_in["name"], tries) == ("<b>Zoë</b>", [[], ["8"], [], ["1"], []])
    assert (browser.hosts, browser.errors) == ({"classroom.test"}, [])


def test_a_tab_pastes_reloads_mid_run_and_notices_silence(browser):
    page = browser.page
    Path("mine.md").write_text("# Mine\n## Explain: E\nWhy?", "utf-8")
    with served(
        "--trainers", "1", "--device", "cpu", "--lessons", "mine.md", "--lesson", "mine"
    ) as server:
        browser.join(server.url, "Sam")
        browser.sees("it saves itself")
        assert not page.evaluate("isSecureContext")

        for text, shown, is_refused in [
            ("From elsewhere", "From elsewhere", False),
            ("long " * 4001, "From elsewhere", True),
            ("wide " * 4000, "Only the first", False),
        ]:
            page.evaluate("text => navigator.clipboard.writeText(text)", text)
            browser.press("Control+v", then=shown)
            assert page.get_by_text("Nothing was pasted").is_visible() == is_refused
        assert "long" not in next(Path().rglob("progress.json")).read_text("utf-8")

        browser.press("Escape", then="Space edits")
        browser.press("1", then="Ready")
        browser.press("Space", then="left")
        browser.reload()
        browser.sees("Finished")

        server.process.suspend()
        try:
            page.get_by_text("may not have arrived").wait_for()
        finally:
            server.process.resume()
        page.locator("#notice").wait_for(state="hidden")
    assert not browser.errors


def test_keys_reach_the_box_after_a_click_through_a_zoom_and_over_a_restart(browser):
    page, keyboard = browser.page, browser.page.keyboard
    steps = "## Read: One\nSo.\n## Explain: Two\nWhy is it so?\n## Predict: Three\nHow many?"
    Path("mine.md").write_text(f"# Mine\n{steps}", "utf-8")
    options = "--trainers=1", "--device=cpu", "--lessons=mine.md", "--lesson=mine", "--class=class"
    page.set_viewport_size({"width": 1366, "height": 768})
    with served(*options) as server:
        browser.join(server.url, "Sam")
        browser.click("Next", times=2)
        browser.click("Why is it so?")
        keyboard.type("75 quite wrong")
        keyboard.press("Control+Backspace")
        keyboard.press("Shift+Enter")
        page.mouse.click(1365, 400)  # beside the terminal
        keyboard.type("then ")

        for width, height in ((911, 512), (683, 384), (1821, 1024)):  # zooms to 150, 200 and 75%
            page.set_viewport_size({"width": width, "height": height})
            keyboard.type(f"at {width} wide ", delay=60)
            browser.sees(f"at {width} wide")
        browser.sees("Explain: Two")

        assert not page.evaluate("isSecureContext")
        for modifier, shown in (("Control", "one"), ("Meta", "two")):  # Meta is a Mac's Cmd
            keyboard.press(f"{modifier}+a")
            keyboard.press(f"{modifier}+c")
            keyboard.press("ArrowRight")
            keyboard.type(f"({shown})")
            browser.sees(f"({shown})")
            page.wait_for_timeout(200)  # for the terminal to read the request to copy
            keyboard.press("Control+v")
        browser.press("Enter", then="How many?")
        browser.click("How many?")
        keyboard.type("25")
        browser.sees("How many? 25")
        assert browser.sockets == 1

    text = "75 quite \nthen at 911 wide at 683 wide at 1821 wide "
    text = f"{text}(one){text}"
    (progress,) = Path("class").rglob("progress.json")
    tries = [
        each["tries"] for each in json.loads(progress.read_bytes())["lessons"]["mine"].values()
    ]
    assert tries == [[], [f"{text}(two){text}"], []]

    browser.screen = Screen((80, 24))
    with served(*options, "--port", server.url.split(":")[-1]):
        browser.sees("How many? 25")
    assert not browser.errors


@pytest.mark.skipif(os.name == "nt", reason="needs a pseudo-terminal")
def test_three_students_go_from_a_held_prediction_to_their_own_feedback(browser, chromium):
    our_library()
    others = [Browser(chromium.new_page(viewport={"width": 900, "height": 500})) for _ in "ab"]
    students = dict(zip(("Al", "Bo", "Cy"), (browser, *others), strict=True))
    options = ["--port=0", f"--code={CODE}", "--trainers=1", "--class=class", "--lesson=ours", OURS]
    with Terminal("serve", *options) as board:
        board.sees("Show a step")
        url = re.search(r"http://\S+", board.screen.words)[0]
        for name, each in students.items():
            each.join(url, name)
        for each in students.values():
            each.sees("Type your answer")
        board.press("s", then="0 of 3 have answered")
        board.press("h", then="Held at step 1")

        for guess, each in zip(("11", "13", "19"), students.values(), strict=True):
            each.page.keyboard.type(guess + "\n")
            each.sees("Please wait")
        browser.reload()
        browser.sees("Please wait")
        browser.press("ArrowRight", then="holding the class at step 1")
        board.sees("3 of 3 have answered")
        assert "19" not in board.screen.words
        board.press("r", then="The middle one is 13. They go from 11 to 19.")

        board.press("h" + "\x1b[C" * 4, then="Explain: Write")
        board.press("b", then="Everyone is brought")
        for name, each in students.items():
            each.sees("it saves itself")
            each.page.keyboard.type(f"Because, says {name}")
        board.press("r", then="says Al • Because, says Bo • Because, says Cy")

        with Terminal("lessons", "mark", "class", OURS) as marking:
            for points, name in enumerate(students, start=1):
                marking.sees(f"says {name}")
                marking.press("c", then="For the student")
                marking.press(f"Just for {name}\r", then=f"Comment: Just for {name}")
                marking.press(str(points), then="all marked" if name == "Cy" else "Press 0 to 3")
        assert "Just for" not in browser.screen.words
        board.press("f", then="released")
        for points, (name, each) in enumerate(students.items(), start=1):
            each.sees(f"Your teacher: {points} out of 3. Just for {name}")
            assert each.screen.words.count("Just for") == 1

"""A student gives the writer a list, trains it, and asks it to go on from a beginning."""

import pytest

from tests.helpers import small_recipe
from tests.tui.driving import at_the_app, ctrl, pasted

pytestmark = pytest.mark.usefixtures("thread_worker")

LINES = [f"[b]{first}{second}" for first in "αβγδε" for second in "αβγδε"]


async def test_a_pasted_list_is_trained_on_and_asked_about(monkeypatch):
    async with at_the_app(small_recipe("writer")) as student:
        monkeypatch.setattr(student.app.host, "allows_paths", False)
        await student.send("d")
        assert ("paste a list" in student.words, "a file" in student.words) == (True, False)
        await student.send(pasted("one\ntwo") + ctrl("s"))
        await student.sees("too short")
        await student.send(pasted("\n".join(LINES)) + ctrl("s"))
        await student.train()
        await student.send(f"c{ctrl('s')}")  # the form keeps the list
        assert student.session.recipe.settings["text"].lines == LINES
        await student.send("5[b]α")
        await student.sees("after '[b]α'")
        assert "100%" not in student.words
        assert "↑ Hotter" in student.words
        await student.send("\x1b[B" * 11)
        await student.sees("Temperature 0 ")
        await student.sees("100%")
        await student.send("z\r")
        await student.sees("has 'z'")
        await student.send("15\r")
        await student.sees("FizzBuzz")

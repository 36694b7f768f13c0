"""Thirty students answer, one by one and then all at once. How soon does the board show it?"""

import asyncio
import re
import tempfile
import time
from contextlib import AsyncExitStack
from pathlib import Path

from benchmarks.measuring import prepare, report
from tests.serve.tabs import CODE, Tab, Terminal

STUDENTS = 30
LESSON = "# Two guesses\n## Predict: One\n- Yes\n- No\n## Predict: Two\n- Yes\n- No\n"


async def until_shown(board: Terminal, tabs: list[Tab], count: int) -> float:
    began = time.perf_counter()
    await asyncio.gather(*(tab.press("a") for tab in tabs))
    await asyncio.to_thread(board.sees, f" {count} of {STUDENTS} have answered")
    return time.perf_counter() - began


async def hold_class(board: Terminal, url: str) -> None:
    async with AsyncExitStack() as stack:
        tabs = [await stack.enter_async_context(Tab(url)) for _ in range(STUDENTS)]
        for number, tab in enumerate(tabs):
            await tab.join(f"Student {number}")
            await tab.open()
        await asyncio.gather(*(tab.sees("Press a letter", 300) for tab in tabs))
        await asyncio.to_thread(board.press, "sr", f"0 of {STUDENTS} have answered")
        waits = [await until_shown(board, [tab], n) for n, tab in enumerate(tabs, start=1)]
        report("One answer reaches the board after", waits, " s")

        await asyncio.to_thread(board.press, "\x1b[Cbr", "Predict: Two")
        await asyncio.gather(*(tab.sees("Predict: Two") for tab in tabs))
        report(
            "The last of thirty at once, after", [await until_shown(board, tabs, STUDENTS)], " s"
        )


def main() -> None:
    prepare()
    with tempfile.TemporaryDirectory() as home:
        lesson = Path(home, "guesses.md")
        lesson.write_text(LESSON, "utf-8")
        options = ["--port=0", f"--code={CODE}", f"--class={home}/class", f"--lessons={lesson}"]
        with Terminal("serve", *options, "--lesson=guesses") as board:
            board.sees("Show a step")
            (url,) = re.findall(r"http://\S+", board.screen.words)
            asyncio.run(hold_class(board, url))


if __name__ == "__main__":
    main()

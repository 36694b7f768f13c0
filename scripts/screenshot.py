"""Remake the picture in docs/inside.md from a real run of the app: python scripts/screenshot.py"""

import asyncio
import os
import tempfile
from pathlib import Path

from arithnet.experiments.catalogue import plan
from arithnet.tui.app import ArithnetApp

PICTURE = Path(__file__).resolve().parent.parent / "docs" / "screenshot.svg"


async def main() -> None:
    app = ArithnetApp(plan("identity", preset="first"))
    async with app.run_test(size=(110, 30)) as pilot:
        await pilot.press("space")
        while not app.session.over:
            await pilot.pause(0.2)
        await pilot.press("2", "right", "down", "w")
        await pilot.pause(1)
        PICTURE.write_text(app.export_screenshot(simplify=True), encoding="utf-8")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as home:
        os.environ["ARITHNET_HOME"] = home  # the usual theme, whatever the user's is
        asyncio.run(main())

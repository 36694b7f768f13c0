from __future__ import annotations

import asyncio
import importlib.util
import sys
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from arithnet.cli.course_options import class_option, lessons_option, route_option
from arithnet.cli.options import choice_option, command, int_option
from arithnet.cli.output import has_terminal, note
from arithnet.course.lessons.library import Library
from arithnet.errors import ArithnetError
from arithnet.training.device import DEVICES

if TYPE_CHECKING:
    from arithnet.serve.server import RunningServer, ServerConfig


@command("serve --host 0.0.0.0", "serve --host 0.0.0.0 --class year-12 --lesson 3 --code maple")
@click.option(
    "--host",
    default="127.0.0.1",
    show_default=True,
    help="Where to listen. 0.0.0.0 lets other computers in.",
)
@int_option("--port", 0, 65_535, "0 takes a free one.", default=8000)
@click.option("--code", help="The class code.  [default: a fresh one]")
@class_option
@int_option("--max-students", 1, 500, "At one time.", default=40)
@int_option("--trainers", 1, 64, "Processes.  [default: one a core, up to 4]")
@click.option("--lesson", default="", metavar="ID", help="Start everyone at this lesson.")
@route_option
@lessons_option
@choice_option("--device", DEVICES, "'auto' takes the CPU, where each trainer has a core.")
def serve(folders: tuple[Path, ...], lesson: str, host: str, **planned: Any) -> None:
    """Give a class the app in their browsers, over plain HTTP on a school network."""
    if not importlib.util.find_spec("textual_serve"):
        raise ArithnetError(
            "Serving needs textual-serve, which comes with the serve extra.\n"
            'Install it with: python -m pip install "arithnet[serve]"'
        )
    if not host.strip():  # which the system would take to mean every network
        raise ArithnetError("--host is empty. Give an address, such as 127.0.0.1 or 0.0.0.0.")
    from arithnet.serve.server import ServerConfig

    library = Library(folders)
    for problem in library.notes:
        note(problem)
    lesson = library.find(lesson).id if lesson else ""
    config = ServerConfig(
        host.strip().strip("[]"), lesson=lesson, lesson_folders=folders, **planned
    )
    asyncio.run(_serve(config, library))
    raise KeyboardInterrupt  # the only way that it ends


async def _serve(config: ServerConfig, library: Library) -> None:
    from arithnet.serve.class_controls import ClassControls
    from arithnet.serve.server import run_server, stop_on_signals

    stop = stop_on_signals()
    async with run_server(config) as running:
        auth, advice = running.auth, _advice(running)
        joining = f"Address:    {running.urls[0]}\nClass code: {auth.code_checker.code}"
        print(joining, flush=True)
        note("\n".join(["", *advice, "Ctrl-C stops the class."]))
        if state := ClassControls(auth.registry, library).state:
            note(f"{state} The board, in a terminal, can change that.")
        if has_terminal():
            from arithnet.serve.board import Board

            board = Board(
                auth.registry,
                library,
                here=auth.sessions.apps,
                is_asked_for=auth.is_asked_for,
                joining=joining,
                advice=advice,
            )
            stopping = asyncio.create_task(stop.wait())
            stopping.add_done_callback(lambda _: board.exit())
            await board.run_async(mouse=False)  # so that the address can be selected
            if board.return_code:  # the class outlives a fault in the board
                await stopping
        else:
            await stop.wait()


def _advice(running: RunningServer) -> list[str]:
    """What to tell the teacher. The first line is also the board's hint."""
    work = f"Work is kept in {running.auth.registry.folder}, which 'arithnet lessons grade' reads."
    if running.is_local_only:
        return ["Only this computer can join. For a class, add --host 0.0.0.0.", work]
    others = [f"Other addresses to try: {'  '.join(running.urls[1:])}"] if running.urls[1:] else []
    return [
        "Students type the whole address, with http:// and not https://.",
        f"If it does not open, let {Path(sys.executable).name} accept connections on TCP port "
        f"{running.port} in this computer's firewall, and turn off any VPN.",
        "Everyone must be on the same network. Guest wifi often keeps devices apart: ask for that "
        "to be lifted, or use a hotspot or a router of your own.",
        *others,
        work,
    ]

"""A student's app process, joined to their browser by textual-serve."""

import asyncio
import sys
from asyncio.subprocess import PIPE, Process
from collections.abc import Awaitable, Callable, Mapping
from contextlib import suppress
from enum import IntEnum
from typing import Any

from aiohttp import WSMsgType, web
from textual_serve.app_service import AppService
from textual_serve.download_manager import DownloadManager

MAX_SCREEN_SIZE = (320, 100)  # drawing takes time in proportion to it
SECONDS_TO_QUIT = 4


class CloseCode(IntEnum):
    """Why a tab's WebSocket was closed. After any other code, the page connects again by itself."""

    QUIT = 4000
    OTHER_TAB = 4001
    FULL = 4002
    FAULT = 4003


def screen_size(asked: Mapping[str, Any]) -> tuple[int, int]:
    try:
        width, height = int(asked["width"]), int(asked["height"])
    except (KeyError, TypeError, ValueError, OverflowError):
        return 80, 24
    return min(max(width, 1), MAX_SCREEN_SIZE[0]), min(max(height, 1), MAX_SCREEN_SIZE[1])


class AppProcess(AppService):
    """Runs one app, and relays between its pipes and a WebSocket."""

    def __init__(self, browser: web.WebSocketResponse, environment: Mapping[str, str]) -> None:
        self.downloads = DownloadManager()  # one each, so a key works only for its owner
        self._browser, self._environment = browser, environment
        self._close_code: int = CloseCode.QUIT
        self._leaving = asyncio.Event()
        super().__init__(
            "",
            write_bytes=_ignoring_disconnects(browser.send_bytes),
            write_str=_ignoring_disconnects(browser.send_str),
            close=self._app_has_quit,
            download_manager=self.downloads,
        )

    def disconnect(self, close_code: int) -> None:
        if not self._leaving.is_set():
            self._close_code = close_code
            self._leaving.set()

    async def serve(self, size: tuple[int, int]) -> None:
        """Run the app until it ends, the tab closes, or it is disconnected."""
        if not self._leaving.is_set():
            await self.start(*size)
            assert self._task
            waits = [asyncio.create_task(each) for each in (self._relay(), self._leaving.wait())]
            try:
                await asyncio.wait([self._task, *waits], return_when=asyncio.FIRST_COMPLETED)
            finally:
                await self._end_process()
                for each in waits:
                    each.cancel()
                await asyncio.wait(waits)
        await self._close_socket()

    async def _open_app_process(self, width: int = 80, height: int = 24) -> Process:
        """Start the process as textual-serve does, but with no shell."""
        environment = self._build_environment(width, height) | dict(self._environment)
        environment.pop("NO_COLOR", None)  # that is about the teacher's terminal
        self._process = await asyncio.create_subprocess_exec(
            *(sys.executable, "-P", "-m", "arithnet.serve.student_app"),
            stdin=PIPE,
            stdout=PIPE,
            stderr=PIPE,
            env=environment,
            start_new_session=True,  # Ctrl-C is for the server to handle
        )
        self._stdin = self._process.stdin
        return self._process

    async def _relay(self) -> None:
        async for message in self._browser:
            if message.type is WSMsgType.TEXT:
                with suppress(ValueError, RecursionError):
                    await self._forward(message.json())

    async def _forward(self, envelope: object) -> None:
        match envelope:
            # An empty packet ends Textual's input thread.
            case ["stdin", str(keys)] if data := keys.encode(errors="ignore"):
                await self.send_bytes(data)
            case ["resize", dict(size)]:
                await self.set_terminal_size(*screen_size(size))

    async def _app_has_quit(self) -> None:
        self.disconnect(CloseCode.QUIT)

    async def _end_process(self) -> None:
        assert self._process
        # A request first, so that it saves what was being typed. There is no use in cancelling
        # that when time is up, as textual-serve swallows the cancellation.
        asking = asyncio.create_task(self.stop())
        await asyncio.wait([asyncio.create_task(self._process.wait())], timeout=SECONDS_TO_QUIT)
        with suppress(ProcessLookupError):
            self._process.kill()
        await asyncio.wait([asking], timeout=1)
        asking.cancel()  # it is still sending to a browser that has stopped reading
        await asyncio.wait([asking])
        await self._process.communicate()
        if self._process.returncode and self._close_code == CloseCode.QUIT:
            self._close_code = CloseCode.FAULT

    async def _close_socket(self) -> None:
        with suppress(TimeoutError):
            await asyncio.wait_for(self._browser.close(code=self._close_code), 1)


def _ignoring_disconnects(
    send: Callable[[Any], Awaitable[None]],
) -> Callable[[Any], Awaitable[None]]:
    """Wrap a send so that it cannot fail. A failure would block the app before it had saved."""

    async def try_to_send(data: Any) -> None:
        with suppress(ConnectionError):
            await send(data)

    return try_to_send

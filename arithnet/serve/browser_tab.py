"""One browser tab's WebSocket."""

import asyncio
from collections.abc import Awaitable, Callable
from contextlib import suppress
from enum import IntEnum
from typing import Any

from aiohttp import WSCloseCode, WSMsgType, web

SECONDS_BETWEEN_SIGNS = 1  # of life, by which the page notices a silent network


class CloseCode(IntEnum):
    """Why a tab's WebSocket was closed. After any other code, the page connects again by itself."""

    QUIT = 4000
    OTHER_TAB = 4001
    FULL = 4002
    FAULT = 4003


class BrowserTab:
    """A connection to a tab. Sending to it neither fails nor outlasts it."""

    def __init__(self, socket: web.WebSocketResponse) -> None:
        self._socket = socket
        self._close_code: asyncio.Future[int] = asyncio.get_running_loop().create_future()

    def disconnect(self, close_code: int) -> None:
        if not self._close_code.done():
            self._close_code.set_result(close_code)

    async def send(self, data: str | bytes) -> None:
        if not self._close_code.done():
            sending = asyncio.create_task(self._send(data))
            await self._until_disconnected(sending)

    async def listen(self, on_message: Callable[[object], Awaitable[None]]) -> None:
        """Pass on what the tab sends, until it goes or is disconnected."""
        tasks = [asyncio.create_task(each) for each in (self._relay(on_message), self._show_life())]
        try:
            await self._until_disconnected(*tasks)
        finally:
            self.disconnect(WSCloseCode.GOING_AWAY)
            for each in tasks:
                each.cancel()
            await asyncio.wait(tasks)
        with suppress(TimeoutError):
            await asyncio.wait_for(self._socket.close(code=self._close_code.result()), 1)

    async def _until_disconnected(self, *tasks: asyncio.Future[Any]) -> None:
        """Wait for one of the tasks, but no longer than the connection lasts."""
        await asyncio.wait([*tasks, self._close_code], return_when=asyncio.FIRST_COMPLETED)

    async def _send(self, data: str | bytes) -> None:
        with suppress(ConnectionError):
            await (
                self._socket.send_str(data)
                if isinstance(data, str)
                else self._socket.send_bytes(data)
            )

    async def _relay(self, on_message: Callable[[object], Awaitable[None]]) -> None:
        async for message in self._socket:
            if message.type is WSMsgType.TEXT:
                with suppress(ValueError, RecursionError):
                    await on_message(message.json())

    async def _show_life(self) -> None:
        while True:
            await asyncio.sleep(SECONDS_BETWEEN_SIGNS)
            await self.send('["alive"]')

"""The students who are connected."""

import asyncio
import time
from collections import defaultdict

from aiohttp import WSCloseCode, web

from arithnet.course.students.registry import Student
from arithnet.errors import ArithnetError
from arithnet.serve.app_config import AppConfig
from arithnet.serve.app_process import AppProcess, CloseCode

SECONDS_RESERVED = 30  # between joining and the page's connecting


class ClassFullError(ArithnetError):
    """The limit of students at one time is reached."""

    def __init__(self) -> None:
        super().__init__("Sorry, the class is full. Try again when someone has left.")


class Sessions:
    """One running app for each student, by their key, up to a limit."""

    def __init__(self, limit: int, config: AppConfig) -> None:
        self.limit, self._config = limit, config
        self.apps: dict[str, AppProcess] = {}
        self._reserved_until: dict[str, float] = {}
        self._in_use: defaultdict[str, asyncio.Lock] = defaultdict(asyncio.Lock)
        self._seen_before: set[str] = set()
        self._closed = False

    def check_room_for(self, key: str, instead_of: str = "") -> None:
        held = {each for each, until in self._reserved_until.items() if until > time.monotonic()}
        if len({*held, *self.apps} - {instead_of} | {key}) > self.limit:
            raise ClassFullError

    def reserve(self, key: str) -> None:
        self._reserved_until[key] = time.monotonic() + SECONDS_RESERVED

    def release(self, key: str) -> None:
        self._reserved_until.pop(key, None)
        if key in self.apps:
            self.apps[key].disconnect(CloseCode.OTHER_TAB)

    async def run_app(
        self, student: Student, browser: web.WebSocketResponse, size: tuple[int, int]
    ) -> None:
        """Run the student's app for as long as this tab has it. A newer tab takes over."""
        key = student.key
        self.check_room_for(key)
        self.release(key)
        app = self.apps[key] = AppProcess(browser, self._environment(student))
        self._seen_before.add(key)
        if self._closed:
            app.disconnect(WSCloseCode.GOING_AWAY)
        try:
            async with self._in_use[key]:  # the last one saves before this one reads
                await app.serve(size)
        finally:
            if self.apps.get(key) is app:
                del self.apps[key]

    async def close(self) -> None:
        self._closed = True
        for app in self.apps.values():
            app.disconnect(WSCloseCode.GOING_AWAY)
        for in_use in list(self._in_use.values()):
            async with in_use:
                pass

    def _environment(self, student: Student) -> dict[str, str]:
        config = self._config._replace(name=student.name)
        if student.key in self._seen_before:  # they may have moved on since
            config = config._replace(lesson="")
        return config.as_environment() | {
            "ARITHNET_HOME": str(student.folder),
            "OPENBLAS_NUM_THREADS": "1",
        }

"""Who a browser is, and whether it may join."""

import math
import re
import secrets
import time
from collections.abc import Callable
from typing import NamedTuple, Self

from arithnet.course.students.names import clean_name
from arithnet.course.students.registry import NameTakenError, Student, StudentRegistry
from arithnet.errors import ArithnetError
from arithnet.serve.class_code import CodeChecker
from arithnet.serve.sessions import Sessions

SECONDS_ASKING = 180


class WrongCodeError(ArithnetError):
    """The class code was not the right one."""


class SessionCookie(NamedTuple):
    """What a browser keeps in its cookie. The token stays the same whoever joins there."""

    key: str  # the name of the folder of whoever joined last
    token: str

    @classmethod
    def read(cls, cookie: str) -> Self:
        parts = re.fullmatch(r"([a-z0-9-]{0,40})\.([0-9a-f]{64})", cookie)
        return cls(parts[1], parts[2]) if parts else cls("", secrets.token_hex(32))

    def __str__(self) -> str:
        return f"{self.key}.{self.token}"


class Auth:
    """Signs students in and out, and tells from a cookie who is asking."""

    def __init__(
        self, code_checker: CodeChecker, registry: StudentRegistry, sessions: Sessions
    ) -> None:
        self.code_checker, self.registry, self.sessions = code_checker, registry, sessions
        self._refused_at: dict[str, float] = {}

    def is_asked_for(self, key: str) -> bool:
        """Whether another browser has lately tried this name: a namesake, or a changed device."""
        return time.monotonic() - self._refused_at.get(key, -math.inf) < SECONDS_ASKING

    def student(self, cookie: SessionCookie) -> Student | None:
        """Whoever has joined on this browser with the code that is now in use."""
        known = self.registry.by_key(cookie.key)
        return (
            known
            if known and known.joined_with(cookie.token, self.code_checker.normalised)
            else None
        )

    def name_last_time(self, cookie: SessionCookie) -> str:
        known = self.registry.by_key(cookie.key)
        return known.name if known and known.owns(cookie.token) else ""

    async def join(
        self,
        cookie: SessionCookie,
        typed_name: str,
        code: str,
        address: str,
        is_abandoned: Callable[[], bool],
    ) -> SessionCookie:
        if not await self.code_checker.accepts(code, address, is_abandoned):
            raise WrongCodeError("That is not the class code. Check it against the board.")
        name = clean_name(typed_name)
        known = self.registry.by_name(name)
        key = known.key if known else ""
        leaving = cookie.key if self.student(cookie) else ""  # one browser, one seat
        self.sessions.check_room_for(key, instead_of=leaving)
        try:
            key = self.registry.sign_in(name, cookie.token, self.code_checker.normalised).key
        except NameTakenError:
            self._refused_at[key] = time.monotonic()
            raise
        self._refused_at.pop(key, None)
        self.sessions.release(leaving)
        self.sessions.release(key)  # on the device that they had before
        self.sessions.reserve(key)
        return cookie._replace(key=key)

    def leave(self, cookie: SessionCookie) -> None:
        """Shut this student's name until the teacher admits it. Other names here stay open."""
        if student := self.student(cookie):
            student._replace(browser="", entry="").save()
            self.sessions.release(cookie.key)

"""Who a browser is, and whether it may join."""

import math
import re
import secrets
import time
from typing import NamedTuple, Self

from arithnet.course.students.progress import folder_name
from arithnet.course.students.registry import NameTakenError, Roll, Student, tidy_name
from arithnet.errors import ArithnetError
from arithnet.serve.class_code import Gate
from arithnet.serve.sessions import Seats

SECONDS_ASKING = 180


class WrongCodeError(ArithnetError):
    pass


class Badge(NamedTuple):
    """What a browser keeps in its cookie. The token stays the same whoever joins there."""

    key: str  # the name of the folder of whoever joined last
    token: str

    @classmethod
    def read(cls, cookie: str) -> Self:
        parts = re.fullmatch(r"([a-z0-9-]{1,40})\.([0-9a-f]{64})", cookie)
        return cls(parts[1], parts[2]) if parts else cls("", secrets.token_hex(32))

    def __str__(self) -> str:
        return f"{self.key}.{self.token}"


class Reception:
    def __init__(self, gate: Gate, roll: Roll, seats: Seats) -> None:
        self.gate, self.roll, self.seats = gate, roll, seats
        self._turned_away_at: dict[str, float] = {}

    def is_asked_for(self, key: str) -> bool:
        """Whether another browser has lately tried this name: a namesake, or a changed device."""
        return time.monotonic() - self._turned_away_at.get(key, -math.inf) < SECONDS_ASKING

    def student(self, badge: Badge) -> Student | None:
        """Whoever has joined on this browser with the code that is now in use."""
        known = self.roll.by_key(badge.key)
        return known if known and known.came_in_with(badge.token, self.gate.essence) else None

    def name_last_time(self, badge: Badge) -> str:
        known = self.roll.by_key(badge.key)
        return known.name if known and known.owns(badge.token) else ""

    async def join(self, badge: Badge, typed_name: str, code: str, address: str) -> Badge:
        if not await self.gate.opens_to(code, address):
            raise WrongCodeError("That is not the class code. Check it against the board.")
        name = tidy_name(typed_name)
        key = folder_name(name)
        leaving = badge.key if self.student(badge) else ""  # one browser, one seat
        self.seats.check_room_for(key, instead_of=leaving)
        try:
            self.roll.sign_in(name, badge.token, self.gate.essence)
        except NameTakenError:
            self._turned_away_at[key] = time.monotonic()
            raise
        self._turned_away_at.pop(key, None)
        self.seats.free(leaving)
        self.seats.free(key)  # on the device that they had before
        self.seats.hold(key)
        return badge._replace(key=key)

    def leave(self, badge: Badge) -> None:
        """The browser is forgotten, so the name stays shut until the teacher admits it."""
        if student := self.student(badge):
            student._replace(browser="", entry="").save()
            self.seats.free(badge.key)

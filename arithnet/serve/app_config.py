"""What a student's app is told at its start. It goes in the environment, never through a shell."""

import json
import os
from typing import NamedTuple, Self

_VARIABLE = "ARITHNET_APP_CONFIG"


class AppConfig(NamedTuple):
    """The hub's address, the lessons, the device and the student's name."""

    hub_path: str
    hub_key: str
    lesson_folders: list[str]
    lesson: str  # the one to open at, if the teacher chose one
    device: str
    name: str = ""
    route: str = ""  # the one to follow, if the teacher chose one

    def as_environment(self) -> dict[str, str]:
        return {_VARIABLE: json.dumps(self._asdict())}

    @classmethod
    def from_environment(cls) -> Self:
        return cls(**json.loads(os.environ[_VARIABLE]))

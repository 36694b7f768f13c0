"""A served class on disk: a folder for each student, and which browser may use it."""

import hashlib
import hmac
import secrets
import time
from pathlib import Path
from typing import NamedTuple

from msgspec import Struct

from arithnet.course.students.names import check_visible, clean_name, loose_keys
from arithnet.course.students.progress import folder_name
from arithnet.errors import ArithnetError, printable, quote
from arithnet.storage.atomic import atomic_write
from arithnet.storage.documents import Format, NewerFormatError
from arithnet.storage.paths import data_folder, exists, make_folder
from arithnet.storage.text import read_text

STUDENT = Format("student", 1)
STUDENT_FILE, LOCK = "student.json", "serve.lock"
MAX_STUDENTS = 1000
ADMISSION_MINUTES = 10


class NameTakenError(ArithnetError):
    """The name belongs to another browser."""


def admission_notice(who: str) -> str:
    return f"{who} may join from any device in the next {ADMISSION_MINUTES} minutes."


class Student(NamedTuple):
    """A student of a served class. Only hashes of their browser's token are stored."""

    folder: Path
    name: str
    browser: str = ""  # of the token
    entry: str = ""  # of the token and the class code that it came in with
    open_until: float = 0.0  # by time.time: until then, another browser may take over

    @property
    def key(self) -> str:
        """What the student is known by in cookies, sessions and marks."""
        return self.folder.name

    @property
    def is_admitted(self) -> bool:
        return time.time() < self.open_until

    def owns(self, token: str) -> bool:
        return hmac.compare_digest(self.browser.encode(), _hash(token).encode())

    def joined_with(self, token: str, code: str) -> bool:
        return hmac.compare_digest(self.entry.encode(), _hash(token, code).encode())

    def admit(self) -> None:
        """Let the next browser that gives this name and the code have it."""
        until = time.time() + 60 * ADMISSION_MINUTES
        read_student(self.folder)._replace(open_until=until).save()  # as it is now

    def end_admission(self) -> None:
        """Stop letting in another browser, as the student is back on their own."""
        if self.is_admitted:
            self._replace(open_until=0.0).save()

    def save(self) -> None:
        fields = {name: value for name, value in self._asdict().items() if name != "folder"}
        make_folder(self.folder)
        atomic_write(self.folder / STUDENT_FILE, STUDENT.write(fields))


class _StoredStudent(Struct):
    name: str
    browser: str
    entry: str
    open_until: float


def read_student(folder: Path) -> Student:
    """The student in a folder. If their file is damaged, the teacher must admit them again."""
    try:
        stored = STUDENT.read(read_text(folder / STUDENT_FILE), _StoredStudent)
        hashes = printable(stored.browser), printable(stored.entry)
        return Student(folder, clean_name(stored.name), *hashes, stored.open_until)
    except NewerFormatError as error:
        raise NewerFormatError(f"{quote(folder / STUDENT_FILE)}: {error}") from error
    except ArithnetError:
        return Student(folder, printable(folder.name))


class StudentRegistry:
    """Everyone who has joined a class, as kept in its folder."""

    def __init__(self, folder: Path | None = None) -> None:
        self.folder = (folder or data_folder() / "class").absolute()

    def students(self) -> list[Student]:
        return sorted(map(read_student, self._folders()), key=lambda each: each.name.casefold())

    def by_key(self, key: str) -> Student | None:
        folder = self.folder / "students" / key
        return read_student(folder) if key and exists(folder / STUDENT_FILE) else None

    def by_name(self, name: str) -> Student | None:
        """Whoever has joined under this name, or else under another spelling of it."""
        stem, spellings = folder_name(name), loose_keys(name)
        exact = (read_student(each) for each in self._folders() if each.name.startswith(stem))
        return next(exact, None) or next(
            (each for each in self.students() if spellings & loose_keys(each.name)), None
        )

    def find(self, name: str) -> Student:
        listed = (each for each in self.students() if each.name == name)
        if student := next(listed, None) or self.by_name(clean_name(name)):
            return student
        raise ArithnetError(f"Nobody has joined as {quote(name)}. 'arithnet students' lists them.")

    def sign_in(self, name: str, token: str, code: str) -> Student:
        """Register a name, or return to it. It then belongs to the browser with this token."""
        known, stem = self.by_name(name), folder_name(name)
        if known is None:
            check_visible(name)
        if known is None and len(self._folders()) >= MAX_STUDENTS:
            raise ArithnetError(f"The class has reached its limit of {MAX_STUDENTS:,} names.")
        if known and not known.is_admitted and not known.owns(token):
            raise NameTakenError(
                "That name is in use on another device. If it is you, ask your teacher to let you "
                "in, and try again. If not, add your surname."
            )
        if (
            known
            and not known.is_admitted
            and not (known.key.startswith(stem) or stem == folder_name(known.name))
        ):
            # Thúy and Thủy may be two students at one computer.
            raise ArithnetError(
                f"This browser has joined as {quote(known.name)}. If that is you, type it that "
                "way. If not, add another of your names."
            )
        # The random part keeps a new student from the marks of a namesake who was removed.
        key = known.key if known else f"{stem}-{secrets.token_hex(3)}"
        student = Student(self.folder / "students" / key, name, _hash(token), _hash(token, code))
        student.save()
        return student

    def _folders(self) -> list[Path]:
        return [card.parent for card in self.folder.glob(f"students/*/{STUDENT_FILE}")]


def _hash(*parts: str) -> str:
    return hashlib.sha256("\0".join(parts).encode(errors="replace")).hexdigest()

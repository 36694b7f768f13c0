"""A page of marks and comments for each student. It has nothing of anyone else's."""

import hashlib
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path

from anyascii import anyascii

from arithnet.course.grading.hand_in import HandIn
from arithnet.course.grading.score_sheet import ScoredLessons
from arithnet.course.grading.scoring import RULE, Scored, Scorer, total
from arithnet.course.lessons.lesson import Lesson, StepKind
from arithnet.course.lessons.prose import unmarked_field
from arithnet.course.printing.html import render
from arithnet.course.printing.worksheet import for_paper
from arithnet.course.students.progress import folder_name
from arithnet.errors import ArithnetError
from arithnet.storage.atomic import atomic_write
from arithnet.storage.text import read_text


class FeedbackFolder:
    """Where a class's pages go. Each page keeps its name, whoever else comes and goes."""

    def __init__(self, folder: Path, work: Path, hand_ins: Sequence[HandIn]) -> None:
        self._folder, self._work = folder, work.resolve()
        self.pages = {folder / _page_name(each): each for each in hand_ins}

    def _marker(self, path: Path) -> str:
        """What tells our own page from another class's, and from a copy that the teacher keeps."""
        return f"<!-- arithnet feedback {_digest(f'{self._work} {path.name}')} -->"

    def is_same_students(self, path: Path) -> bool:
        """With no id, a namesake in another class may have a page of the same name."""
        is_ours = self._marker(path) in read_text(path)
        return is_ours or (bool(self.pages[path].id) and _is_feedback_page(path))

    def write(self, scorer: Scorer, lessons: ScoredLessons) -> None:
        for path, each in self.pages.items():
            page = _page(each, scorer, lessons.for_student(each))
            atomic_write(path, f"{page}{self._marker(path)}\n".encode())

    def remove_stale(self) -> list[Path]:
        """Delete the pages of students who have gone, and those that older releases named."""
        old_names = {folder_name(anyascii(each.name)) for each in self.pages.values()}
        removed = []
        for path in sorted(set(self._folder.glob("*.html")) - set(self.pages)):
            with suppress(ArithnetError, OSError):
                is_old = path.stem in old_names or re.sub(r"-\d$", "", path.stem) in old_names
                if self._marker(path) in read_text(path) or (is_old and _is_feedback_page(path)):
                    path.unlink()
                    removed.append(path)
        return removed


def _is_feedback_page(path: Path) -> bool:
    return "<title>Feedback for " in read_text(path)


def _page_name(hand_in: HandIn) -> str:
    letters = folder_name(anyascii(hand_in.name)).rpartition("-")[0]
    return f"{letters}-{_digest(hand_in.identity)}.html"


def _digest(text: str) -> str:
    return hashlib.sha256(text.encode(errors="replace")).hexdigest()[:10]


def _page(hand_in: HandIn, scorer: Scorer, lessons: Sequence[Lesson]) -> str:
    return render(
        "feedback.html",
        title=f"Feedback for {hand_in.name}",
        hand_in=hand_in,
        lessons=[(lesson, scorer.lesson(hand_in, lesson)) for lesson in lessons],
        rule=RULE,
        for_paper=for_paper,
        total=total,
        tries=_tries,
    )


def _tries(scored: Scored) -> Iterator[str]:
    step, record = scored.step, scored.record
    if step.kind is StepKind.EXPLAIN:
        yield scored.answer.strip()
        return
    for at, answer in enumerate(record.all_tries):
        why = " ".join(unmarked_field(each.why) for each in step.picked(answer))
        text = unmarked_field(answer) if step.options else answer
        text += " (before the lesson was reset)" if record.try_before_reset and not at else ""
        yield f"{'✓' if step.is_right(answer) else '✗'} {text}" + (f". {why}" if why else "")

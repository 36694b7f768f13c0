"""A page of marks and comments for each student. It has nothing of anyone else's."""

import hashlib
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path

from anyascii import anyascii

from arithnet.course.grading.hand_in import HandIn
from arithnet.course.grading.score_sheet import ScoredLessons
from arithnet.course.grading.scoring import RULE, Scored, Scorer, total
from arithnet.course.lessons.lesson import Lesson, StepKind
from arithnet.course.lessons.prose import prose_html, unmarked_field
from arithnet.course.printing.handout import for_paper
from arithnet.course.printing.html import document, tag, wrap
from arithnet.course.students.progress import folder_name
from arithnet.errors import ArithnetError
from arithnet.storage.atomic import atomic_write
from arithnet.storage.text import read_text


class FeedbackFolder:
    """Where a class's pages go. Each page keeps its name, whoever else comes and goes."""

    def __init__(self, folder: Path, work: Path, hand_ins: Sequence[HandIn]) -> None:
        self._folder = folder
        # In each page, so that a later run can tell this class's from another's in the folder.
        self._marker = f"<!-- arithnet feedback {_digest(str(work.resolve()))} -->"
        self.pages = {folder / _page_name(each): each for each in hand_ins}

    def write(self, scorer: Scorer, lessons: ScoredLessons) -> None:
        for path, each in self.pages.items():
            page = _page(each, scorer, lessons.for_student(each))
            atomic_write(path, f"{page}{self._marker}\n".encode())

    def remove_stale(self) -> list[Path]:
        """Delete the pages of students who have gone, and those that older releases named."""
        old_names = {folder_name(anyascii(each.name)) for each in self.pages.values()}
        removed = []
        for path in sorted(set(self._folder.glob("*.html")) - set(self.pages)):
            with suppress(ArithnetError, OSError):
                has_old_name = not old_names.isdisjoint({path.stem, path.stem.rpartition("-")[0]})
                if self._marker in read_text(path) or (has_old_name and is_feedback_page(path)):
                    path.unlink()
                    removed.append(path)
        return removed


def is_feedback_page(path: Path) -> bool:
    return "<title>Feedback for " in read_text(path)


def _page_name(hand_in: HandIn) -> str:
    letters = folder_name(anyascii(hand_in.name)).rpartition("-")[0]
    return f"{letters}-{_digest(hand_in.identity)}.html"


def _digest(text: str) -> str:
    return hashlib.sha256(text.encode(errors="replace")).hexdigest()[:10]


def _page(hand_in: HandIn, scorer: Scorer, lessons: Sequence[Lesson]) -> str:
    title = f"Feedback for {hand_in.name}"
    parts = [tag("p", f"This is for the work in {hand_in.file}.", "small")]
    for lesson in lessons:
        scored = scorer.lesson(hand_in, lesson)
        points, possible = total(scored)
        parts.append(tag("h2", f"{lesson.title} ({points:g} out of {possible})"))
        parts += [wrap("section", _step(each)) for each in scored]
    return document(
        title, [tag("h1", title), *parts, tag("h2", "The points"), tag("p", RULE, "small")]
    )


def _step(scored: Scored) -> Iterator[str]:
    step, record = scored.step, scored.record
    has_points = not (scored.awaits_a_mark and scored.feedback is None)
    points = f"{scored.points:g} out of {scored.out_of or 1}" if has_points else "not marked yet"
    yield tag("h3", f"{step.title}: {points}")
    if step.kind is StepKind.CHALLENGE:
        yield prose_html(for_paper(step.text))
        yield tag("p", "Solved." if record.done else "Not solved.", "answer")
    else:
        yield prose_html(step.text)
        yield tag("p", "\n".join(_tries(scored)) or "No answer.", "answer")
    if record.was_shown:
        to_whom = "" if record.revealed else " to the class"
        yield tag("p", f"The solution was shown{to_whom}. Later tries earn nothing.", "small")
    if scored.feedback and scored.feedback.comment:
        yield tag("p", f"Your teacher: {scored.feedback.comment}", "note")
    if scored.feedback and scored.feedback.is_outdated:
        yield tag("p", "Your teacher saw an earlier version of the answer.", "small")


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

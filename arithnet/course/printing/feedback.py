"""One student's page of marks and comments. It has nothing of anyone else's."""

from collections.abc import Iterator, Sequence

from anyascii import anyascii

from arithnet.course.grading.hand_in import HandIn
from arithnet.course.grading.score_sheet import ScoredLessons
from arithnet.course.grading.scoring import RULE, Scored, Scorer, total
from arithnet.course.lessons.lesson import Lesson, StepKind
from arithnet.course.lessons.prose import prose_html, unmarked_field
from arithnet.course.printing.handout import for_paper
from arithnet.course.printing.html import document, tag, wrap
from arithnet.course.students.progress import folder_name


def feedback_pages(
    hand_ins: Sequence[HandIn], scorer: Scorer, lessons: ScoredLessons
) -> dict[str, str]:
    """Each student's page, by file name. Hand-ins under one name each get their own."""
    pages: dict[str, str] = {}
    for each in hand_ins:
        stem, copy = folder_name(anyascii(each.name)), 1
        while (name := f"{stem}{f'-{copy}' if copy > 1 else ''}.html") in pages:
            copy += 1
        pages[name] = _page(each, scorer, lessons.for_student(each))
    return pages


def _page(hand_in: HandIn, scorer: Scorer, lessons: Sequence[Lesson]) -> str:
    title, parts = f"Feedback for {hand_in.name}", []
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

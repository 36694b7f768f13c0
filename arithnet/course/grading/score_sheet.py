"""The gradebook's rows: the counts, then the roster's own columns, then the scores."""

from collections.abc import Sequence

from arithnet.course.grading.gradebook import Gradebook
from arithnet.course.grading.hand_in import HandIn
from arithnet.course.grading.scoring import Scored, Scorer, total
from arithnet.course.lessons.lesson import Lesson
from arithnet.course.lessons.library import Library


def lessons_answered(
    library: Library, chosen: Sequence[str], hand_ins: Sequence[HandIn]
) -> list[Lesson]:
    """Those that the teacher chose, or else those that anyone has worked at."""
    if chosen:
        return list({each.id: each for each in map(library.find, chosen)}.values())
    return [
        lesson
        for id, lesson in library.lessons.items()
        if any(each.has_worked_at(id) for each in hand_ins)
    ]


class ScoredLessons:
    """The lessons to score.

    One that at most half as many have begun as the commonest is optional, unless the teacher chose
    it. Until a student has tried most of its steps, only those count, so racing ahead is safe.
    """

    def __init__(self, library: Library, chosen: Sequence[str], hand_ins: Sequence[HandIn]) -> None:
        self.every = lessons_answered(library, chosen, hand_ins)
        counts = [sum(each.has_worked_at(lesson.id) for each in hand_ins) for lesson in self.every]
        self.optional = [
            lesson
            for lesson, count in zip(self.every, counts, strict=True)
            if not chosen and 2 * count <= max(counts)
        ]

    def for_student(self, hand_in: HandIn) -> list[Lesson]:
        skipped = {each.id for each in self.optional if not hand_in.has_worked_at(each.id)}
        return [each for each in self.every if each.id not in skipped]

    def in_total(self, lesson: Lesson, scored: Sequence[Scored]) -> Sequence[Scored]:
        """The steps that count towards a student's total."""
        tried = [each for each in scored if each.record.all_tries or each.record.runs]
        is_only_begun = lesson in self.optional and 2 * len(tried) <= len(scored)
        return tried if is_only_begun else scored


def score_sheet(
    gradebook: Gradebook, scorer: Scorer, lessons: ScoredLessons
) -> list[dict[str, object]]:
    headings, rows = gradebook.attendance.roster.identifying_headings, []
    for (hand_in, entry), counts in zip(gradebook.students(), gradebook.marks, strict=True):
        scores, details = _scores(hand_in, scorer, lessons), entry.details if entry else {}
        ours = {name.casefold() for name in (*counts._fields, *scores)}
        theirs = {
            f"roster {each}" if each.casefold() in ours else each: details.get(each, "")
            for each in headings
        }
        rows.append(counts._asdict() | theirs | scores)
    return rows


def _scores(hand_in: HandIn, scorer: Scorer, lessons: ScoredLessons) -> dict[str, object]:
    scored = [(each, scorer.lesson(hand_in, each)) for each in lessons.for_student(hand_in)]
    totals = [total(lessons.in_total(*each)) for each in scored]
    points, possible = (sum(each[part] for each in totals) for part in (0, 1))
    return {
        **{f"score_{lesson.id}": None for lesson in lessons.every},
        **{f"score_{lesson.id}": plain_number(total(steps)[0]) for lesson, steps in scored},
        "total": plain_number(points),
        "possible": possible,
        "percent": plain_number(round(100 * points / possible, 1)) if possible else None,
        "to_mark": sum(step.awaits_a_mark for _, steps in scored for step in steps),
    }


def plain_number(points: float) -> float:
    return int(points) if points == int(points) else points

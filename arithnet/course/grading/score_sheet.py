"""The gradebook's rows: the counts, then the roster's own columns, then the scores."""

from collections import Counter
from collections.abc import Sequence

from arithnet.course.grading.gradebook import Gradebook
from arithnet.course.grading.hand_in import HandIn
from arithnet.course.grading.roster import Roster
from arithnet.course.grading.scoring import Scorer, total
from arithnet.course.lessons.lesson import Lesson
from arithnet.course.lessons.library import Library

MAJORITY = 0.51


def lessons_answered(
    library: Library, chosen: Sequence[str], hand_ins: Sequence[HandIn], by_share: float = 0
) -> list[Lesson]:
    """Those that the teacher chose, or else those with answers from enough students.

    `by_share` is of the number who worked at the commonest lesson.
    """
    if chosen:
        return list({each.id: each for each in map(library.find, chosen)}.values())
    counts = Counter(
        id
        for each in hand_ins
        for id, records in each.records.items()
        if id in library.lessons and any(record.tries or record.runs for record in records.values())
    )
    least = max(by_share * max(counts.values(), default=0), 1)
    return [lesson for id, lesson in library.lessons.items() if counts[id] >= least]


def lessons_to_score(
    library: Library, chosen: Sequence[str], hand_ins: Sequence[HandIn]
) -> list[Lesson]:
    """Those to score. A few who race ahead must not raise what everyone's score is out of."""
    return lessons_answered(library, chosen, hand_ins, by_share=MAJORITY)


def score_sheet(
    gradebook: Gradebook, roster: Roster, scorer: Scorer, lessons: Sequence[Lesson]
) -> list[dict[str, object]]:
    headings = dict.fromkeys(heading for each in roster.details for heading in each)
    rows = []
    for hand_in, counts, at in zip(
        gradebook.with_the_missing(roster.names),
        gradebook.marks(roster.names),
        gradebook.attendance(roster.names).roster_rows(),
        strict=True,
    ):
        scores = _scores(hand_in, scorer, lessons)
        details = {} if at is None else roster.details[at]
        ours = {name.casefold() for name in (*counts._fields, *scores)}
        theirs = {
            f"roster {each}" if each.casefold() in ours else each: details.get(each, "")
            for each in headings
        }
        rows.append(counts._asdict() | theirs | scores)
    return rows


def _scores(hand_in: HandIn, scorer: Scorer, lessons: Sequence[Lesson]) -> dict[str, object]:
    scored = {lesson.id: scorer.lesson(hand_in, lesson) for lesson in lessons}
    totals = {id: total(each) for id, each in scored.items()}
    points, possible = (sum(each[part] for each in totals.values()) for part in (0, 1))
    return {
        **{f"score_{id}": _plain(each[0]) for id, each in totals.items()},
        "total": _plain(points),
        "possible": possible,
        "percent": _plain(round(100 * points / possible, 1)) if possible else None,
        "to_mark": sum(step.awaits_a_mark for each in scored.values() for step in each),
    }


def _plain(points: float) -> float:
    return int(points) if points == int(points) else points

"""The line-by-line reading of lessons that version 1 of the progress format took its keys from.

It is frozen: stored answers are found by what it makes of a file, so it must not be improved.
It runs only for work whose key is no step's, and for a file that nothing else reads.
"""

import re

from arithnet.course.lessons.lesson import StepKind
from arithnet.course.lessons.sections import CHOICES, LessonEntry, LessonSection
from arithnet.errors import ArithnetError
from arithnet.text.parsing import choose

_LIVE = "open controls try figure result expect"
_FIELDS = {
    None: "aims minutes mistakes",
    StepKind.RUN: _LIVE,
    StepKind.CHALLENGE: f"{_LIVE} goal hint solution",
    StepKind.QUESTION: "answer within why hint result",
    StepKind.EXPLAIN: "rubric",
    StepKind.CODE: "exercise hint result",
}
_FIELD = re.compile(r"\s*([a-z]+) ?:(.*)", re.IGNORECASE)
_HEADING = re.compile(r" ?##(?!#)\s*([^:]*):?(.*)")
_OPTION = re.compile(r"\s*[-*+•–—·]\s+(?:\[\s*([xX✓]?)\s*\]\s*)?(.+)")


def version_1_sections(lines: list[str]) -> list[LessonSection]:
    """The sections, or none if version 1 could not read the file."""
    try:
        return _sections(lines)
    except ArithnetError:
        return []


def _sections(lines: list[str]) -> list[LessonSection]:
    sections: list[LessonSection] = []
    continuing = fenced = False
    for number, line in enumerate(lines, start=1):
        if line.count("```") == 1 and line.lstrip().startswith("```"):
            fenced = not fenced
        if not sections:
            if title := re.fullmatch(r"\s*#(?!#)\s*(.+)", line):
                sections.append(LessonSection(None, title[1], number))
            elif line:
                return []
        elif fenced or not line:
            sections[-1].prose.append(line)
            continuing = False
        elif heading := _HEADING.fullmatch(line):
            kind = StepKind(choose(heading[1], StepKind, "kind of step"))
            sections.append(LessonSection(kind, heading[2].strip() or kind.title(), number))
            continuing = False
        elif not sections[-1].take_id(line):
            continuing = _add_line(sections[-1], line, number, continuing)
    return [] if fenced else sections


def _add_line(section: LessonSection, line: str, number: int, continuing: bool) -> bool:
    named, option = _FIELD.fullmatch(line), _OPTION.fullmatch(line)
    if named and named[1].lower() in _FIELDS.get(section.kind, "").split():
        section.entries.append(LessonEntry(named[1].lower(), [named[2].strip()], number))
    elif named and named[1].lower() in ("answer", "solution", "rubric", "goal", "open"):
        raise ArithnetError("A field is out of place.")
    elif option and section.kind and section.kind.takes_answer:
        section.entries.append(LessonEntry(CHOICES[bool(option[1])], [option[2]], number))
    elif continuing:
        section.entries[-1].parts.append(line.strip())
    else:
        section.prose.append(line)
        return False
    return True

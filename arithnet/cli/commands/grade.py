import io
import sys
from collections.abc import Mapping, Sequence
from itertools import groupby
from pathlib import Path

import click

from arithnet.cli.course_options import lessons_option
from arithnet.cli.options import (
    command,
    format_option,
    repeatable_option,
)
from arithnet.cli.output import note, print_records
from arithnet.course.grading.gradebook import Gradebook, StudentMarks
from arithnet.course.grading.roster import read_roster
from arithnet.course.lessons.handout import wrapped_field
from arithnet.course.lessons.library import Library
from arithnet.course.students.lesson_session import MAX_EXPLANATION_LENGTH
from arithnet.errors import ArithnetError, printable, quote, shorten
from arithnet.figures.data import Table
from arithnet.figures.formatting import fill
from arithnet.figures.printing import print_figures
from arithnet.storage.atomic import atomic_write
from arithnet.storage.paths import check_not_among, user_path
from arithnet.storage.tables import csv_file

KEY = (
    "Out of {} questions: first and final count right answers, marked afresh, and leave out shown "
    "solutions. Challenges are as each student's machine reported."
)


@command(
    "lessons grade hand-ins --roster class.csv --out marks.csv",
    "lessons grade hand-ins --lesson 6 --written",
)
@click.argument("folder", type=click.Path())
@repeatable_option("--lesson", "chosen", "ID", "Mark only this one. Repeatable.")
@click.option("--roster", type=click.Path(), help="A class list, to show who is missing.")
@repeatable_option(
    "--name-column", "headings", "HEADING", "The roster's column of names. Repeatable."
)
@click.option("--sheet", default="", metavar="NAME", help="The roster's sheet, in a workbook.")
@click.option("--written", is_flag=True, help="Print the written answers, question by question.")
@click.option("--out", type=click.Path(), help="Also save what is printed as a CSV file.")
@lessons_option
@format_option
def grade(
    folder: str,
    chosen: tuple[str, ...],
    roster: str | None,
    headings: tuple[str, ...],
    sheet: str,
    written: bool,
    out: str | None,
    folders: tuple[Path, ...],
    form: str,
) -> None:
    """Mark a folder or ZIP file of hand-ins, or a served class's folder, afresh."""
    library = Library(folders)
    lessons = {each.id: each for each in map(library.find, chosen or library.lessons)}
    if (headings or sheet) and not roster:
        raise ArithnetError("--name-column and --sheet describe a roster. Give it with --roster.")
    names, warnings = read_roster(user_path(roster), headings, sheet) if roster else ([], [])
    gradebook = Gradebook(user_path(folder), list(lessons.values()))
    warnings += gradebook.attendance(names).warnings()
    for problem in (*library.problems, *gradebook.skipped, *gradebook.unclaimed(), *warnings):
        note(problem)
    if not gradebook.hand_ins and not names:
        raise ArithnetError(f"There is no hand-in in {quote(folder)}.")
    answered = {id for each in gradebook.hand_ins for id in each.records}
    for id in sorted(answered - set(library.lessons)):
        note(f"Answers to the lesson {quote(id)} are not marked. Add its folder with --lessons.")

    marks = gradebook.marks(names)
    records: Sequence[Mapping[str, object]] = (
        gradebook.written() if written else [each._asdict() for each in marks]
    )
    if out:
        inputs = [*gradebook.sources, *(each.path for each in library.lessons.values())]
        check_not_among(user_path(out), [*inputs, *([user_path(roster)] if roster else [])])
        atomic_write(user_path(out), csv_file(records))
    if form == "csv" and isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8", errors="replace")
        sys.stdout.write("" if sys.stdout.isatty() else "\ufeff")  # the mark tells Excel
    if form != "text":
        print_records(form, records)
    elif written:
        _print_written(gradebook.written())
    else:
        missed = [[shorten(str(cell)) for cell in each] for each in gradebook.most_missed()]
        header = ["lesson", "question", "wrong", "of", "commonest wrong answer"]
        print_figures([_marks_table(marks), Table("Missed most at the first try", header, missed)])


def _marks_table(marks: Sequence[StudentMarks]) -> Table:
    header = ["name", "answered", "first", "final", "shown", "written", "challenges", "check"]
    rows = []
    for each in marks:
        counts = [each.answered, each.right_first_try, each.right_finally, each.solutions_shown]
        counts += [each.written, each.challenges_self_reported]
        flag = f"{each.flag} ({each.file})" if each.flag and each.file else each.flag
        rows.append([each.name, *map(str, counts), flag])
    return Table("Marks", header, rows, KEY.format(marks[0].questions))


def _print_written(answers: Sequence[Mapping[str, str]]) -> None:
    for (lesson, question, rubric), group in groupby(
        answers, lambda a: (a["lesson"], a["question"], a["rubric"])
    ):
        print(f"{lesson}: {question}\n{wrapped_field(f'Rubric: {rubric}')}\n")
        for each in group:
            text = printable(shorten(" ".join(each["answer"].split()), MAX_EXPLANATION_LENGTH))
            print(fill(f"{each['name']}: {text}", "  ", "    "), end="\n\n")

import io
import sys
from collections.abc import Mapping, Sequence
from itertools import groupby
from pathlib import Path

import click

from arithnet.cli.course_options import lessons_option
from arithnet.cli.options import (
    command,
    describe_option,
    format_option,
    repeatable_option,
)
from arithnet.cli.output import note, print_records
from arithnet.cli.saving import check_output, force_option
from arithnet.cli.showing import show_figures
from arithnet.course.grading.gradebook import Gradebook, StudentMarks
from arithnet.course.grading.gradebook_import import GradebookImport
from arithnet.course.grading.roster import NO_ROSTER, read_roster
from arithnet.course.grading.score_sheet import ScoredLessons, lessons_answered, score_sheet
from arithnet.course.grading.scoring import RULE, Scorer
from arithnet.course.grading.spread import responses, spread_figures, spread_records
from arithnet.course.lessons.handout import wrapped_field
from arithnet.course.lessons.library import Library
from arithnet.course.students.lesson_session import MAX_EXPLANATION_LENGTH
from arithnet.course.students.marks import marks_path, read_marks
from arithnet.errors import ArithnetError, printable, quote, shorten
from arithnet.figures.data import Table
from arithnet.storage.atomic import atomic_write
from arithnet.storage.paths import user_path
from arithnet.tables.writing import csv_file
from arithnet.text.formatting import fill

KEY = (
    "first and final count right answers, of {} in the whole course or your --lesson. They are "
    "marked afresh, and leave out shown solutions. "
    "Challenges are as each student's machine reported."
)


@command(
    "lessons grade hand-ins --roster class.csv --out marks.csv",
    "lessons grade hand-ins --roster canvas.csv --gradebook import.csv",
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
@click.option("--spread", is_flag=True, help="Print how the class answered each step.")
@click.option("--names", "with_names", is_flag=True, help="With --spread, say who gave what.")
@click.option("--out", type=click.Path(), help="Also save what is printed as a CSV file.")
@click.option(
    "--gradebook",
    "import_file",
    type=click.Path(),
    help="Save the scores as a CSV file that Canvas, Moodle or Blackboard imports. Needs --roster.",
)
@force_option
@lessons_option
@format_option
@describe_option
def grade(
    folder: str,
    chosen: tuple[str, ...],
    roster: str | None,
    headings: tuple[str, ...],
    sheet: str,
    written: bool,
    spread: bool,
    with_names: bool,
    out: str | None,
    import_file: str | None,
    folders: tuple[Path, ...],
    form: str,
) -> None:
    """Score hand-ins, or a served class.

    FOLDER holds hand-ins, or is a ZIP file of them, or a served class's folder. Every answer is
    marked afresh.
    """
    library = Library(folders)
    lessons = {each.id: each for each in map(library.find, chosen or library.lessons)}
    if (headings or sheet) and not roster:
        raise ArithnetError("--name-column and --sheet describe a roster. Give it with --roster.")
    if written and spread:
        raise ArithnetError("Give --written or --spread, not both.")
    if import_file and not roster:
        raise ArithnetError("--gradebook needs --roster: the class list that your system exports.")
    if out and import_file and user_path(out).resolve() == user_path(import_file).resolve():
        raise ArithnetError("--out and --gradebook name the same file. Give each its own.")
    listed = read_roster(user_path(roster), headings, sheet) if roster else NO_ROSTER
    work = user_path(folder)
    gradebook = Gradebook(work, list(lessons.values()), listed)
    inputs = [*gradebook.sources, marks_path(work), *library.files]
    for each in filter(None, [out, import_file]):
        check_output(user_path(each), [*inputs, *([user_path(roster)] if roster else [])])
    warnings = [*listed.warnings, *gradebook.attendance.warnings()]
    for problem in (*library.notes, *gradebook.skipped, *gradebook.unclaimed(), *warnings):
        note(problem)
    if not gradebook.hand_ins and not roster:
        raise ArithnetError(f"There is no hand-in in {quote(folder)}.")
    answered = {id for each in gradebook.hand_ins for id in each.records}
    for id in sorted(answered - set(library.lessons)):
        note(f"Answers to the lesson {quote(id)} are not marked. Add its folder with --lessons.")

    scored_lessons = ScoredLessons(library, chosen, gradebook.hand_ins)
    everyone = gradebook.hand_ins
    scorer = Scorer(everyone, read_marks(marks_path(work)))
    records: Sequence[Mapping[str, object]]
    if written:
        records = gradebook.written()
    elif spread:
        steps = [
            (lesson, step)
            for lesson in lessons_answered(library, chosen, everyone)
            for step in lesson.steps
        ]
        given = [(*place, responses(everyone, *place)) for place in steps]
        records = [record for each in given for record in spread_records(*each, with_names)]
    else:
        records = score_sheet(gradebook, scorer, scored_lessons)
    if out:
        atomic_write(user_path(out), csv_file(records))
    if form == "csv" and isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8", errors="replace")
        sys.stdout.write("" if sys.stdout.isatty() else "\ufeff")  # the mark tells Excel
    if form != "text":
        print_records(form, records)
    elif written:
        _print_written(gradebook.written())
    elif spread:
        for lesson, step, answers in given:
            if figures := spread_figures(step, answers, with_names):
                count = f"{len(answers):,} of {len(everyone):,}"
                print(f"\nLesson {library.label(lesson)}, {step.heading} ({count})")
                show_figures(figures, height=12)
    else:
        missed = [[shorten(str(cell)) for cell in each] for each in gradebook.most_missed()]
        header = ["lesson", "question", "wrong", "of", "commonest wrong answer"]
        show_figures(
            [
                _counts_table(gradebook.marks),
                _scores_table(records, scored_lessons, library),
                *([Table("Missed most at the first try", header, missed)] if missed else []),
            ]
        )
    if import_file:  # last, so that its notes are in view
        made = GradebookImport(everyone, gradebook.attendance, scorer, scored_lessons)
        atomic_write(user_path(import_file), made.content)
        for line in (*made.notes, f"Saved {quote(import_file)}."):
            note(line)


def _counts_table(marks: Sequence[StudentMarks]) -> Table:
    header = ["name", "answered", "first", "final", "shown", "written", "challenges", "check"]
    rows = []
    for each in marks:
        counts = [each.answered, each.right_first_try, each.right_finally, each.solutions_shown]
        counts += [each.written, each.challenges_self_reported]
        flag = f"{each.flag} ({each.file})" if each.flag and each.file else each.flag
        rows.append([each.name, *map(str, counts), flag])
    return Table("Work done", header, rows, KEY.format(marks[0].questions))


def _scores_table(
    records: Sequence[Mapping[str, object]], lessons: ScoredLessons, library: Library
) -> Table:
    every, optional = (", ".join(map(library.label, x)) for x in (lessons.every, lessons.optional))
    columns = ("name", "total", "possible", "percent", "to_mark")
    rows = [["" if each[name] is None else str(each[name]) for name in columns] for each in records]
    notes = [RULE]
    if any(each["to_mark"] for each in records):
        notes.append("Writing that is still to mark has no points yet, so those scores may rise.")
    if optional:
        notes.append(
            f"Few began these lessons: {optional}. Until a student has tried most of one, only the "
            "steps that they tried count here. Feedback and --gradebook are out of all its steps."
        )
    header = ["name", "points", "out of", "%", "to mark"]
    return Table(f"Scores for lessons: {every or 'none'}", header, rows, " ".join(notes))


def _print_written(answers: Sequence[Mapping[str, str]]) -> None:
    if not answers:
        note("There are no written answers.")
    for (lesson, question, rubric), group in groupby(
        answers, lambda a: (a["lesson"], a["question"], a["rubric"])
    ):
        print(f"{lesson}: {question}\n{wrapped_field(f'Rubric: {rubric}')}\n")
        for each in group:
            text = printable(shorten(" ".join(each["answer"].split()), MAX_EXPLANATION_LENGTH))
            print(fill(f"{each['name']}: {text}", "  ", "    "), end="\n\n")

from pathlib import Path

import click

from arithnet.cli.options import command, repeatable_option
from arithnet.cli.output import note
from arithnet.cli.recipe_options import read_stored_unit
from arithnet.cli.showing import Display, display_options
from arithnet.experiments import catalogue
from arithnet.experiments.own_files import own_files
from arithnet.figures.data import Figure, Table
from arithnet.runs.checkpoint import CANNOT_CONTINUE, FORMAT_VERSION, load
from arithnet.runs.score_figures import curve_charts, scores_table, weights_table
from arithnet.runs.shipped import SHIPPED_MODELS, is_model_name, shipped_path
from arithnet.storage.paths import exists, user_path
from arithnet.text.parsing import choose


@command("inspect nalu", "inspect my-run.safetensors --inside")
@click.argument("checkpoint", type=click.Path())
@click.option(
    "--inside", is_flag=True, help="Also draw the networks, and their weights, formulas and states."
)
@repeatable_option(
    "--set", "changes", "unit=FILE.py:CLASS", "Name a unit of your own, for --inside."
)
@display_options
def inspect(checkpoint: str, inside: bool, changes: tuple[str, ...], display: Display) -> None:
    """Show how a checkpoint was trained, its scores and its weights.

    CHECKPOINT is a file, or a shipped model: digits, nalu, product, paper, gpt or gpt-columns.
    """
    shipped = {name: model.file for name, model in SHIPPED_MODELS.items()}
    shipped |= {file: file for file in shipped.values()}
    is_file = exists(checkpoint) and Path(checkpoint).is_file()
    if is_model_name(checkpoint, shipped) and not is_file:
        saved = load(shipped_path(shipped[choose(checkpoint, shipped, "file or shipped model")]))
    else:
        saved = load(checkpoint)
    recipe = catalogue.stored_recipe(saved)
    saved = catalogue.with_unit(saved, read_stored_unit(changes))
    display.check_plot([user_path(checkpoint), *own_files(saved.recipe.settings)])
    drawings: list[Figure] = [*curve_charts(saved.curves), weights_table(saved.weights)]
    if inside and (display.form == "text" or display.plot):
        run = catalogue.reopen(saved)
        drawings += [*run.diagrams(), *run.inside()]
        if run.task.warning:
            note(run.task.warning)
    display.save_plot(drawings)
    scores = [score._asdict() for score in saved.scores]
    document = {
        "format_version": FORMAT_VERSION,
        **recipe.as_record(),
        "steps": saved.steps,
        "status": saved.status,
        "can_resume": saved.training_state is not None,
        "command": catalogue.command_line(recipe),
        "metrics": saved.metrics,
        "scores": scores,
        "weights": {name: list(array.shape) for name, array in saved.weights.items()},
    }
    rows = list(catalogue.settings_of(recipe).as_text().items())
    title = (
        f"{recipe.experiment}, seed {recipe.seed}, {saved.status} after {saved.steps:,} steps "
        f"on {recipe.device}{', changed by hand' if saved.is_changed_by_hand else ''}"
    )
    settings = Table(title, ["setting", "value"], rows)
    display.print([settings, scores_table(saved.scores), *drawings], scores, document)
    if display.form != "text":
        return
    print(f"\nTo repeat it: {catalogue.command_line(recipe)}")
    if saved.training_state:
        print(f"To continue it: {catalogue.resume_command(recipe, checkpoint)}")
    elif saved.is_unfinished:
        print(CANNOT_CONTINUE)

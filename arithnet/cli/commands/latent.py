from pathlib import Path

import click

from arithnet.cli.options import choice_option, command, output_options, seed_option
from arithnet.cli.output import print_json, print_records
from arithnet.cli.saving import check_plot, plot_option, save_plot
from arithnet.experiments.qnet.latent import project_model, scatter
from arithnet.experiments.qnet.model import SavedQNet
from arithnet.figures.printing import print_figures
from arithnet.storage.paths import user_path


@command("latent", "latent --dims 3 --model product")
@choice_option("--dims", ["2", "3"], "How many principal components to show.")
@click.option("--model", default="paper", show_default=True, help="paper, product or a checkpoint.")
@seed_option("Deals the cards.")
@plot_option
@output_options
def latent(dims: str, model: str, seed: int, plot: Path | None, form: str, ascii: bool) -> None:
    """Show the PCA scatter of a Q-Net's number codes, on equal and on magnified axes."""
    check_plot(plot, [user_path(model)])
    count = int(dims)
    projection = project_model(SavedQNet.open(model), seed)
    charts = [scatter(projection, dims=count, magnified=each) for each in (False, True)]
    save_plot(charts, plot)
    if form == "text":
        print_figures(charts, ascii=ascii, height=20)
        return
    points = [
        {"number": number, **{f"pc{axis + 1}": point[axis] for axis in range(count)}}
        for number, point in zip(
            projection.numbers.tolist(), projection.points.tolist(), strict=True
        )
    ]
    if form == "json":
        print_json({"variance_shares": projection.shares[:count].tolist(), "points": points})
    else:
        print_records(form, points)

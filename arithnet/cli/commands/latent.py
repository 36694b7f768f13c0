import click

from arithnet.cli.options import choice_option, command, seed_option
from arithnet.cli.showing import Display, display_options
from arithnet.experiments.qnet.latent import project_model, scatter
from arithnet.experiments.qnet.model import SavedQNet
from arithnet.storage.paths import user_path


@command("latent", "latent --dims 3 --model product")
@choice_option("--dims", ["2", "3"], "How many principal components to show.")
@click.option("--model", default="paper", show_default=True, help="paper, product or a checkpoint.")
@seed_option("Deals the cards.")
@display_options
def latent(dims: str, model: str, seed: int, display: Display) -> None:
    """Show the PCA scatter of a Q-Net's number codes, on equal and on magnified axes."""
    display.check_plot([user_path(model)])
    count = int(dims)
    projection = project_model(SavedQNet.open(model), seed)
    charts = [scatter(projection, dims=count, magnified=each) for each in (False, True)]
    display.save_plot(charts)
    points = [
        {"number": number, **{f"pc{axis + 1}": point[axis] for axis in range(count)}}
        for number, point in zip(
            projection.numbers.tolist(), projection.points.tolist(), strict=True
        )
    ]
    document = {"variance_shares": projection.shares[:count].tolist(), "points": points}
    display.print(charts, points, document, height=20)

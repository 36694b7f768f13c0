"""The activities that need no training: cards, and the latent picture."""

from arithnet.cards import cards_for
from arithnet.course.lessons.activities import Cards, Latent
from arithnet.figures import data
from arithnet.inference.latent import project_kind, scatter
from arithnet.inference.qnet import SavedQNet
from arithnet.playground import Measurement


def cards_view(activity: Cards, deal: int, count: int = 3) -> Measurement:
    model, cards = SavedQNet.open("paper"), cards_for(activity.number, count, deal)
    readings = model.decode(model.encode(cards)).tolist()
    figure = data.CardGrid(
        f"Cards for {activity.number}", cards, [f"read as {r:.2f}" for r in readings]
    )
    return Measurement(
        [figure], {"worst_error": max(abs(each - activity.number) for each in readings)}
    )


def latent_view(activity: Latent, magnified: bool) -> Measurement:
    projection = project_kind(activity.codes)
    chart = scatter(projection, magnified=magnified)
    axes = "magnified" if magnified else "equal axes"
    title = f"{activity.codes.capitalize()}, {axes}"
    return Measurement([chart._replace(title=title)], {"pc1_share": float(projection.shares[0])})

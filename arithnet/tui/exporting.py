"""Saving the figures in view as a picture, or their numbers as CSV."""

import asyncio

from arithnet.errors import ArithnetError
from arithnet.figures.export import figures_file
from arithnet.tui.pane import Pane
from arithnet.tui.widgets.dialogs import ChoiceDialog
from arithnet.tui.widgets.figure_view import Figures, FigureView

FORMATS = {
    "png": "a picture, for a slide",
    "svg": "a picture that stays sharp at any size",
    "pdf": "a picture, for a report",
    "csv": "the numbers, for a spreadsheet",
}


def export_figures(pane: Pane) -> None:
    in_view = [view.figures for view in pane.query(FigureView) if view.region]
    if not in_view:
        raise ArithnetError("There is no chart in view.")

    def chosen(form: str) -> None:
        pane.run_worker(_export(pane, in_view, form))

    pane.app.push_screen(ChoiceDialog("Save the charts in view", FORMATS, chosen))


async def _export(pane: Pane, in_view: list[Figures], form: str) -> None:
    def content() -> bytes:
        return figures_file([figure for figures in in_view for figure in figures()], form)

    try:
        file = await asyncio.to_thread(content)
    except ArithnetError as error:
        pane.show_message(str(error))
    else:
        pane.host.save(pane.app, "Save the charts", f"arithnet-{pane.TITLE.lower()}.{form}", file)

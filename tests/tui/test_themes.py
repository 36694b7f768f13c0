import pytest
from rich.color import Color, ColorSystem

from arithnet.tui.themes import THEMES, in_pure_greys
from arithnet.tui.widgets.figure_view import FigureView
from tests.tui.driving import at_the_app


@pytest.mark.parametrize("name", THEMES)
def test_the_greys_stay_grey_and_apart_in_256_colours(name):
    theme = in_pure_greys(THEMES[name])
    greys = (theme.background, theme.surface, theme.panel)
    shown = {Color.parse(each).downgrade(ColorSystem.EIGHT_BIT).get_truecolor() for each in greys}
    assert len(shown) == 3
    assert all(red == green == blue > 0 for red, green, blue in shown)


@pytest.mark.usefixtures("thread_worker")
async def test_charts_have_the_apps_background_in_256_colours():
    async with at_the_app() as student:
        student.app.console._color_system = ColorSystem.EIGHT_BIT
        student.app.fit_to_terminal()
        line = student.app.pane.query_one(FigureView).render_line(0)
        grey = Color.parse(in_pure_greys(THEMES["dark"]).background)
        assert {segment.style.bgcolor for segment in line} == {grey}

import pytest
from rich.color import Color, ColorSystem

from arithnet.tui.themes import THEMES, in_pure_greys


@pytest.mark.parametrize("name", THEMES)
def test_the_greys_stay_grey_and_apart_in_256_colours(name):
    theme = in_pure_greys(THEMES[name])
    greys = (theme.background, theme.surface, theme.panel)
    shown = {Color.parse(each).downgrade(ColorSystem.EIGHT_BIT).get_truecolor() for each in greys}
    assert len(shown) == 3
    assert all(red == green == blue > 0 for red, green, blue in shown)

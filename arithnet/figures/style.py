"""Colours and markers. The hues are Okabe and Ito's and Paul Tol's, made for colour-blind eyes,
and every colour has a marker too, so that nothing is told by colour alone."""

from collections.abc import Mapping
from functools import cache
from typing import NamedTuple

from rich.color import Color, blend_rgb
from rich.segment import Segment
from rich.style import Style

Line = list[Segment]

NUMBERED_COLOURS = 10
_MARKERS = {False: "●■▲◆▼○□△◇▽", True: "o#^%v*=+&$"}  # by `ascii`
_NAMED_MARKERS = {"seen": "o", "unseen": "x"}


def _colours(numbered: str, ramp: str, **named: str) -> dict[str, str]:
    return {
        **{str(index): colour for index, colour in enumerate(numbered.split())},
        **{f"ramp{index}": colour for index, colour in enumerate(ramp.split())},
        "right": named["seen"],
        "wrong": named["unseen"],
        **named,
    }


PALETTES: Mapping[str, Mapping[str, str]] = {
    "dark": _colours(
        "#56B4E9 #E69F00 #2EC4A0 #CC79A7 #F0E442 #F0763A #8C9EFF #BBBBBB #99DDFF #BBCC33",
        "#8E7CE8 #7592EE #56A8EA #3FB9D3 #3CC4AE #5CCB85 #92D05E #C3D243 #EAD33A #FFC04D",
        seen="#56B4E9",
        unseen="#F5A524",
        guide="#7F8896",
        highlight="#FF8AD8",
        text="#E3E7EE",
        paper="#14181F",
    ),
    "light": _colours(
        "#0072B2 #C24E00 #007A59 #AA4499 #7D7400 #882255 #332288 #555555 #1A8499 #9C6500",
        "#4B1D91 #423A9E #2B55A5 #0B6A9E #007A87 #008566 #3A8A3C #6E8514 #977800 #B85F00",
        seen="#0072B2",
        unseen="#C24E00",
        guide="#6E7785",
        highlight="#C2007B",
        text="#1B2028",
        paper="#FCFCFA",
    ),
    # For a terminal whose background is unknown: middle tones only.
    "plain": _colours(
        "#2E8FD0 #D97B00 #009E73 #CC79A7 #A39A00 #D55E00 #7B7BE0 #8A8A8A #2FA5B5 #7FA01E",
        "#8466D9 #6678DB #458AD6 #2499C2 #12A3A0 #2FA875 #62A548 #8F9E1F #B59200 #D97B00",
        seen="#2E8FD0",
        unseen="#D97B00",
        guide="#8A8A8A",
        highlight="#E0409F",
        text="default",
        paper="#808080",
    ),
}


class ChartStyle(NamedTuple):
    """The palette to draw in, and whether to keep to ASCII."""

    palette: str = "plain"
    ascii: bool = False

    def text(self, colour: str, bold: bool = False) -> Style:
        return _style(self.palette, colour, bold)

    def heat(self, level: float) -> Style:
        """A heat map's shade for a level from −1 to 1: orange through the background to blue."""
        return _heat(self.palette, level)

    def marker(self, colour: str) -> str:
        return (
            _MARKERS[self.ascii][int(colour)]
            if colour.isdigit()
            else _NAMED_MARKERS.get(colour, "")
        )


@cache
def _style(palette: str, colour: str, bold: bool) -> Style:
    return Style(color=PALETTES[palette][colour], bold=bold)


@cache
def _heat(palette: str, level: float) -> Style:
    colours = PALETTES[palette]
    paper, full = (
        Color.parse(colours[name]).get_truecolor()
        for name in ("paper", "seen" if level > 0 else "unseen")
    )
    shade = blend_rgb(paper, full, abs(level))
    brightness = 0.3 * shade.red + 0.59 * shade.green + 0.11 * shade.blue
    return Style(color="#000000" if brightness > 125 else "#FFFFFF", bgcolor=shade.hex)

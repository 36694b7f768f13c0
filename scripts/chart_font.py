"""Build the font that gives a browser the charts' braille: python -m scripts.chart_font

A system's own braille is narrow and often has hollow dots, which breaks up a line. Here each dot
sits in the middle of its eighth of a Roboto Mono cell.
"""

from pathlib import Path

from fontTools.fontBuilder import FontBuilder
from fontTools.pens.ttGlyphPen import TTGlyphPen

from arithnet.figures.canvas import BRAILLE, DOT_BITS

TARGET = Path(__file__).parent.parent / "arithnet/serve/web/assets/charts.woff"
EM, WIDTH, ASCENT, DESCENT = 2048, 1229, 2146, -555  # Roboto Mono's
RADIUS = 215


def glyph(pattern: int) -> object:
    pen = TTGlyphPen(None)
    for row, bits in enumerate(DOT_BITS.tolist()):
        for column in (column for column, bit in enumerate(bits) if pattern & bit):
            x = round(WIDTH * (column + 0.5) / 2)
            y = round(ASCENT - (ASCENT - DESCENT) * (row + 0.5) / 4)
            corners = [(-1, -1), (-1, 1), (1, 1), (1, -1)]
            pen.qCurveTo(*((x + a * RADIUS, y + b * RADIUS) for a, b in corners), None)
            pen.closePath()
    return pen.glyph()


def main() -> None:
    glyphs = {".notdef": glyph(0)} | {f"dots{pattern}": glyph(pattern) for pattern in range(256)}
    font = FontBuilder(EM)
    font.setupGlyphOrder(list(glyphs))
    font.setupCharacterMap({BRAILLE + pattern: f"dots{pattern}" for pattern in range(256)})
    font.setupGlyf(glyphs)
    font.setupHorizontalMetrics({name: (WIDTH, font.font["glyf"][name].xMin) for name in glyphs})
    font.setupHorizontalHeader(ascent=ASCENT, descent=DESCENT)
    font.setupNameTable({"familyName": "arithnet charts", "styleName": "Regular"})
    font.setupOS2(usWinAscent=ASCENT, usWinDescent=-DESCENT)
    font.setupPost(keepGlyphNames=False)
    font.font.flavor = "woff"
    font.save(TARGET)


if __name__ == "__main__":
    main()

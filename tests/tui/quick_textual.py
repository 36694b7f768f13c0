"""Work that Textual would repeat in each of the hundreds of apps that the tests start."""

from textual._compositor import Compositor
from textual.css.model import RuleSet
from textual.css.stylesheet import Stylesheet


def share_style_sheets(patch):
    """Parse each style sheet once for each theme, and not once for each app."""
    parse, parsed = Stylesheet._parse_rules, {}

    def parse_once(sheet, css, **details):
        key = css, *details.items(), *sheet._variables.items()
        if key not in parsed:
            parsed[key] = parse(sheet, css, **details)
        return parsed[key]

    patch.setattr(Stylesheet, "_parse_rules", parse_once)
    patch.setattr(RuleSet, "__hash__", object.__hash__)  # as Textual's, by identity, but in C


def skip_painting(patch):
    """Paint no frame for a terminal that is not there. Reading the screen still paints it."""
    render = Compositor.render_update

    def render_if_asked(compositor, full=False, **details):
        compositor._dirty_regions.clear()
        return render(compositor, full, **details) if full else None

    patch.setattr(Compositor, "render_update", render_if_asked)

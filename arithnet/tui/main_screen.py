"""The screen that holds the panes, and its row of keys. Both do less work than Textual's own."""

from collections.abc import Iterator

from textual import events
from textual._compositor import Compositor
from textual.app import ComposeResult
from textual.binding import Binding
from textual.geometry import Region, Size
from textual.screen import Screen
from textual.strip import Strip
from textual.widgets import Footer


class CroppingCompositor(Compositor):
    """A compositor that renders only the lines that show in the area being painted.

    Textual's renders all of every widget whose container touches that area, even a covered one.
    """

    def _get_renders(
        self, crop: Region | None = None
    ) -> Iterator[tuple[Region, Region, list[Strip]]]:
        crop = crop or self.size.region
        rows = Region(0, crop.y, self.size.width, crop.height)
        for widget, (region, clip) in self.visible_widgets.items():  # from front to back
            shown = region.intersection(clip).intersection(rows)
            if shown.area and shown.overlaps(crop):
                yield region, shown, widget.render_lines(shown.translate(-region.offset))
                if shown.contains_region(crop):  # it hides all the rest
                    return


class MainScreen(Screen[None]):
    """The screen that holds the panes. It is laid out in full after a scroll too.

    Textual's shortcut for scrolling leaves its map of the widgets to be rebuilt when next read. If
    widgets have moved by then, it sees no change, and their old text stays on the terminal.
    """

    def __init__(self, classes: str) -> None:
        super().__init__(id="_default", classes=classes)
        self._compositor = CroppingCompositor()

    def on_screen_resume(self, event: events.ScreenResume) -> None:
        event.refresh_styles = False  # they are kept up to date, even behind a dialog

    def _compositor_refresh(self) -> None:
        if not self.app._batch_count:  # Textual would paint the half-built screen, and discard it
            super()._compositor_refresh()

    def _refresh_layout(self, size: Size | None = None, scroll: bool = False) -> None:
        super()._refresh_layout(size, scroll=False)


class PaneFooter(Footer):
    """The row of keys. Unlike Textual's, it is built again only when they have changed."""

    _shown: object = None

    @property
    def _keys(self) -> list[tuple[Binding, bool]]:
        """Each binding that works now, and whether it is enabled. Behind a dialog, none does."""
        active = self.screen.active_bindings.values() if self.screen.is_active else []
        return [(each.binding, each.enabled) for each in active]

    def bindings_changed(self, screen: Screen[object]) -> None:
        if screen.focused:  # otherwise a pane is about to take the focus, with its own keys
            super().bindings_changed(screen)

    async def recompose(self) -> None:
        if self.is_attached and self._keys != self._shown:
            await super().recompose()

    def compose(self) -> ComposeResult:
        self._shown = self._keys if self._bindings_ready else None
        for key in super().compose() if self._shown else ():
            yield key.add_class("-compact")  # now, or it would be styled twice

"""Textual's driver for a browser, made safe for a download in the middle of a run."""

import threading

from textual.drivers.web_driver import WebDriver

_PIPE = threading.Lock()


class BrowserDriver(WebDriver):
    """A web driver with a lock, as screens and files are written to one pipe by two threads."""

    def write(self, data: str) -> None:
        with _PIPE:
            super().write(data)

    def write_meta(self, data: dict[str, object]) -> None:
        with _PIPE:
            super().write_meta(data)

    def write_binary_encoded(self, data: tuple[str | bytes, ...]) -> None:
        with _PIPE:
            super().write_binary_encoded(data)

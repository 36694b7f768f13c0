"""The short messages that Textual shows in a corner of the screen."""

from textual.app import App
from textual.notifications import Notification, Notify

LEAST_SECONDS = 0.1


class SafeNotification(Notification):
    """A notification that always has some time left to show in.

    On a busy computer one can expire while its toast is being built. Textual then sets a timer with
    a negative delay, which spins for ever and freezes the app.
    """

    @property
    def time_left(self) -> float:
        return max(super().time_left, LEAST_SECONDS)

    @property
    def has_expired(self) -> bool:
        return super().time_left <= 0


class NotifyingApp(App[None]):
    """An app whose notifications are all safe ones."""

    def on_notify(self, event: Notify) -> None:
        event.notification = SafeNotification(**vars(event.notification))

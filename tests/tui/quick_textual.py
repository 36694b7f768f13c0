"""Work that Textual would repeat in each of the hundreds of apps that the tests start."""

from textual._compositor import Compositor
from textual.message_pump import MessagePump


def skip_painting(patch):
    """Paint no frame for a terminal that is not there. Reading the screen still paints it."""
    render = Compositor.render_update

    def render_if_asked(compositor, full=False, **details):
        compositor._dirty_regions.clear()
        return render(compositor, full, **details) if full else None

    patch.setattr(Compositor, "render_update", render_if_asked)


def wait_only_for_busy_widgets(patch):
    """The pilot waits by sending every widget a callback. Most are idle, so spare them that."""
    call_later = MessagePump.call_later

    def call_if_busy(pump, callback, *arguments, **options):
        if getattr(callback, "__name__", "") == "decrement_counter":
            queue = pump._message_queue
            if queue.empty() and queue.ready_event._waiters:
                return False
        return call_later(pump, callback, *arguments, **options)

    patch.setattr(MessagePump, "call_later", call_if_busy)

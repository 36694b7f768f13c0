"""Garbage collection in the processes that are arithnet's own. The library leaves it alone."""

import atexit
import gc
import threading

STARTING_SECONDS = 3


def collect_garbage_seldom() -> None:
    """Python looks for garbage so often that it slows both importing and drawing a screen."""
    gc.set_threshold(50_000)  # new objects between two collections, where 700 or 2,000 is usual
    atexit.register(gc.freeze)  # or Python searches all of torch once more on its way out


def put_off_collecting() -> None:
    """Collect nothing while the app starts. What it has loaded by then is never searched again."""

    def resume() -> None:
        gc.freeze()
        gc.enable()

    gc.disable()
    timer = threading.Timer(STARTING_SECONDS, resume)
    timer.daemon = True
    timer.start()

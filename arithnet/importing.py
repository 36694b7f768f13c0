"""Importing large libraries quickly."""

import gc
from collections.abc import Iterator
from contextlib import contextmanager

MANY_OBJECTS = 10_000  # fewer are quicker to collect than the frozen ones are to count


@contextmanager
def collector_paused() -> Iterator[None]:
    """Pause garbage collection, for imports: they make many objects and almost no garbage."""
    was_enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        # We must not undo a freeze: the program's, or Python 3.12's.
        if gc.get_count()[0] > MANY_OBJECTS and not gc.get_freeze_count():
            gc.freeze()  # and back: that counts them as old, without a walk through them all
            gc.unfreeze()
        if was_enabled:
            gc.enable()

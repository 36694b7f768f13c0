"""Importing large libraries quickly."""

import gc
from collections.abc import Iterator
from contextlib import contextmanager


@contextmanager
def collector_paused() -> Iterator[None]:
    """Pause garbage collection, for imports: they make many objects and almost no garbage."""
    was_enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if not gc.get_freeze_count():  # or we would undo a freeze: the program's, or Python 3.12's
            gc.freeze()  # and back: that counts them as old, without a walk through them all
            gc.unfreeze()
        if was_enabled:
            gc.enable()

import gc

import pytest

from arithnet.importing import MANY_OBJECTS, collector_paused


@pytest.mark.parametrize("was_enabled", [True, False])
def test_the_collector_is_left_as_it_was_found_even_if_an_import_fails(was_enabled):
    frozen = gc.get_freeze_count()
    during = []

    def failing_import():
        with collector_paused():
            during.append(gc.isenabled())
            raise ImportError

    (gc.enable if was_enabled else gc.disable)()
    try:
        with pytest.raises(ImportError):
            failing_import()
        assert during == [False]
        assert gc.isenabled() == was_enabled
        assert bool(gc.get_freeze_count()) == bool(frozen)
    finally:
        gc.enable()


def test_a_programs_own_freeze_is_kept():
    was_frozen = gc.get_freeze_count()
    gc.freeze()
    try:
        with collector_paused():
            made = [[] for _ in range(2 * MANY_OBJECTS)]
        del made
        assert gc.get_freeze_count() > 0
    finally:
        if not was_frozen:
            gc.unfreeze()

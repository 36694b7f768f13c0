import gc
import subprocess
import sys

import pytest

from arithnet.importing import MANY_OBJECTS, collector_paused


@pytest.mark.parametrize("was_enabled", [True, False])
def test_the_collector_is_left_as_it_was_found_even_if_an_import_fails(was_enabled):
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
    finally:
        gc.enable()


def test_a_large_import_leaves_its_objects_old_but_not_frozen():
    program = f"""
import gc
from arithnet.importing import collector_paused
gc.unfreeze()
with collector_paused():
    made = [[] for _ in range({2 * MANY_OBJECTS})]
assert gc.get_freeze_count() == 0
assert any(each is made for each in gc.get_objects(generation=2))
"""
    subprocess.run([sys.executable, "-c", program], check=True)  # this process has a freeze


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

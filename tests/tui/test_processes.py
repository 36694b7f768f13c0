"""The app with its real trainer process."""

import os
import shutil
import signal
import sys
from pathlib import Path

import psutil
import pytest

from arithnet.experiments.arithmetic.own.unit import read_unit
from tests.helpers import eventually, is_gone, small_recipe, small_run
from tests.tui.driving import at_the_app


@pytest.mark.slow
async def test_killing_the_trainer_is_a_message_and_the_next_run_works():
    Path("torch.py").write_text("raise SystemExit('a student file was imported')")
    async with at_the_app(small_recipe("identity", steps=10**7)) as student:
        await student.pilot.press("space")
        await student.until(lambda: student.snapshot.step)
        psutil.Process(student.session.worker.pid).kill()
        await student.sees("The trainer process ended unexpectedly")
        student.session.recipe = small_recipe("identity")
        await student.press("space")
        await student.sees("Finished")
        assert student.snapshot.metrics == small_run("identity").finish().metrics
        worker = psutil.Process(student.session.worker.pid)
    assert is_gone(worker)


@pytest.mark.slow
async def test_reset_recovers_from_a_units_file_that_never_ends():
    unit = "from torch.nn import Linear"
    Path("mine.py").write_text(unit)
    async with at_the_app(small_recipe("arithmetic", unit=read_unit("mine.py:Linear"))) as student:
        Path("mine.py").write_text("open('looping', 'w').close()\nwhile True: pass")
        await student.press("r")
        await student.until(Path("looping").exists)
        assert "running mine.py" in student.words
        Path("mine.py").write_text(unit)
        await student.press("r")
        await student.sees("Ready")


@pytest.mark.skipif(os.name == "nt", reason="needs a POSIX pseudo-terminal")
@pytest.mark.usefixtures("children_heed_signals")
@pytest.mark.parametrize(
    "ending", ["quit while running", "closed while paused", "terminated", "killed while running"]
)
@pytest.mark.sweep
def test_the_installed_command_in_a_real_terminal_leaves_no_trainer(ending):
    import pexpect

    command = shutil.which("arithnet", path=Path(sys.executable).parent)
    if not command:
        pytest.skip("arithnet is not installed here")
    arguments = ["tui", "arithmetic", "--seed", "7", "--set", "steps=1e7"]
    environment = os.environ | {"TERM": "xterm-256color", "LINES": "24"}
    app = pexpect.spawn(command, arguments, dimensions=(24, 80), env=environment, timeout=90)
    try:
        app.expect("Seed 7")
        app.send(" ")
        app.expect("left")
        (worker,) = psutil.Process(app.pid).children()
        if ending == "quit while running":
            app.send("q")
            app.expect("again to quit")
            app.send("q")
            app.expect(pexpect.EOF)
            assert app.wait() == 0
        elif ending == "terminated":
            app.kill(signal.SIGTERM)
            app.expect_exact("\x1b[?1049l")  # back to the terminal's own screen
            app.expect(pexpect.EOF)
            assert app.wait() == 143
        elif ending == "closed while paused":
            app.send(" ")
            app.expect("Paused")
            app.ptyproc.fileobj.close()
        else:
            app.kill(signal.SIGKILL)
        eventually(lambda: is_gone(worker), seconds=10)
    finally:
        app.close(force=True)

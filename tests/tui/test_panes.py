import random
import re
import time
from pathlib import Path

import pytest
from textual import events
from textual.geometry import Region
from textual.widgets._toast import Toast

from arithnet.calculator.long_arithmetic import LongArithmetic
from arithnet.compare.arena.plan import plan_arena
from arithnet.experiments.qnet.model import SavedQNet
from arithnet.tui.app import PANES, ArithnetApp
from arithnet.tui.main_screen import CroppingCompositor
from arithnet.tui.panes.cards import CardEditor
from arithnet.tui.panes.seed_grid import SeedGrid
from arithnet.tui.widgets.controls import ToolbarButton
from arithnet.tui.widgets.figure_view import FigureView
from tests.helpers import shipped, small_recipe
from tests.tui.driving import at_the_app
from tests.tui.test_lessons import own_lesson

pytestmark = pytest.mark.usefixtures("thread_worker")


async def test_inside_shows_the_current_model():
    async with at_the_app(size=(200, 50)) as student:
        await student.press("2", "v", "v")
        for experiment, expected in [
            ("qnet", "y ≈ 1.00·a + 1.00·b"),
            ("fizzbuzz-nalu", "Gates of the hidden layer"),
            ("fizzbuzz-digits", "States of the reader for 2"),
        ]:
            student.session.open(shipped(experiment))
            await student.sees(expected)


async def test_inside_follows_training():
    async with at_the_app(small_recipe("arithmetic", unit="nau", op="sub", steps=10**6)) as student:
        await student.press("2", "v", "v", "space")
        await student.sees("y ≈ 1.00·a − 1.00·b")


async def test_the_decoded_number_follows_the_cells():
    def reading():
        return round(float(re.search(r"▶ +(-?[\d.]+) *$", student.screen, re.M)[1]))

    async with at_the_app() as student:
        await student.press("3", "n")
        await student.answer("101")
        assert "outside the range 0 to 100" in student.words
        await student.answer("0")
        await student.press("space", "right", "space")
        assert reading() == 2
        await student.pilot.click(CardEditor, offset=(2 + 2 * 9, 2 + 9))
        await student.settle()
        card = student.app.query_one(CardEditor).card
        assert (reading(), card.nonzero()[0].tolist()) == (3, [0, 1, 99])
        before = student.screen
        await student.press("r")
        assert reading() == 3
        assert student.screen != before


async def test_latent_highlights_traces_and_rotates():
    async with at_the_app() as student:
        await student.press("4")
        assert re.search(r"3 30\+ .* a number line.* PC2 0\.000\d% magnified", student.words)
        await student.press("n")
        await student.answer("80")
        await student.press("a")
        await student.answer("20 - 5")
        assert "needs subtraction" in student.words
        await student.answer("20 + 35")
        assert re.search(r"@ cards of 80 .* comes out as 5[45].* PC1 99\.99", student.words)
        await student.pilot.press("d", "z")
        await student.sees("PC3 (Z)")
        turned_from = student.screen
        await student.until(lambda: student.screen != turned_from)


async def test_latent_moves_while_a_qnet_trains():
    async with at_the_app(small_recipe("qnet", steps=10**6)) as student:
        await student.press("4")
        assert "Model: this run" in student.words
        assert "PC1 99" not in student.words
        await student.pilot.press("space")
        await student.sees("PC1 99")


async def test_playground_marks_each_models_answers():
    async with at_the_app(size=(120, 40)) as student:
        await student.press("5", "1", "5", "enter")
        await student.sees("15 FizzBuzz ✓ FizzBuzz (seen) ✓ FizzBuzz (seen)")
        assert "reader for 3: A ─1→ B ─5→ A" in student.words
        await student.answer("990 to 1010")
        await student.sees("of 21 unseen numbers right")
        assert "1005 FizzBuzz ✓ FizzBuzz (unseen)" in student.words
        assert "✗" in student.words.split("FizzBuzz n")[1].split("✓ right")[0]
        await student.answer("9 x 9")
        assert "product latent ✓ 81 (unseen) paper columns ✗" in student.words
        await student.answer("128*256")
        assert "latent does not apply: a card shows" in student.words
        await student.answer("[bold]")
        assert "[>>b<<old]" in student.words
        await student.answer("1..99999999")
        assert "past the limit of 1,000" in student.words


async def test_a_long_sum_says_that_it_is_working_and_can_be_dropped(monkeypatch):
    def endless(arithmetic, a, b):
        while True:
            arithmetic.add("1", "1")
            time.sleep(0.01)

    monkeypatch.setattr(LongArithmetic, "multiply", endless)
    async with at_the_app() as student:
        await student.press("5")
        await student.pilot.press(*"7*8", "enter")
        await student.sees("Working…")
        await student.pilot.press(*"1+2", "enter")
        await student.sees("The true answer is 3")
        await student.pilot.press(*"7*8", "enter")  # which closing the app must drop too
        await student.sees("Working…")


async def test_the_commands_are_searched_with_a_plain_key_too():
    async with at_the_app() as student:
        await student.press("colon", *"go to cards", "enter")
        await student.sees("Its code: 16 numbers")


async def test_keys_work_with_caps_lock_and_capitals_are_still_typed():
    async with at_the_app() as student:
        await student.press("S")
        await student.sees("step 1 of")
        await student.press("5")
        await student.press("A", "b")
        assert student.app.focused.value == "Ab"


async def test_a_paste_of_two_lines_keeps_both():
    async with at_the_app() as student:
        await student.press("5")
        student.app.post_message(events.Paste("7 * 8\r\n+ 5\n"))
        await student.settle()
        await student.press("enter")
        await student.sees("The true answer is 61")


async def test_playground_rules_and_models(home):
    (home / "runs").mkdir(parents=True)
    shipped("fizzbuzz-digits").save(home / "runs/mine.safetensors")
    async with at_the_app(small_recipe("fizzbuzz-digits"), size=(120, 40)) as student:
        await student.press("5", "ctrl+o", "end", "up", "enter", "escape")
        await student.answer("14")
        await student.sees("n truth digits nalu this run mine")
        await student.press("ctrl+r")
        await student.answer("7=[/, 2=Two")
        await student.sees("only 3 and 5")
        assert "14 [/Two ✓ [/Two (seen)" in student.words
        assert "but none for 7" in student.words
        assert not re.search("--|arithnet [a-z]", student.words)


async def test_the_arena_fills_its_grid_and_opens_a_seed(monkeypatch):
    def small_plan(*args, **options):
        return plan_arena(["nac", "nmu"], ["add", "mul"], quick=True, seeds=2, steps=300)

    monkeypatch.setattr("arithnet.compare.arena.choices.plan_arena", small_plan)
    async with at_the_app() as student:
        await student.press("6")
        assert "NOT the published protocol" in student.words
        await student.press("space")
        await student.sees("Done:")
        assert "1,2 ✓ ✓ 2/2" in student.words
        assert "✗" in student.words
        await student.press("v")
        assert "95% interval" in student.words
        await student.press("v", "v")
        await student.pilot.click(SeedGrid, offset=(23, 5))
        await student.sees("nmu × on 1,2 → 2,6, seed 1: solved")
        await student.press("enter")
        await student.sees("it learned the rule")
        assert (student.session.recipe.seed, student.session.recipe.settings["unit"]) == (1, "nmu")


async def test_lesson_12s_project_can_be_done_in_the_arena_pane():
    async with at_the_app() as student:
        await student.press("6", "e", "down", "enter", "u", "home", "enter", "down", "enter")
        await student.press("escape", "s")
        await student.send("1,2 and 0,4\r")
        await student.sees("0,4 is not a published range")
        await student.send("\t4,8\t27\t20\r")
        await student.sees("27 seeds, 20 steps, rate up to 0.1: NOT")
        await student.press("space")
        await student.sees("Done:")
        assert student.words.count("0/27") == 2
        await student.press("y")
        assert student.app.clipboard == (
            "arithnet arena --quick --task two-layer --unit nmu --range 1,2 --test-range 4,8 "
            "--range 0,4 --test-range 4,8 --seeds 27 --steps 20"
        )
        await student.press("escape", "down", "down", "down", "right", "right", "enter")
        await student.sees("The nmu model")
        recipe = student.session.recipe
        assert (recipe.seed, recipe.settings["train_range"]) == (26, (0, 4))
        await student.press("2")
        await student.sees("x4")


async def test_a_list_of_ticks_stays_open_and_refuses_in_place():
    async with at_the_app() as student:
        await student.press("6", "o", "home", "down", "enter", "home", "space")
        assert re.findall(r"✓ (\w+) +a", student.screen) == ["sub", "mul"]
        await student.press("down", "enter", "down", "enter")
        assert "That would leave no unit" in student.words
        await student.press("escape")
        assert {row.op for row in student.app.pane.runner.plan.rows} == {"mul"}


async def test_typing_in_the_playgrounds_list_of_models_goes_to_the_box():
    async with at_the_app() as student:
        await student.press("5", "ctrl+o", "home", "enter", "enter")
        assert "✓ digits" in student.words
        await student.send("75\r")
        await student.sees("75 FizzBuzz")


@pytest.mark.parametrize("size", [(80, 24), (126, 31)])
async def test_a_message_covers_no_button_and_no_last_line(size):
    async with at_the_app(size=size) as student:
        for key in "127":
            await student.press(key)
            bottom = student.screen.splitlines()[-5:]
            student.app.notify("A long message. " * 9)
            await student.sees("A long message.")
            assert student.screen.splitlines()[-5:] == bottom
            student.app.clear_notifications()


async def test_a_message_keeps_its_last_word_in_a_window_of_odd_width():
    async with at_the_app(size=(119, 31)) as student:
        student.app.notify("Your teacher's marks are beside your writing in lesson 12.")
        await student.sees("12.")


@pytest.mark.parametrize("key", "157")
async def test_a_chart_is_saved_by_mouse(key):
    async with at_the_app(course=own_lesson("## Run\nOpen: dials w1=0 w2=0")) as student:
        await student.press(key)
        await student.send(student.click_on("Save chart"))
        await student.pilot.click("OptionList", offset=(4, 3))
        await student.sees("or a whole path")
        await student.click("OK")
    assert [path.stat().st_size > 0 for path in Path().glob("arithnet-*.csv")] == [True]


async def test_every_pane_has_help_and_commands():
    async with at_the_app() as student:
        for _ in PANES:
            await student.press("question_mark")
            assert " ".join(student.app.pane.HELP.split()[:6]) in student.words
            await student.press("escape")
            assert {button.owner for button in student.app.pane.query(ToolbarButton)} <= {
                student.app.pane
            }
            await student.press("ctrl+n")
        await student.press("ctrl+p", *"single")
        assert "Take a single step" in student.words
        assert "Go to" not in student.words
        await student.press("enter")
        await student.sees("step 1 of")


async def test_the_theme_is_remembered_and_an_unwritable_home_is_only_a_note(home, monkeypatch):
    async with at_the_app() as student:
        await student.press("t")
    assert ArithnetApp(small_recipe("identity")).theme == "light"
    monkeypatch.setenv("ARITHNET_HOME", str(home / "preferences.json/below-a-file"))
    async with at_the_app() as student:
        await student.press("t")
        await student.sees("cannot be remembered")


@pytest.mark.parametrize("no_colour", [False, True])
@pytest.mark.sweep
async def test_ascii_mode_draws_nothing_else(monkeypatch, no_colour):
    if no_colour:
        monkeypatch.setenv("NO_COLOR", "1")
    async with at_the_app(small_recipe("identity"), ascii=True) as student:
        await student.train()
        dialogs = ["c", "escape", "question_mark", "escape", "e", "escape"]
        for key in [*dialogs, *["ctrl+n"] * 7, "ctrl+p"]:
            await student.press(key)
            assert student.screen.isascii(), set(student.screen) - set(map(chr, range(128)))


async def test_a_small_terminal_gets_a_note():
    async with at_the_app(size=(60, 20)) as student:
        assert "needs 80 × 24, and this terminal is 60 × 20" in student.words
        await student.pilot.resize_terminal(80, 24)
        await student.sees("Press Space")


async def test_a_missing_shipped_model_is_a_message(monkeypatch):
    monkeypatch.setattr("arithnet.runs.shipped.shipped_folder", Path)
    async with at_the_app() as student:
        for key in "345":
            await student.press(key)
            await student.sees("There is no file")
            assert student.app.pane_name == "train"
            student.app.clear_notifications()
            await student.until(lambda: "There is no file" not in student.words)


async def test_a_button_that_is_labelled_behind_a_dialog_has_room_to_be_drawn():
    async with at_the_app() as student:
        offer = student.app.main_screen.query_one("#offer ToolbarButton", ToolbarButton)
        offer.set_text("")
        await student.press("question_mark")
        offer.set_text("Enter: start lesson 1")
        assert offer.render_line(0).text.strip().startswith("E")


async def test_the_lessons_are_still_offered_where_nothing_can_be_trained():
    async with at_the_app(small_recipe("arithmetic")._replace(device="abacus")) as student:
        await student.sees("Stopped")
        assert "Enter: start lesson 1" in student.words


async def test_a_click_that_arrives_after_its_dialog_has_closed_does_nothing():
    async with at_the_app() as student:
        for key in "cxa":
            await student.press(key)
            dialog = student.app.screen
            await student.press("escape")
            await student.until(lambda dialog=dialog: not dialog.children)
            await student.app.run_action("accept", dialog)
            dialog.action_accept()
            assert (len(student.app.screen_stack), list(Path().iterdir())) == (1, [])


async def test_latent_follows_a_clock_and_goes_back_to_the_q_net():
    async with at_the_app(small_recipe("clock")) as student:
        await student.press("4", "d", "up")
        await student.sees("Each number's code at step 0")
        await student.train()
        await student.sees("at step 12")
        await student.press("m")
        assert "▶ this run" in student.words
        await student.press("escape", "1", "e", "home", "enter", "4")
        await student.sees("Variance")
        assert "2D" in student.words


async def test_a_gpt_writes_in_the_playground_and_is_followed_inside():
    async with at_the_app(small_recipe("adder"), size=(120, 40)) as student:
        await student.press("5")
        await student.answer("348+275")
        await student.sees("gpt: tens gpt-columns: tens this run: tens reads 348+275=3 ")
        assert "this run writes" in student.words
        await student.press("escape", "2", "x")
        await student.answer("12 + 9999")
        await student.sees("After 0012+9999= it gives")


@pytest.mark.parametrize("keys", ["", "dr"])
async def test_latent_keeps_its_plot_when_the_model_cannot_do_the_trace(keys):
    async with at_the_app() as student:
        await student.press("4")
        pane = student.app.pane
        pane._chosen = "product", SavedQNet.open("product")
        await student.press("a")
        await student.answer("50-20")
        await student.sees("comes out as 30")
        pane._chosen = None
        await student.pilot.press("z", "z", *keys)
        await student.sees("50-20 is not traced")
        await student.sees("Along X they are" if keys else "Left to right they are")
        assert "•" in student.screen


@pytest.mark.parametrize(("experiment", "has_chosen"), [("arithmetic", False), ("qnet", True)])
async def test_latent_has_no_key_whose_effect_is_hidden(experiment, has_chosen):
    async with at_the_app(small_recipe(experiment)) as student:
        await student.press("4", *["m", "home", "enter"] * has_chosen)
        pane = student.app.pane
        before = pane.angle, pane.rotating
        await student.press("space", "r", "left")
        assert (student.session.playing, student.snapshot.step) == (False, 0)
        assert (pane.angle, pane.rotating) == before
        assert "space Play" not in student.words


async def test_a_card_counts_up_to_full_and_stays_there():
    async with at_the_app() as student:
        await student.press("3", "n")
        await student.answer("99")
        counts = []
        for key in ("plus", "plus", "r", "minus"):
            await student.press(key)
            counts.append(student.app.pane.count)
            assert f"Other cards for {counts[-1]}" in student.words
    assert counts == [100, 100, 100, 99]


@pytest.mark.parametrize("size", [(80, 24), (150, 38)])
async def test_both_gpts_write_in_view_with_no_gap_above_and_are_exported_whole(monkeypatch, size):
    monkeypatch.setattr("arithnet.tui.answers.SECONDS_PER_DIGIT", 1000)
    async with at_the_app(size=size) as student:
        await student.press("5")
        await student.answer("478+365")
        await student.sees("gpt: units gpt-columns: units")
        assert "Units come first: it wrote 3480." in student.words
        assert student.screen.splitlines()[4].strip()
        assert "tens" not in student.words
        exported = student.app.pane.query_one(FigureView).figures()
        assert "gpt-columns: thousands" in exported[1].lines


async def test_a_toast_that_expires_while_it_is_built_does_not_freeze_the_app(monkeypatch):
    build, set_timer, delays = Toast.__init__, Toast.set_timer, []

    def build_late(toast, notification):
        notification.raised_at -= 60
        build(toast, notification)

    def set_timer_that_ends(toast, delay, callback):
        assert delay > 0  # or this test would hang too
        delays.append(delay)
        return set_timer(toast, delay, callback)

    monkeypatch.setattr(Toast, "__init__", build_late)
    monkeypatch.setattr(Toast, "set_timer", set_timer_that_ends)
    async with at_the_app() as student:
        student.app.notify("Too late")
        await student.until(lambda: delays and not student.app.screen.query(Toast))


async def test_the_footer_is_built_again_only_for_other_keys():
    async with at_the_app() as student:
        keys = list(student.app.main_screen.query("FooterKey"))
        student.app.refresh_bindings()
        await student.settle()
        assert list(student.app.main_screen.query("FooterKey")) == keys
        assert "Experiment" in student.screen.splitlines()[-1]
        await student.press("3")
        await student.until(lambda: "Experiment" not in student.screen.splitlines()[-1])


async def test_the_footer_names_no_key_that_would_do_nothing():
    async with at_the_app() as student:

        async def footer_after(key, has):
            await student.press(key)
            await student.until(lambda: has(student.screen.splitlines()[-1]))

        await footer_after("question_mark", lambda line: "Quit" not in line)
        await footer_after("escape", lambda line: "Help" in line)
        await footer_after("5", lambda line: "Leave box" in line)
        await footer_after("escape", lambda line: "Rules" in line and "Leave box" not in line)


async def test_any_part_of_the_screen_is_painted_as_textual_would_paint_it(monkeypatch):
    rng = random.Random(0)
    async with at_the_app() as student:
        compositor = student.app.main_screen._compositor
        assert isinstance(compositor, CroppingCompositor)
        student.app.notify("A toast, in front of the pane.", timeout=600)

        def painted(regions):
            compositor._dirty_regions = set(regions)
            sent = compositor.render_partial_update().render_segments(student.app.console)
            move = r"\x1b\[\d+;\d+H"
            return re.sub(rf"{move}(?={move}|\n|$)", "", sent)  # less the moves that write nothing

        for keys in (["1"], ["7"], ["5", *"1..99", "enter", "pagedown"]):
            await student.press(*keys)
            for _ in range(20):
                corners = [(rng.randrange(79), rng.randrange(23)) for _ in range(rng.randint(1, 2))]
                regions = [
                    Region(x, y, rng.randint(1, 80 - x), rng.randint(1, 24 - y)) for x, y in corners
                ]
                ours = painted(regions)
                with monkeypatch.context() as patch:
                    patch.delattr(CroppingCompositor, "_get_renders")
                    assert ours == painted(regions)

import pytest

from arithnet.experiments import catalogue
from arithnet.tui.widgets.slider import Slider
from tests.helpers import small_recipe
from tests.tui.driving import at_the_app

pytestmark = pytest.mark.usefixtures("thread_worker")

LINEAR = small_recipe("arithmetic", unit="linear", op="add")
MLP = small_recipe("identity", networks="Tanh,NALU", layers=2, width=4)


def changes(student):
    return [*map(str, student.session.frame.checkpoint.recipe.hand_changes)]


async def click_on(student, text):
    y, line = next((y, line) for y, line in enumerate(student.screen.splitlines()) if text in line)
    await student.pilot.click(offset=(line.index(text) + 1, y))
    await student.settle()


async def test_two_dials_can_be_turned_until_the_machine_adds():
    async with at_the_app(LINEAR) as student:
        await student.press("2", "a")
        await student.answer("0,9")
        await student.press("plus", "w", "a")
        await student.answer("1")
        await student.press("x")
        await student.answer("4 3")
        await student.sees("answer = 1×4 + 1×3 = 7. The truth is 7.")
        await student.sees("Set by hand: loss 0 seen, 0 unseen")
        await student.until(
            lambda: changes(student) == ["0:weight[0,0,0]=1.0", "0:weight[0,0,1]=1.0"]
        )
        await student.press("v")
        await student.sees("This is the bottom")
        await student.sees("across: from a; up: from b")
        await student.press("1")
        await student.sees("Set by hand, not trained.")
        await student.press("2", "u", "u")
        await student.until(lambda: not changes(student))
        await student.press("u")
        await student.sees("Nothing has been changed by hand")


@pytest.mark.parametrize("key", ["ctrl+z", "super+z"])
async def test_the_undo_key_takes_back_an_edit_before_it_offers_replaced_work(key):
    async with at_the_app(LINEAR) as student:
        await student.press("2", "plus")
        assert student.session.edits
        await student.press(key)
        assert not student.session.edits
        assert "nothing to bring back" not in student.words
        await student.press(key)
        await student.sees("nothing to bring back")


async def test_a_turn_shows_before_the_trainer_has_heard_of_it():
    async with at_the_app(LINEAR) as student:
        await student.press("2")
        student.session.worker.send = lambda request: None
        await student.press("minus")
        assert "Set by hand: loss" in student.words
        assert not changes(student)
        del student.session.worker.send


async def test_a_repeated_key_leaves_its_message_on_the_screen():
    async with at_the_app(LINEAR) as student:
        await student.press("2", "u", "u")
        assert student.words.count("Nothing has been changed") == 1


async def test_a_finished_run_trains_on_with_a_neuron_off():
    async with at_the_app(MLP) as student:
        await student.train()
        await student.press("2", "down", "o")
        await student.sees("It is switched off")
        await student.press("right", "w", "plus")
        await student.sees("That weight comes from a neuron")
        await student.press("space")
        await student.until(lambda: student.session.over and student.snapshot.step == 24)
        assert changes(student) == ["12:mlps.layers.1.weight[0,:,1]=off", "12:train-on"]
        assert "--by-hand 12:train-on" in student.session.command_line
        await student.sees("Step 24, hand-changed")


async def test_the_mouse_alone_chooses_turns_and_undoes():
    async with at_the_app(MLP) as student:
        await student.click("Inside")
        await click_on(student, "╭n1.3")
        await student.sees("n1.3 = Tanh(")
        await student.click("weight from x")
        slider = student.app.pane.query_one(Slider)
        await student.pilot.click(slider, offset=(slider.size.width - 1, 0))
        await student.click("−")
        await student.until(lambda: changes(student) == ["0:mlps.layers.0.bias[0,2]=1.9"])
        await student.click("Undo")
        await student.click("Off")
        await student.until(lambda: changes(student) == ["0:mlps.layers.1.weight[0,:,2]=off"])
        await student.click("On")
        await student.until(lambda: not changes(student))


@pytest.mark.parametrize(
    ("experiment", "before", "after"),
    [("qnet-product", "a = 4, b = 3", "a = 5, b = 3"), ("fizzbuzz-digits", "n = 1245", "n = 1246")],
)
async def test_where_weights_cannot_be_turned_the_input_is(experiment, before, after):
    async with at_the_app(small_recipe(experiment), ascii=True) as student:
        await student.press("2")
        await student.sees(before)
        await student.press("plus", "o")
        await student.sees(after)
        await student.sees("This model can be followed")


async def test_the_first_minute_makes_the_point_in_plain_words():
    async with at_the_app(catalogue.plan("identity", preset="first", device="cpu")) as student:
        for words in ("An ordinary network", "truth", "Will they get 20 right?"):
            await student.sees(words)
        await student.train()
        await student.sees("One learned only its examples; the other learned the rule.")
        await student.press("f", "f")
        await student.sees("Tanh MLP at step 1,000")
        await student.send("\x1b[D" * 130)
        await student.sees("Tanh MLP at step 0")


async def test_terms_and_settings_explain_themselves_where_they_stand():
    async with at_the_app(LINEAR) as student:
        await student.press("k")
        await click_on(student, "Loss by step")
        await student.sees("loss: The one number that training lowers")
        await student.press("right")
        await student.sees("step: One small move")
        await student.press("escape", "c", "f2")
        await student.press("down", "down")
        await student.sees("sgd moves each weight")
        await student.press("escape")
        await student.sees("Settings for arithmetic")

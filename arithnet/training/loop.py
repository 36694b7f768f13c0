"""The training loop. Every experiment goes through it."""

from collections.abc import Callable, Iterator

from torch import Tensor

from arithnet.training.stage import Stage


def gradient_step(stage: Stage, rate: float) -> Tensor:
    """Move every weight a little downhill, and return the losses from before the move."""
    stage.optimiser.zero_grad()  # forget the last step's slopes
    answers, truths = stage.forward()
    losses = stage.loss(answers, truths)  # one for each network
    # The networks share no weights, so in a sum each gets the slopes of its own loss.
    losses.sum().backward()
    stage.before_move()
    stage.optimiser.step(rate)
    stage.after_move()
    return losses.detach()


def train(
    stage: Stage, next_rate: Callable[[], float], hold_weights: Callable[[], None] = lambda: None
) -> Iterator[Tensor]:
    """Take a stage's remaining steps, and yield the losses of each. To pause, stop asking."""
    while not stage.is_over:
        rate = next_rate() * stage.schedule(stage.steps_done / stage.steps)
        variant = stage.before_step(stage.steps_done)
        losses = stage.run(gradient_step, rate, variant)
        hold_weights()  # those that a student has switched off
        stage.steps_done += 1
        stage.is_over = stage.after_step(stage.steps_done) or stage.steps_done == stage.steps
        yield losses

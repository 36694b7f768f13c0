"""What the Cards and Latent panes share."""

from textual.binding import Binding

from arithnet.experiments.qnet.model import SavedQNet
from arithnet.runs.checkpoint import Checkpoint
from arithnet.runs.shipped import QNET_MODELS, experiments_of
from arithnet.tui.models import THIS_RUN, choose_model
from arithnet.tui.pane import AppState, Pane


class QNetPane(Pane):
    """A pane that looks at a Q-Net: the one being trained, or else a chosen one."""

    FOLLOWS = experiments_of(QNET_MODELS)  # those whose run in the Train pane it shows
    BINDINGS = [Binding("m", "model", "Model", tooltip="Choose the Q-Net")]

    def __init__(self, state: AppState) -> None:
        super().__init__(state)
        self._chosen: tuple[str, SavedQNet] | None = None  # None follows the Train pane
        self._default = "paper", SavedQNet.open("paper")

    @property
    def follows_run(self) -> bool:
        return self._chosen is None and self.session.recipe.experiment in self.FOLLOWS

    def model(self) -> tuple[str, SavedQNet]:
        """The name of the Q-Net in view, and the network."""
        if self.follows_run and self.session.frame:
            return THIS_RUN, SavedQNet(self.session.frame.checkpoint)
        return self._chosen or self._default

    def session_changed(self) -> None:
        if self.follows_run:
            self.redraw()

    def action_model(self) -> None:
        def chosen(name: str, checkpoint: Checkpoint | None) -> None:
            self._chosen = (name, SavedQNet(checkpoint)) if checkpoint else None
            if not checkpoint and not self.follows_run:
                self.show_message("The Train pane has no Q-Net now. This will follow when it does.")
            self.redraw()

        name = self._chosen[0] if self._chosen else THIS_RUN if self.follows_run else "paper"
        choose_model(self, "Q-Net", experiments_of(QNET_MODELS), chosen, in_use=[name])

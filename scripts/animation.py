"""Remake the README's animation from a real run: python scripts/animation.py"""

import io
from pathlib import Path

import numpy as np
from PIL import Image

import arithnet
from arithnet.experiments.catalogue import models_of
from arithnet.experiments.identity.opening import opening_charts
from arithnet.figures.export import figures_file

ANIMATION = Path(__file__).resolve().parent.parent / "docs" / "learning.gif"
FRAMES, WIDTH, COLOURS = 24, 880, 48
FRAME_MS, LAST_FRAME_MS = 160, 2500


def main() -> None:
    run = arithnet.start("identity", preset="first", device="cpu")
    models, frames = models_of(run.recipe), []
    # Most of the change comes early, so the frames are closer together there.
    for step in np.unique(np.geomspace(1, run.total_steps, FRAMES).round().astype(int)):
        run.step(step - run.steps_done)
        charts = opening_charts(models, run.checkpoint())
        charts = [each._replace(title=f"{each.title}, step {step:,}") for each in charts]
        picture = Image.open(io.BytesIO(figures_file(charts, "png"))).convert("RGB")
        picture.thumbnail((WIDTH, WIDTH))
        frames.append(picture.quantize(COLOURS))
    durations = [*[FRAME_MS] * (len(frames) - 1), LAST_FRAME_MS]
    frames[0].save(ANIMATION, save_all=True, append_images=frames[1:], duration=durations, loop=0)


if __name__ == "__main__":
    main()

"""The codes of a network that adds on a clock, seen as waves and as a ring."""

import numpy as np

from arithnet.experiments.pca import Array, project
from arithnet.figures.data import Chart, Series
from arithnet.text.formatting import percent

STRONGEST = 5
CLEAR_RING, BLURRED_RING = 0.25, 0.33  # the spread of the radii; random codes have about 0.5


class ClockCodes:
    """A code for each number. The pictures use plain PCA, which looks for no wave or ring."""

    def __init__(self, codes: Array) -> None:
        self.numbers = np.arange(len(codes))
        self._points = project(codes, self.numbers).points[:, :2]
        self._shares = _shares_by_frequency(np.nan_to_num(codes.astype(float), posinf=0, neginf=0))

    @property
    def wave_share(self) -> float:
        """How much of the codes' variance is in their five strongest frequencies."""
        return float(np.sort(self._shares)[-STRONGEST:].sum())

    @property
    def ring_spread(self) -> float:
        """How much the distance from the centre varies, as a share of its mean. A ring has 0."""
        radii = np.hypot(*self._points.T)
        return float(radii.std() / radii.mean()) if radii.any() else 1.0

    def waves(self) -> Chart:
        """PC1 with the numbers in order of k × n, which makes a wave of k crests a single one."""
        modulus = len(self.numbers)
        crests = 1 + int(_shares_by_frequency(self._points[:, :1]).argmax())
        places = crests * self.numbers % modulus
        order = np.argsort(places, kind="stable")
        return Chart(
            "The codes' PC1, as a wave",
            [Series("", places[order], self._points[order, 0], "2")],
            f"each number × {crests}, on the clock",
            integer_x=True,
            y_label="PC1",
            name="wave",
        )

    def spectrum(self) -> Chart:
        bars = [
            Series("", [k, k], [0, 100 * s], "text") for k, s in enumerate(self._shares, start=1)
        ]
        return Chart(
            "The weights, wave by wave",
            bars,
            "crests around the clock",
            x_range=(0, len(bars) + 1),
            note=f"The {STRONGEST} strongest hold {percent(round(self.wave_share, 2))}.",
            integer_x=True,
            y_label="% of their variance",
            name="spectrum",
        )

    def ring(self, highlight: int | None = None) -> Chart:
        """A chart with each number at its code, in a colour for its size."""
        series = [
            Series(
                "", [x], [y], f"ramp{10 * n // len(self.numbers)}", False, f"{n:2}", f"code of {n}"
            )
            for n, (x, y) in enumerate(self._points)
        ]
        if highlight is not None and highlight < len(self.numbers):
            x, y = self._points[[highlight]].T
            series.append(Series(str(highlight), x, y, "highlight", False, "@"))
        reach = 1.1 * float(np.abs(self._points).max()) or 1.0
        shape = "No ring, so far or with this seed."
        if self.ring_spread < BLURRED_RING:
            shape = "A ring." if self.ring_spread < CLEAR_RING else "A blurred ring."
        return Chart(
            "Each number's code",
            series,
            "PC1",
            x_range=(-reach, reach),
            y_range=(-reach, reach),
            note=f"{shape} Radii vary by {percent(round(self.ring_spread, 2))}.",
            y_label="PC2",
            name="ring",
        )


def _shares_by_frequency(codes: Array) -> Array:
    """(numbers, size) -> the share of the variance at 1, 2, … crests around the clock."""
    power = np.square(np.abs(np.fft.rfft(codes, axis=0)[1:])).sum(axis=1)
    return np.asarray(power / (power.sum() or 1))

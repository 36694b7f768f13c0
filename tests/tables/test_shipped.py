"""The shipped tables agree with their sources, and with physics."""

import numpy as np
import pytest

from arithnet.tables.shipped import shipped_table

G, SUN = 6.674e-11, 1.9885e30


def columns(table, *names):
    return [shipped_table(table).find(name).values for name in names]


def test_boyles_pressures_are_his_inches_and_sixteenths():
    printed = [(117, 9), (87, 14), (70, 11), (58, 13), (44, 3), (35, 5), (29, 2)]
    (pressures,) = columns("boyle", "pressure")
    assert pressures.tolist() == [round(whole + parts / 16, 1) for whole, parts in printed]


def test_each_escape_velocity_follows_from_the_mass_and_the_diameter():
    mass, diameter, escape = columns("planets", "mass", "diameter", "escape")
    assert mass[-1] == 0.0130  # Pluto's, without its moon Charon
    assert escape == pytest.approx(np.sqrt(4 * G * mass * 1e21 / diameter) / 1e3, abs=0.06)


def test_each_year_follows_from_the_distance():
    distance, period = columns("planets", "distance", "period")
    seconds = 2 * np.pi * np.sqrt((distance * 1e9) ** 3 / (G * SUN))
    assert period == pytest.approx(seconds / 86_400, rel=0.01)

import subprocess
import sys

import numpy as np
import pytest
from scipy.optimize import curve_fit

import arithnet
from arithnet.errors import ArithnetError
from arithnet.laws.form import Form
from arithnet.laws.writing import with_uncertainty
from arithnet.tables.formula import FUNCTIONS, parse_formula
from tests.laws.labs import MORE_LABS, SIX_LABS, find_labs, judge_tables, laws_in_noise, table_of

T = np.linspace(0, 40, 15)
TEA = {"Time (s)": T, "Temp (°C)": 20 + 70 * np.exp(-T / 15) + np.resize([0.3, -0.2, -0.1], 15)}


def values(law):
    return {name: each["value"] for name, each in law.constants.items()}


def as_printed(formula, **inputs):
    return parse_formula(formula.partition("≈")[2]).values(inputs)[-1]


@pytest.mark.slow
def test_the_six_labs_are_found_and_their_uncertainties_are_honest():
    counts = find_labs(4)
    assert counts["first"] >= 0.9 * counts["tables"]
    assert counts["listed"] == counts["tables"]
    assert 0.5 < counts["covered"] / counts["constants"] < 0.85


@pytest.mark.slow
def test_pure_noise_gets_no_law():
    assert laws_in_noise(12) == 0


@pytest.mark.slow
def test_a_far_model_is_not_endorsed_and_a_true_form_is_not_condemned():
    counts = judge_tables(24, steps=300)
    assert counts["far"] > 20
    assert counts["endorsed"] <= 0.02 * counts["far"]
    assert counts["condemned"] <= 0.05 * counts["true"]
    assert counts["praised"] > 0.5 * counts["true"]


@pytest.mark.parametrize("name", MORE_LABS)
def test_other_forms_are_found_in_any_units(name):
    lab = MORE_LABS[name]
    table = table_of(lab, 25, 0.005, seed=1)
    law = arithnet.find_law({"x": table["x"] * 1e-9, "y": table["y"] * -1e20})
    assert law.form == f"y = {lab.form}"
    x = table["x"] * 1e-9
    spread = np.ptp(table["y"]) * 1e20
    assert law.predict(x) == pytest.approx(lab.truth(table["x"]) * -1e20, abs=0.01 * spread)
    assert as_printed(law.formula, x=x) == pytest.approx(law.predict(x), abs=0.003 * spread)


@pytest.mark.parametrize("sign", [1, -1])
def test_a_row_at_zero_is_ordinary_data(sign):
    t = np.arange(13) / 10
    law = arithnet.find_law({"t": t, "drop": (sign * 4.905 * t**2).round(3)})
    assert values(law) == pytest.approx({"a": sign * 4.905, "k": 2}, abs=2e-3)


def test_growth_by_the_year_is_counted_from_the_first():
    years = np.arange(2010, 2025)
    law = arithnet.find_law({"year": years, "price": (100 * 2 ** ((years - 2010) / 3)).round()})
    assert law.form == "price = A × exp((year − 2010) / tau)"
    assert (law.notes, law.warnings) == (["It doubles each time that year rises by 3."], [])


def test_a_line_and_a_root_that_the_rows_cannot_tell_apart_are_both_given():
    periods = [1.13, 1.29, 1.40, 1.56, 1.65, 1.78, 1.94, 2.04]
    law = arithnet.find_law({"L": range(30, 101, 10), "T": periods})
    assert {"a straight line", "a power law"} <= {law.name, *(each.name for each in law.rivals)}
    assert law.about_rivals.endswith("as near as you can to L = 170.")


def test_a_small_intercept_is_kept_so_that_the_slope_is_not_biased():
    x = np.arange(1.0, 13)
    y = 2 * x + 1 + np.random.default_rng(2).standard_normal(12)
    law = arithnet.find_law({"x": x, "y": y})
    assert [*values(law).values()] == pytest.approx(np.polyfit(x, y, 1))
    assert arithnet.find_law({"x": x, "y": 2 * x}).constants == {
        "a": {"value": 2, "uncertainty": 0}
    }


def test_a_wave_of_many_cycles_is_found():
    t = np.linspace(0, 1, 2000)
    law = arithnet.find_law({"t": t, "y": np.sin(120 * np.pi * t)})
    assert values(law) == pytest.approx({"A": 1, "omega": 120 * np.pi, "phi": 0, "c": 0})


def test_error_bars_that_are_somewhat_small_leave_the_law():
    table = table_of(SIX_LABS["pendulum"], 12, 0.02, seed=0) | {"u": [0.01] * 12}
    law = arithnet.find_law(table, y="y", error="u")
    assert (law.name, "times their error bars" in law.warnings[0]) == ("a power law", True)


def test_x_is_the_input_even_if_a_constant_has_its_heading():
    law = arithnet.find_law({"c (mol/L)": T, "A": 3 * T + 2}, law="m*x + c")
    assert values(law) == pytest.approx({"m": 3, "c0": 2})


def test_what_the_standard_forms_miss_is_grown():
    x = np.linspace(-3, 3, 30)
    law = arithnet.find_law(
        {"x": x, "y": x**3 - 2 * x + np.random.default_rng(0).normal(0, 0.1, 30)}
    )
    assert law.predict([6]) == pytest.approx([204], rel=0.03)


def test_a_pattern_that_no_form_has_gets_no_law():
    walk = np.random.default_rng(0).standard_normal(150).cumsum()
    with pytest.raises(ArithnetError, match="misses in a pattern"):
        arithnet.find_law({"x": range(150), "y": walk})


def test_a_large_table_is_fitted_to_every_row():
    table = table_of(SIX_LABS["spring"], 20_000, 0.05, seed=0)
    slope, intercept = np.polyfit(table["x"], table["y"], 1)
    assert values(arithnet.find_law(table)) == pytest.approx({"a": slope, "b": intercept})


def test_a_slip_that_hides_the_law_is_named_and_so_is_an_unused_column():
    current = [4.6, 9.1, 13.7, 182.8, 22.7, 27.4, 31.8, 36.5]
    with pytest.raises(ArithnetError, match="line 4 lies far from the rest"):
        arithnet.find_law({"V": range(1, 9), "I": current})
    length, width = np.random.default_rng(0).uniform(0.2, 2, (2, 12))
    with pytest.raises(ArithnetError, match="If 'width' matters too"):
        arithnet.find_law({"length": length, "width": width, "R": length / width**2})


def test_degrees_are_not_taken_for_radians():
    angles = np.arange(10.0, 90, 10)
    table = {"i (°)": angles, "r (°)": np.degrees(np.arcsin(np.sin(np.radians(angles)) / 1.5))}
    for law in ("asin(sin(x)/n)", "asin(sin(x*pi/180)/n)"):
        with pytest.raises(ArithnetError, match="is in degrees"):
            arithnet.find_law(table, law=law)
    law = arithnet.find_law(table, law="180/pi*asin(sin(x*pi/180)/n)")
    assert values(law) == pytest.approx({"n": 1.5})


def test_a_slip_in_one_row_is_named():
    table = table_of(SIX_LABS["spring"], 14, 0.005, seed=0)
    table["y"][5] += 3
    assert arithnet.find_law(table).warnings == ["Line 6 lies far from it. Check that row."]


@pytest.mark.parametrize("name", ["x", "Time", "time", "t", "Time (s)", "[Time (s)]"])
def test_a_named_law_is_the_least_squares_fit_whatever_its_input_is_called(name):
    best, covariance = curve_fit(
        lambda t, a, tau, c: a * np.exp(-t / tau) + c, T, TEA["Temp (°C)"], [50, 10, 10]
    )
    law = arithnet.find_law(TEA, law=f"A*exp(-{name}/tau) + c")
    assert law.form == "Temp (°C) = A × exp(−Time / tau) + c"
    assert [*values(law).values()] == pytest.approx(best, rel=1e-6)
    uncertainties = [each["uncertainty"] for each in law.constants.values()]
    assert uncertainties == pytest.approx(np.diag(covariance) ** 0.5, rel=1e-4)


def test_a_law_picks_its_own_columns():
    law = arithnet.find_law("planets", law="Escape = k*sqrt(mass/diameter)")
    assert law.predict([5.97, 12756]) == pytest.approx([11.2], rel=0.01)


@pytest.mark.parametrize(
    ("form", "true", "low", "high"),
    [
        ("A*sin(2*pi*x/T + p)", {"A": 3, "T": 0.004, "p": 1}, 0, 0.03),
        ("A/sqrt((x0^2 - x^2)^2 + (b*x)^2)", {"A": 5e6, "x0": 900, "b": 80}, 500, 1300),
        ("A*exp(-E/(8.314*x))", {"A": 1e9, "E": 5e4}, 280, 350),
        ("m/sqrt(1 - x^2/c^2)", {"m": 9.1e-31, "c": 3e8}, 1e7, 2.8e8),
    ],
)
def test_starts_are_found(form, true, low, high):
    x = np.linspace(low, high, 60)
    y = Form(form, ("x",)).at(true, x[:, None]) * np.random.default_rng(0).normal(1, 0.002, 60)
    assert values(arithnet.find_law({"x": x, "y": y}, law=form)) == pytest.approx(
        true, rel=0.1, abs=0
    )


def test_a_fixed_constant_stays_and_a_wrong_law_is_warned_of():
    law = arithnet.find_law(TEA, law="A*exp(-x/tau) + c", start={"tau": 20}, fix={"c": 0})
    assert law.constants["c"] == {"value": 0, "uncertainty": 0}
    assert "fit exponential decay to a level far better" in law.warnings[0]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"law": "a*b*x"}, "cannot decide a and b"),
        ({"law": "a*x + 0*b"}, "cannot decide b: it makes no difference"),
        ({"law": "ax + b"}, "from 'Time .s.', but has only ax and b"),
        ({"law": "ln(Temp) = a*x"}, "must be y alone"),
        ({"law": "1/Temp = a*x"}, "must be y alone"),
        ({"law": "A*exp(-t/T)"}, "t or T"),
        ({"law": "Ti = a*x"}, "left side may be 'Time"),
        ({"law": "a*x +"}, "a number is missing"),
        ({"law": "a*ln(x)"}, "no value at 0"),
        ({"law": "a*x", "start": {"tau": 1}}, "no constant 'tau'"),
        ({"law": "a*x + e", "fix": {"e": 1}}, "e is always 2.718"),
        ({"start": {"a": 1}}, "Give the 'law'"),
    ],
)
def test_a_law_that_cannot_be_fitted_gets_a_message(options, message):
    with pytest.raises(ArithnetError, match=message):
        arithnet.find_law(TEA, **options)


def test_a_fit_whose_constants_run_away_gets_a_message():
    with pytest.raises(ArithnetError, match=r"does not settle|cannot decide"):
        arithnet.find_law({"x": T, "y": 3 - T}, law="A*exp(-x/tau) + c", start={"tau": 10})


def test_error_bars_weight_the_rows_and_set_the_uncertainty():
    x, y = np.arange(1.0, 7), np.array([2.1, 3.9, 6.1, 8.0, 9.9, 15])
    bars = np.array([0.1, 0.1, 0.1, 0.1, 0.1, 5])
    (best,), covariance = curve_fit(lambda x, a: a * x, x, y, sigma=bars, absolute_sigma=True)
    cells = [f"{value} ± {bar}" for value, bar in zip(y, bars, strict=True)]
    for table, error in [({"x": x, "y": cells}, None), ({"x": x, "y": y, "u": bars}, "u")]:
        law = arithnet.find_law(table, y="y", law="a*x", error=error)
        assert law.constants["a"] == pytest.approx(
            {"value": best, "uncertainty": covariance[0, 0] ** 0.5}
        )
    narrow = arithnet.find_law({"x": x, "y": y, "u": bars / 100}, y="y", law="a*x", error="u")
    assert "times their error bars" in " ".join(narrow.warnings)
    with pytest.raises(ArithnetError, match="Line 1 has no error bar above 0"):
        arithnet.find_law({"x": x, "y": y, "u": x - 1}, y="y", error="u")


@pytest.mark.parametrize("name", FUNCTIONS)
def test_slopes_agree_with_small_steps(name):
    second = ", b" * (FUNCTIONS[name].nin - 1)
    form = Form(f"b*{name}(a*x{second}) - x^a/b + x % b", ("x",))
    x, at = np.array([[0.3], [0.9], [1.1]]), {"a": 0.8, "b": 0.5}
    steps = [(form.at(at | {k: at[k] + 1e-7}, x) - form.at(at, x)) / 1e-7 for k in at]
    assert pytest.approx(np.array(steps), abs=1e-4) == form.slopes(at, x, at).T


@pytest.mark.parametrize(
    "text", ["a - (b - x)", "a/(b*x)", "-a^2 + b", "a^b", "(a^x)^b", "x - a*b", "x + -a", "-(-a)*x"]
)
def test_a_written_formula_keeps_its_value_with_negative_constants(text):
    formula, named = parse_formula(text), {"a": -3.0, "b": -2.0, "x": 4.0}
    written = parse_formula(formula.written({"a": "-3", "b": "-2"}) + " + 0*x")
    assert written.values(named)[-1] == pytest.approx(formula.values(named)[-1])


@pytest.mark.parametrize(
    ("value", "uncertainty", "text"),
    [
        (9.8123, 0.0456, "9.812 ± 0.046"),
        (9.8123, 0.0996, "9.81 ± 0.10"),
        (7975.3, 123, "7980 ± 120"),
        (6.6261e-34, 2.1e-36, "(6.626 ± 0.021)e-34"),
        (-0.0001, 0.5, "0.00 ± 0.50"),
        (2.0, 1e-16, "2 ± 0"),
    ],
)
def test_a_constant_has_the_digits_that_its_uncertainty_allows(value, uncertainty, text):
    assert with_uncertainty(value, uncertainty) == text


def test_finding_a_law_loads_no_torch():
    code = "import sys, arithnet; arithnet.find_law('boyle'); sys.exit('torch' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code], check=False).returncode == 0

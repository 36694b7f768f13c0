"""The search for a law: fit the standard forms, grow a network for what they miss, and rank all."""

import math
from collections.abc import Iterable, Iterator
from contextlib import suppress

import numpy as np

from arithnet.laws.evidence import RULED_OUT, Evidence, pattern_of
from arithnet.laws.fitting import EXACT, GROWN, Law, NoFitError, Start, fit_law
from arithnet.laws.form import Form
from arithnet.laws.named import NamedLaw, fit_named
from arithnet.laws.sample import Noise, Sample
from arithnet.laws.standard_forms import (
    LINE,
    PROPORTION,
    StandardForm,
    in_usual_terms,
    numbered,
    standard_forms,
)
from arithnet.laws.starts import best_first

ROWS_SEARCHED = 500  # of a larger table. Only the best few forms are then fitted to every row
FORMS_REFITTED = 6
SPARE_ROWS = 5  # beyond a grown law's constants
DOUBTFUL = 1.5  # the significance of a pattern that is worth looking into
STANDARD_SHARE = 0.4  # of the work, as it is watched

Ranking = list[Law]  # the best first, unless the user named one


def search(sample: Sample, named: NamedLaw | None = None) -> Iterator[tuple[float, Ranking]]:
    """Yields the share of the work that is done, and the laws so far. It always repeats.

    A named law stays first. The standard forms are still fitted, to check it against.
    """
    first = [fit_named(named, sample)] if named else []
    some, laws = sample.at_most(ROWS_SEARCHED), list[Law]()
    forms = list(standard_forms(some))
    for count, (standard, form) in enumerate(forms, start=1):
        laws += _fit_standard(standard, form, some)
        yield STANDARD_SHARE * count / len(forms), first + _ranked(laws)

    grown = list[Law]()
    for done, grown in () if named else _grow_past(_ranked(laws)[0], some):
        yield STANDARD_SHARE + (0.99 - STANDARD_SHARE) * done, _ranked(laws + grown)
    constant, *others = laws + grown

    if some is not sample:
        best = [constant, *_ranked(others)[:FORMS_REFITTED]]
        starts = [{law.noise: law.as_start()} for law in best]
        constant, *others = (law for each in starts for law in _fitted(each, sample))
    yield 1, first + _with_intercept(_ranked(_tidied(law, sample) for law in (constant, *others)))


@np.errstate(all="ignore")
def _fit_standard(standard: StandardForm, form: Form, sample: Sample) -> list[Law]:
    """Its law, or none if it cannot be fitted to these rows."""
    has_enough_rows = len(form.constants) <= max(len(sample.y) - 2, 2)
    if not has_enough_rows or not all(map(len, standard.tries.values())):
        return []
    # A power's factor and exponents are so tangled, unless x is near 1, that a fit would crawl.
    exponents = [name for name in standard.tries if name.startswith("k")]
    units = np.abs(sample.x).max(0) if exponents else np.ones(1)
    scaled, starts = sample._replace(x=sample.x / units), {}
    for noise in sample.noises:
        tries = best_first(form, standard.tries, scaled, noise)
        values = {name: float(each[0]) for name, each in tries.items()}
        starts[noise] = Start(standard.name, form, values, charge=standard.charge)
    laws = _fitted(starts, scaled)
    if laws and exponents:
        values, noise = laws[0].values, laws[0].noise
        factor = values["a"] / np.prod(units ** np.array([values[k] for k in exponents]))
        laws = _fitted({noise: starts[noise]._replace(values=values | {"a": factor})}, sample)
    return [law._replace(values=in_usual_terms(law.values)) for law in laws]


def _grow_past(standard: Law, sample: Sample) -> Iterator[tuple[float, list[Law]]]:
    """Yields the share of the work that is done, and any grown law that deserves a place."""
    if standard.scatter <= EXACT:
        return
    significance = pattern_of(standard, sample).significance
    # With one input, a standard form that leaves only noise is seldom beaten.
    work = 1 if sample.x.shape[1] > 1 or significance > DOUBTFUL else 0.2
    # The misses of a wrong form often look proportional, so then they say nothing of the noise.
    noise = sample.noises[0] if significance > DOUBTFUL else standard.noise
    first = list[Law]()
    for done, first in _grown(standard, sample, noise, work):
        yield 0.7 * done, first
    if (preferred := _ranked([standard, *first])[0].noise) != noise:
        for done, second in _grown(standard, sample, preferred, work / 2):
            yield 0.7 + 0.3 * done, _ranked(first + second)[:1]


def _grown(
    standard: Law, sample: Sample, noise: Noise, work: float
) -> Iterator[tuple[float, list[Law]]]:
    from arithnet.laws.growth.search import grow  # only now: --help need not wait for scipy

    inputs, grown, latest = numbered("x", sample.x.shape[1]), list[Law](), None
    for done, found in grow(sample.x, sample.y, sample.sigmas(noise), work):
        if found and found != latest:
            latest = found
            start = Start(GROWN, Form(found.form, inputs), found.values, charge=found.charge)
            laws = _fitted(dict.fromkeys(sample.noises, start), sample)
            grown = [law for law in laws if inputs[1:] or _replaces(law, standard, sample)] or grown
        yield done, grown


def _replaces(grown: Law, standard: Law, sample: Sample) -> bool:
    """Whether a grown law mends a real fault of the standard one, and does not just bend more."""
    rows, evidence = len(sample.y), Evidence(sample, [standard])
    if rows < len(grown.values) + SPARE_ROWS:
        return False
    if pattern_of(grown, sample).is_real and not evidence.is_too_rough:
        return False
    is_in_doubt = evidence.pattern.significance > DOUBTFUL
    margin = RULED_OUT if is_in_doubt else rows * math.log(10**2)  # misses ten times as small
    return grown.score < standard.score - margin


def _with_intercept(ranking: Ranking) -> Ranking:
    """A line goes before a proportion. To take a small intercept for 0 would bias the slope."""
    best, lines = ranking[0], [law for law in ranking if law.name == LINE]
    if best.name != PROPORTION or best.scatter <= EXACT or not lines:
        return ranking
    return [lines[0]._replace(score=best.score), *(law for law in ranking if law.name != LINE)]


def _tidied(law: Law, sample: Sample) -> Law:
    """A law that is exact loses what is only the computer's rounding."""
    if law.scatter > EXACT:
        return law
    effects = np.abs(law.form.slopes(law.values, sample.x, law.values)).max(0)
    values = {
        name: float(f"{value:.10g}") if abs(value) * effect > EXACT * sample.size else 0.0
        for (name, value), effect in zip(law.values.items(), effects, strict=True)
    }
    is_as_good = np.allclose(law.form.at(values, sample.x), sample.y, 0, 1e-8 * sample.size)
    return (
        law._replace(values=values, uncertainties=dict.fromkeys(values, 0.0)) if is_as_good else law
    )


class LawSearch:
    """A search that is taken a little further at a time, so that it can be watched."""

    def __init__(self, sample: Sample, named: NamedLaw | None = None) -> None:
        self.sample, self._steps = sample, search(sample, named)
        self.done, self.evidence = 0.0, Evidence(sample, [])
        self.advance_to(1e-9)

    def advance_to(self, share: float) -> Evidence:
        while self.done < min(share, 1):
            self.done, ranking = next(self._steps)
            self.evidence = Evidence(self.sample, ranking)
        return self.evidence


def _fitted(starts: dict[Noise, Start], sample: Sample) -> list[Law]:
    """One form's law for the kind of noise that suits it best, or none if it cannot be fitted."""
    laws = []
    for noise, start in starts.items():
        with suppress(NoFitError):
            laws.append(fit_law(start, sample, noise))
    return _ranked(laws)[:1]


def _ranked(laws: Iterable[Law]) -> Ranking:
    return sorted(laws, key=lambda law: law.score)

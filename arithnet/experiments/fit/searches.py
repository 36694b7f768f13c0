"""A run's two searches for the law: in the seen rows for the test, then in all for the answer."""

from collections.abc import Mapping

from arithnet.experiments.fit.examples import Examples
from arithnet.experiments.fit.stored_laws import as_attributes, stored_rankings
from arithnet.inside.problems import Array
from arithnet.laws.evidence import Evidence
from arithnet.laws.fitting import NoFitError
from arithnet.laws.named import NamedLaw
from arithnet.laws.report import FoundLaw
from arithnet.laws.search import LawSearch


class Searches:
    """`seen` is what the seen rows show so far, and `whole` what all do, once the run is over."""

    def __init__(self, examples: Examples, named: NamedLaw | None) -> None:
        self._examples, sample = examples, examples.rows.sample
        self._searches = [LawSearch(sample, named)]
        self.why_untested = ""
        if len(examples.unseen):
            try:
                self._searches.insert(0, LawSearch(sample.take(examples.seen), named))
            except NoFitError as error:
                self.why_untested = f"law sits out of the test. On the seen rows alone: {error}"
        self.seen: Evidence | None = None
        self.whole: Evidence | None = None
        self.advance_to(0)

    def advance_to(self, share: float) -> None:
        if self.whole:
            return
        count = len(self._searches)
        found = [each.advance_to(share * count - at) for at, each in enumerate(self._searches)]
        self.seen = None if self.why_untested else found[0]
        self.whole = found[-1] if share >= 1 else None

    @property
    def tested(self) -> FoundLaw | None:
        """The best from the seen rows, even if that is only a constant."""
        seen = self.seen
        return FoundLaw(seen.first, seen, self._examples.rows.names) if seen else None

    @property
    def reported(self) -> FoundLaw | None:
        whole = self.whole
        return (
            FoundLaw(whole.law, whole, self._examples.rows.names) if whole and whole.law else None
        )

    def attributes(self) -> dict[str, Array]:
        """The laws to store. Until the end only the one to draw is kept, as a search repeats."""
        seen, whole = (each.ranking if each else [] for each in (self.seen, self.whole))
        return as_attributes(seen if whole else seen[:1], whole)

    def restore(self, attributes: Mapping[str, Array], share: float) -> None:
        seen, whole = stored_rankings(attributes, self._examples.rows.x)
        if whole:
            sample = self._examples.rows.sample
            self.seen = Evidence(sample.take(self._examples.seen), seen) if seen else None
            self.whole = Evidence(sample, whole)
        self.advance_to(share)

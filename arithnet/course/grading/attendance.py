"""Matching the names on hand-ins with those on a roster."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from difflib import SequenceMatcher

from arithnet.course.students.names import NameKey, exact_key, loose_keys
from arithnet.errors import quote

MIN_LIKENESS = 0.85
MAX_SUGGESTED_AMONG = 1000


class Attendance:
    """Who has handed in, who is missing, and which names need a teacher's eye."""

    def __init__(self, handed_in: Sequence[str], roster: Sequence[str]) -> None:
        self._handed_in, self._roster = handed_in, roster
        self._listed = Counter(map(exact_key, roster))
        self._spellings: dict[NameKey, set[NameKey]] = defaultdict(set)
        for name in roster:
            for key in loose_keys(name):
                self._spellings[key].add(exact_key(name))
        self._received = Counter(key for name in handed_in for key in self._identities(name))

    def _entries(self, name: str) -> set[NameKey]:
        """The roster's entries that a name may be: its exact one, or else those spelt alike."""
        if exact_key(name) in self._listed:
            return {exact_key(name)}
        return {entry for key in loose_keys(name) for entry in self._spellings.get(key, ())}

    def _identities(self, name: str) -> set[NameKey]:
        entries = self._entries(name)
        return entries if len(entries) == 1 else {("?", *key) for key in loose_keys(name)}

    def missing(self) -> list[str]:
        """The roster's names with no hand-in. Of two namesakes with one hand-in, one is missing."""
        left, missing = self._received.copy(), []
        for name in self._roster:
            left[exact_key(name)] -= 1
            if left[exact_key(name)] < 0:
                missing.append(name)
        return missing

    def roster_rows(self) -> list[int | None]:
        """For each hand-in, then each missing student, their row of the roster, if sure."""
        places: dict[NameKey, list[int]] = defaultdict(list)
        for at, name in enumerate(self._roster):
            places[exact_key(name)].append(at)
        matches = ([at for key in self._entries(n) for at in places[key]] for n in self._handed_in)
        rows = [found[0] if len(found) == 1 else None for found in matches]
        for key in map(exact_key, self.missing()):
            rows.append(None if self._received[key] else places[key].pop(0))
        return rows

    def is_duplicate(self, name: str) -> bool:
        return any(self._received[key] > 1 for key in self._identities(name))

    def is_stranger(self, name: str) -> bool:
        return bool(self._roster) and not self._entries(name)

    def has_namesake(self, name: str) -> bool:
        return sum(self._listed[entry] for entry in self._entries(name)) > 1

    def warnings(self) -> Iterator[str]:
        strangers = [*filter(self.is_stranger, self._handed_in)]
        missing = self.missing()[:MAX_SUGGESTED_AMONG]
        near = {name: [each for each in missing if _are_near(name, each)] for name in strangers}
        if strangers and len(strangers) == len(self._handed_in):
            yield (
                f"No hand-in matches the roster, whose first name is {quote(self._roster[0])}."
                + (
                    ""
                    if len(exact_key(self._roster[0])) > 1 and any(near.values())
                    else " If that is not a whole name, give the right headings with --name-column."
                )
            )
        for name, guesses in near.items():
            if guesses:
                listed = " or ".join(map(quote, guesses[:3]))
                yield f"{quote(name)} is not on the roster. Is it {listed}?"


def _are_near(one: str, other: str) -> bool:
    """Whether one name is part of the other, or a slip away from it."""
    a, b = (max(loose_keys(name), key=len) for name in (one, other))
    if set(a) <= set(b) or set(b) <= set(a):
        return True
    letters = SequenceMatcher(None, " ".join(a), " ".join(b))
    return letters.quick_ratio() >= MIN_LIKENESS and letters.ratio() >= MIN_LIKENESS

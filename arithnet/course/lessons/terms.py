"""Finding, in text on a screen, the terms and settings that have an explanation."""

import re
from collections.abc import Iterator, Mapping

from arithnet.experiments import catalogue
from arithnet.experiments.settings import SEED

# Other words on screen for a glossary's term.
_ALSO_CALLED = {
    "rate": "learning rate",
    "card": "quantity card",
    "reader": "digit reader",
    "snapped": "snapping",
    "PC1": "PCA",
    "PC2": "PCA",
    "latent": "latent space",
    "trained": "training",
    "diverged": "diverge",
}


def explanations(experiment: str, with_settings: bool) -> dict[str, str]:
    """What each word means. Settings have everyday names, so they count only where asked for."""
    from arithnet.course.lessons.library import glossary  # slow, and the first screen needs none

    meanings = {term: f"{term}: {meaning}" for term, meaning in glossary().items()}
    meanings |= {word: meanings[term] for word, term in _ALSO_CALLED.items()}
    for name, kind, help in (*catalogue.find(experiment).defaults.declared().values(), SEED):
        if with_settings or "_" in name:
            meanings[name] = f"{name}: {help} ({kind.allowed})."
    return {word.casefold(): meaning for word, meaning in meanings.items()}


def find_terms(line: str, meanings: Mapping[str, str]) -> Iterator[tuple[int, str, str]]:
    """Where each term starts, its letters as they stand, and what it means. Plurals count."""
    words = "|".join(map(re.escape, sorted(meanings, key=lambda word: -len(word))))
    for found in re.finditer(rf"(?<![\w-])({words})(?:e?s)?(?![\w-])", line, re.IGNORECASE | re.A):
        yield found.start(), found[0], meanings[found[1].casefold()]

"""The glossary, and finding its terms and the settings' names in text on a screen."""

import re
from collections.abc import Iterator, Mapping

from arithnet.experiments import catalogue
from arithnet.experiments.settings import SEED
from arithnet.storage.paths import shipped_folder
from arithnet.storage.text import read_text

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


def glossary() -> dict[str, str]:
    entries = read_text(shipped_folder("lessons") / "glossary.md").split("\n- **")[1:]
    pairs = (entry.split("**:", 1) for entry in entries)
    return {term: " ".join(meaning.split()) for term, meaning in pairs}


def explanations(experiment: str, with_settings: bool) -> dict[str, str]:
    """What each word means. Settings have everyday names, so they count only where asked for."""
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

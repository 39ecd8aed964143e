"""What depends on the language. Each language is one TOML file in this folder."""

import re
import tomllib
from collections.abc import Sequence
from contextlib import suppress
from functools import cache, lru_cache
from pathlib import Path
from typing import Any

import simplemma
from spacy.util import get_lang_class

from ..offsets import Offsets

# spaCy's code for any language.
ANY = "xx"
_FOLDER = Path(__file__).parent
_CLAUSE_CHARACTERS = 150


def languages() -> list[str]:
    return sorted(path.stem for path in _FOLDER.glob("*.toml") if path.stem != ANY)


@cache
def language_data(lang: str) -> dict[str, Any]:
    if lang != ANY and lang not in languages():
        return language_data(ANY)
    own = tomllib.loads((_FOLDER / f"{lang}.toml").read_text(encoding="utf-8"))
    return own if lang == ANY else language_data(ANY) | own


@cache
def stop_words(lang: str) -> set[str]:
    return get_lang_class(lang).Defaults.stop_words


@lru_cache(maxsize=200_000)
def lemma(words: str, lang: str) -> str:
    """The lower-case dictionary form of a word, or of each word of a phrase."""
    plain = words.lower().split()
    with suppress(ValueError):  # A language that has no dictionary.
        plain = [simplemma.lemmatize(word, lang).lower().replace("_", "") for word in plain]
    return " ".join(plain)


def action_lemma(text: str, action: Offsets, lang: str) -> str:
    """With a separable verb's particle put back, whether or not the span reaches it."""
    own, rules = text[slice(*action)], language_data(lang)
    if rules["particles"]:
        verb, *rest = own.lower().split()
        clause = re.split(
            r"[,;:!?()\n]|\.(?!\d)", text[action[1] : action[1] + _CLAUSE_CHARACTERS]
        )[0]
        for particle in rest[-1:] or _closing_words(
            clause.lower().split(), rules["after_particle"]
        ):
            if particle in rules["particles"] and simplemma.is_known(particle + verb, lang):
                return lemma(particle + verb, lang)
    return lemma(own, lang)


def _closing_words(words: Sequence[str], followers: Sequence[str]) -> list[str]:
    return [
        word for word, after in zip(words, [*words[1:], None]) if not after or after in followers
    ]

"""What depends on the language. Each language is one TOML file in this folder."""

import tomllib
from functools import cache, lru_cache
from pathlib import Path
from typing import Any

import simplemma
from spacy.util import get_lang_class

from ..errors import InputError

_FOLDER = Path(__file__).parent


def languages() -> list[str]:
    return sorted(path.stem for path in _FOLDER.glob("*.toml"))


@cache
def language_data(lang: str) -> dict[str, Any]:
    if lang not in languages():
        raise InputError(f"No data for the language '{lang}'. Choose from: {languages()}.")
    return tomllib.loads((_FOLDER / f"{lang}.toml").read_text(encoding="utf-8"))


def stop_words(lang: str) -> set[str]:
    return get_lang_class(lang).Defaults.stop_words


@lru_cache(maxsize=200_000)
def lemma(words: str, lang: str) -> str:
    """The lower-case dictionary form of a word, or of each word of a phrase."""
    return " ".join(simplemma.lemmatize(word, lang).lower() for word in words.lower().split())

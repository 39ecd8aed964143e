"""How alike two mentions are spelled."""

from collections.abc import Callable, Sequence
from functools import lru_cache
from typing import Any

import numpy as np
import textdistance
from rapidfuzz import fuzz, process
from rapidfuzz.distance import JaroWinkler, Levenshtein, Prefix
from torch import Tensor

from ...events.mentions import mentions_of
from ..columns import distinct_rows
from ..table import MentionTable


@lru_cache(500_000)
def _mlipns(one: str, other: str) -> float:
    return textdistance.mlipns.similarity(one, other)


def _dice(one: str, other: str) -> float:
    ones, others = _bigrams(one), _bigrams(other)
    return 2 * len(ones & others) / (len(ones) + len(others))


@lru_cache(50_000)
def _bigrams(text: str) -> frozenset[tuple[str, str]]:
    return frozenset(zip(f" {text}", f"{text} "))


_MEASURES: dict[str, Callable[..., Any]] = {
    "levenshtein": Levenshtein.normalized_similarity,
    "edits": Levenshtein.distance,
    "jaro_winkler": JaroWinkler.similarity,
    "prefix": Prefix.similarity,
    "words": fuzz.token_set_ratio,
    "mlipns": lambda one, other, **_: _mlipns(one, other),
    "dice": lambda one, other, **_: _dice(one, other),
}


def mention_strings(table: MentionTable, name: str) -> Sequence[str]:
    """`text` or `lemma` of the action; its `extent`; or its arguments of one kind, which may be
    empty."""
    if name in ("text", "lemma"):
        return table.lemmas if name == "lemma" else table.texts
    mentions = mentions_of(table.articles)
    if name == "extent":
        return [mention.extent for mention in mentions]
    return [" ".join(text for _, text in mention.arguments(name)) for mention in mentions]


def numbered_strings(table: MentionTable, name: str) -> tuple[np.ndarray, Tensor]:
    """The distinct strings in lower case, and each mention's number among them."""

    def build() -> tuple[np.ndarray, Tensor]:
        plain = [" ".join(text.lower().split()) for text in mention_strings(table, name)]
        strings, numbers = np.unique(np.array(plain, object), return_inverse=True)
        return strings, table.tensor(numbers)

    return table.column(("strings", name), build)


def distinct_strings(
    table: MentionTable, name: str, left: Tensor, right: Tensor
) -> tuple[np.ndarray, np.ndarray, Tensor]:
    """The two sides of each distinct pair of strings, and the way back to the pairs."""
    strings, numbers = numbered_strings(table, name)
    ones, others, inverse = distinct_rows(numbers[left], numbers[right], ordered=False)
    return strings[ones.cpu().numpy()], strings[others.cpu().numpy()], inverse


class StringFeatures:
    """`measures` maps a kind of string to the names of measures. Equality is always included."""

    def __init__(self, measures: dict[str, list[str]]) -> None:
        self.measures = measures

    def __call__(self, table: MentionTable, left: Tensor, right: Tensor) -> dict[str, Tensor]:
        values: dict[str, Tensor] = {}
        for name, measures in sorted(self.measures.items()):
            ones, others, inverse = distinct_strings(table, name, left, right)
            found = {f"same_{name}": ones == others}
            for measure in measures:
                found[f"{name}_{measure}"] = process.cpdist(
                    ones.tolist(), others.tolist(), scorer=_MEASURES[measure], dtype=np.float32
                )
            known = (ones != "") & (others != "")
            values |= {
                key: table.tensor(np.where(known, x, np.float32("nan")))[inverse]
                for key, x in found.items()
            }
        return values

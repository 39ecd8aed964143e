"""Words as numbered terms, and how much each tells."""

import json
import zlib
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from functools import lru_cache

import numpy as np

from ..lang import lemma, stop_words


def term_id(name: str) -> int:
    """A positive number that fits 31 bits. 0 stands for a word that tells nothing."""
    return zlib.crc32(name.encode()) % (2**31 - 2) + 1


@lru_cache(maxsize=500_000)
def word_term(word: str, lang: str, is_number: bool) -> int:
    plain = word.lower().replace("’", "'")
    if is_number:
        return term_id(plain.replace(",", ""))
    if plain in stop_words(lang) or not any(map(str.isalnum, plain)):
        return 0
    return term_id(lemma(plain.replace(".", ""), lang))


class TermWeights:
    """Inverse document frequencies. A term that is not listed is rare."""

    def __init__(self, weights: Mapping[int, float], rare: float) -> None:
        self.terms = np.array([0, *sorted(weights)])
        self.values = np.array([0.0, *(weights[term] for term in self.terms[1:])], np.float32)
        self.rare = rare

    @classmethod
    def fit(cls, corpora: Sequence[Sequence[Iterable[int]]], least: int = 1) -> "TermWeights":
        """Each corpus is the terms of its stories, and all corpora count alike."""
        shares: Counter[int] = Counter()
        stories: Counter[int] = Counter()
        for corpus in corpora:
            counts = Counter(int(term) for story in corpus for term in set(story) if term)
            stories.update(counts)
            shares.update({t: n / len(corpus) / len(corpora) for t, n in counts.items()})
        floor = 1 / max(sum(map(len, corpora)), 1)
        kept = {term: share for term, share in shares.items() if stories[term] >= least}
        weights = {t: round(float(np.log1p(1 / (share + floor))), 2) for t, share in kept.items()}
        return cls(weights, round(float(np.log1p(1 / floor)), 2))

    def __call__(self, terms: np.ndarray) -> np.ndarray:
        at = np.searchsorted(self.terms, terms).clip(max=len(self.terms) - 1)
        return np.where(self.terms[at] == terms, self.values[at], np.float32(self.rare))

    def to_bytes(self) -> bytes:
        values = [round(value, 2) for value in self.values[1:].tolist()]
        listed = {"terms": self.terms[1:].tolist(), "weights": values, "rare": self.rare}
        return json.dumps(listed).encode()

    @classmethod
    def from_bytes(cls, data: bytes) -> "TermWeights":
        listed = json.loads(data)
        return cls(dict(zip(listed["terms"], listed["weights"])), listed["rare"])

"""Finding near-duplicate articles, such as one wire story in many papers, by MinHash."""

from collections.abc import Sequence

import numpy as np

from ..resolution.articles import Article
from ..resolution.hierarchical import components

_HASHES = 48
_BAND = 3
# The least share of word triples that two copies have in common.
_OVERLAP = 0.6
_MULTIPLIERS = np.random.RandomState(0).randint(1, 2**62, (_HASHES, 1), np.uint64) * 2 + 1


def _signature(article: Article) -> np.ndarray:
    terms = np.r_[article.terms[article.terms > 0], 1, 1, 1].astype(np.uint64)
    triples = (terms[:-2] * 1_000_003 + terms[1:-1]) * 1_000_003 + terms[2:]
    return (_MULTIPLIERS * triples[:-1][:5000]).min(axis=1, initial=2**64 - 1)


def mark_duplicates(articles: Sequence[Article]) -> None:
    """Sets each article's `original`."""
    if not articles:
        return
    signatures, pairs = np.array([_signature(article) for article in articles]), []
    for band in signatures.reshape(len(articles), -1, _BAND).sum(axis=2).T:
        _, first, bucket = np.unique(band, return_index=True, return_inverse=True)
        alike = np.flatnonzero((signatures == signatures[first[bucket]]).mean(axis=1) >= _OVERLAP)
        pairs.append(np.stack([alike, first[bucket][alike]], axis=1))
    originals: dict[int, str] = {}
    for article, group in zip(articles, components(len(articles), np.vstack(pairs)).tolist()):
        article.original = originals.setdefault(group, article.id or "")

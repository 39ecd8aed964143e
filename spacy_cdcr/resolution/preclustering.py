"""Grouping documents first, so that only mentions within a group are compared."""

from collections.abc import Callable, Sequence

import numpy as np

from .pairs import distinct_pairs
from .protocols import Candidates
from .table import MentionTable


class WithinGroups:
    """Any candidates, cut to the pairs within each group. `groups` numbers the documents."""

    def __init__(
        self, candidates: Candidates, groups: Callable[[MentionTable], np.ndarray]
    ) -> None:
        self.candidates, self.groups = candidates, groups

    def __call__(self, table: MentionTable, among: np.ndarray) -> np.ndarray:
        group = table.column(("groups", self.groups), lambda: self.groups(table))[table.doc[among]]
        parts = [self.candidates(table, among[group == number]) for number in np.unique(group)]
        return distinct_pairs(*np.vstack(parts).T)


def each_document(table: MentionTable) -> np.ndarray:
    return np.arange(len(table.articles))


def tfidf_points(texts: Sequence[str]) -> np.ndarray:
    """Points with the distances of the texts' TF-IDF vectors, in as few dimensions as texts."""
    from sklearn.feature_extraction.text import TfidfVectorizer

    vectors = TfidfVectorizer(token_pattern=r"\S*\w\S*|^").fit_transform(texts)
    values, axes = np.linalg.eigh((vectors @ vectors.T).toarray())
    return axes * np.sqrt(values.clip(0))


def term_texts(table: MentionTable) -> list[str]:
    return [" ".join(map(str, a.terms[a.terms > 0].tolist())) for a in table.articles]


def k_means(table: MentionTable) -> np.ndarray:
    """Of the k-means clusterings for every k, the one with the best silhouette."""
    from sklearn.cluster import KMeans
    from sklearn.metrics import silhouette_score

    points = tfidf_points(term_texts(table))
    distinct = len(np.unique(points.round(4), axis=0))
    tried = (KMeans(k, n_init=1, random_state=0).fit_predict(points) for k in range(2, distinct))
    return max(
        tried,
        key=lambda labels: silhouette_score(points, labels),
        default=np.zeros(len(points), int),
    )


PRECLUSTERERS = {"k-means": k_means, "document": each_document}

"""The lemma baselines of Bugert et al. 2021, section 6.2."""

from collections.abc import Callable
from functools import partial

import numpy as np
import torch
from scipy.cluster import hierarchy
from scipy.spatial.distance import pdist

from ..resolution.features.levels import hours_by_level
from ..resolution.preclustering import term_texts, tfidf_points
from ..resolution.table import MentionTable
from ..resolution.terms import TermWeights
from ..training.corpus import Corpus, gold_events
from .metrics import label_scores


def plain_table(corpus: Corpus) -> MentionTable:
    return MentionTable([item.article for item in corpus], TermWeights({}, 1), torch.device("cpu"))


def same_lemma(table: MentionTable, groups: np.ndarray | None = None) -> np.ndarray:
    """An event for each lemma within each group of documents."""
    return table.lemma_terms + (0 if groups is None else groups[table.doc].astype(np.int64) << 32)


def _text_distances(table: MentionTable) -> np.ndarray:
    return pdist(tfidf_points(term_texts(table)), "sqeuclidean") / 2


def _hour_distances(table: MentionTable) -> np.ndarray:
    """Between documents' first time expressions, or failing that their publication dates."""
    levels, hours = hours_by_level(table), np.full(len(table.articles), np.nan)
    hours[table.doc] = np.where(
        np.isnan(levels["document"]), levels["publication"], levels["document"]
    )
    return np.nan_to_num(pdist(hours[:, None]), nan=1e9)


def _tuned(
    distances: Callable[[MentionTable], np.ndarray], cuts: np.ndarray, train: Corpus, test: Corpus
) -> tuple[np.ndarray, float]:
    """Documents are clustered at the cut that gives the best LEA F1 on train."""

    def cutter(corpus: Corpus) -> Callable[[float], np.ndarray]:
        table = plain_table(corpus)
        tree = hierarchy.average(distances(table))
        return lambda cut: same_lemma(table, hierarchy.fcluster(tree, cut, "distance"))

    on_train, gold = cutter(train), gold_events(train)
    best = max(cuts.tolist(), key=lambda cut: label_scores(gold, on_train(cut))["lea"]["f"])
    return cutter(test)(best), best


# Each takes train and test, and gives the test's events and the cut that it chose.
BASELINES: dict[str, Callable[[Corpus, Corpus], tuple[np.ndarray, float | None]]] = {
    "lemma": lambda train, test: (same_lemma(plain_table(test)), None),
    "lemma-delta": partial(_tuned, _text_distances, np.arange(0.05, 1, 0.025).round(3)),
    "lemma-time": partial(
        _tuned, _hour_distances, np.array([0, *2 ** np.arange(2, 14, 0.5).round(1)])
    ),
}

"""Coreference metrics: MUC, B³ and CEAFe as in Pradhan et al. 2014, and LEA (Moosavi and Strube
2016). A clustering maps each mention to its event. The two sides may differ in their mentions."""

from collections import Counter
from collections.abc import Callable, Hashable, Mapping, Sequence
from typing import Any

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import min_weight_full_bipartite_matching

Clustering = Mapping[Any, Hashable]


def coreference_scores(
    key: Clustering, response: Clustering, *, singletons: bool = True
) -> dict[str, Any]:
    """`muc`, `b_cubed`, `ceaf_e` and `lea`, each `{p, r, f}`, and `conll`, all from 0 to 1."""
    if not singletons:
        key, response = _without_singletons(key), _without_singletons(response)
    (rows, key_sizes), (columns, response_sizes) = _numbered(key), _numbered(response)
    common = [mention for mention in key if mention in response]
    cells = [rows[m] for m in common], [columns[m] for m in common]
    shape = len(key_sizes), len(response_sizes)
    shared = sparse.coo_array((np.ones(len(common)), cells), shape=shape)
    shared.sum_duplicates()
    recalls: dict[str, Callable[..., float]] = {
        "muc": _muc,
        "b_cubed": _b_cubed,
        "ceaf_e": _ceaf_e,
        "lea": _lea,
    }
    scores: dict[str, Any] = {
        name: with_f(
            recall(shared.T, response_sizes, key_sizes), recall(shared, key_sizes, response_sizes)
        )
        for name, recall in recalls.items()
    }
    scores["conll"] = sum(scores[name]["f"] for name in ("muc", "b_cubed", "ceaf_e")) / 3
    return scores


def label_scores(gold: np.ndarray, labels: np.ndarray) -> dict[str, Any]:
    """From two arrays of event numbers. Mentions whose gold event is -1 are left out."""
    return coreference_scores(*(dict(enumerate(x[gold >= 0].tolist())) for x in (gold, labels)))


def with_f(precision: float, recall: float) -> dict[str, float]:
    return {"p": precision, "r": recall, "f": ratio(2 * precision * recall, precision + recall)}


def set_scores(found: set[Any], right: set[Any]) -> dict[str, float]:
    hits = len(found & right)
    return with_f(ratio(hits, len(found)), ratio(hits, len(right)))


def placed_rightly(gold: Sequence[object], found: Sequence[object]) -> np.ndarray:
    """Whether each mention corefers with at least half of the rest of its event or, where it is
    alone, with nothing."""
    right, sizes, shared = Counter(gold), Counter(found), Counter(zip(gold, found))
    return np.array(
        [
            right[g] == 1 if sizes[f] == 1 else 2 * (shared[g, f] - 1) >= sizes[f] - 1
            for g, f in zip(gold, found)
        ]
    )


def calibration_error(confidences: np.ndarray, right: np.ndarray, bins: int = 10) -> float:
    """The mean distance between confidence and accuracy, over bins of equal width."""
    chosen = np.minimum(confidences * bins, bins - 1).astype(int)
    return ratio(np.abs(np.bincount(chosen, confidences - right)).sum(), len(right))


def ratio(part: Any, whole: Any) -> float:
    return float(part / whole) if whole else 0.0


def _without_singletons(clustering: Clustering) -> Clustering:
    sizes = Counter(clustering.values())
    return {mention: event for mention, event in clustering.items() if sizes[event] > 1}


def _numbered(clustering: Clustering) -> tuple[dict[Any, int], np.ndarray]:
    sizes = Counter(clustering.values())
    numbers = {event: number for number, event in enumerate(sizes)}
    return {m: numbers[event] for m, event in clustering.items()}, np.array(list(sizes.values()))


# Each metric is written as recall. Precision is the same with the two sides swapped.


def _muc(shared: sparse.coo_array, sizes: np.ndarray, others: np.ndarray) -> float:
    return ratio((shared.data - 1).sum(), (sizes - 1).sum())


def _b_cubed(shared: sparse.coo_array, sizes: np.ndarray, others: np.ndarray) -> float:
    return ratio((shared.data**2 / sizes[shared.row]).sum(), sizes.sum())


def _ceaf_e(shared: sparse.coo_array, sizes: np.ndarray, others: np.ndarray) -> float:
    if not shared.nnz:
        return 0.0
    similarity = 2 * shared.data / (sizes[shared.row] + others[shared.col])
    # The solver must match every row, so each has a stand-in of its own, at the cost of no match.
    real = sparse.coo_array((2 - similarity, (shared.row, shared.col)), shape=shared.shape)
    costs = sparse.hstack([real, 2 * sparse.identity(len(sizes))], format="csr")
    rows, columns = min_weight_full_bipartite_matching(costs)
    return ratio((2 - costs[rows, columns]).sum(), len(sizes))


def _lea(shared: sparse.coo_array, sizes: np.ndarray, others: np.ndarray) -> float:
    size = sizes[shared.row]
    links = shared.data * (shared.data - 1) / np.maximum(size - 1, 1)
    # A singleton has one link, to itself, which only a singleton reproduces.
    return ratio(np.where(size == 1, others[shared.col] == 1, links).sum(), sizes.sum())

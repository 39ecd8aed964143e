"""The papers' clusterers, for which an unscored pair is 0."""

import numpy as np
from scipy import sparse
from scipy.cluster import hierarchy

from ..errors import InputError
from .candidates import MAX_ALL_PAIRS
from .protocols import Candidates, ScoredPairs

# With SciPy's default depth, no link is more inconsistent than this.
_MOST_INCONSISTENT = 2 / 3**0.5


def components(count: int, pairs: np.ndarray) -> np.ndarray:
    graph = sparse.coo_array((np.ones(len(pairs), bool), tuple(pairs.T)), shape=(count, count))
    return sparse.csgraph.connected_components(graph, directed=False)[1]


class TransitiveClosure:
    def __call__(
        self, scored: ScoredPairs, candidates: Candidates, threshold: float
    ) -> tuple[np.ndarray, ScoredPairs]:
        return components(
            len(scored.table), scored.pairs[scored.probabilities >= threshold]
        ), scored


class Agglomerative:
    """SciPy's hierarchical clustering of 1 - probability. The threshold is the least probability
    for `distance`, the events per mention for `maxclust`, and for `inconsistent` the share of
    the greatest inconsistency that is refused. So a higher one always gives more events."""

    def __init__(self, linkage: str = "average", criterion: str = "distance") -> None:
        self.linkage, self.criterion = linkage, criterion

    def __call__(
        self, scored: ScoredPairs, candidates: Candidates, threshold: float
    ) -> tuple[np.ndarray, ScoredPairs]:
        count = len(scored.table)
        if count > MAX_ALL_PAIRS:
            raise InputError(
                f"This model clusters at most {MAX_ALL_PAIRS:,} mentions. Use a bundled one."
            )
        if count < 2:
            return np.zeros(count, int), scored
        left, right = scored.pairs.T.astype(np.int64)
        distances = np.ones(count * (count - 1) // 2)
        distances[count * left - left * (left + 1) // 2 + right - left - 1] -= scored.probabilities
        cuts = {
            "distance": 1 - threshold,
            "maxclust": max(round(threshold * count), 1),
            "inconsistent": (1 - threshold) * _MOST_INCONSISTENT,
        }
        tree = hierarchy.linkage(distances, self.linkage)
        return hierarchy.fcluster(tree, cuts[self.criterion], self.criterion) - 1, scored

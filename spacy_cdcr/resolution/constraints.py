"""Making any clusterer's result obey a user's corrections."""

import numpy as np

from .hierarchical import components
from .merging import merge_groups
from .pairs import pair_keys
from .protocols import ScoredPairs

_NEVER = -1e12


def obey(
    scored: ScoredPairs, labels: np.ndarray, must: np.ndarray, cannot: np.ndarray
) -> np.ndarray:
    """A must-link joins two events. An event with a cannot-link inside is clustered again, with
    no threshold: only the corrections split it, and each mention goes to its likelier side."""
    labels = components(labels.max() + 1, labels[must])[labels]
    broken = np.isin(labels, labels[cannot[np.equal(*labels[cannot.T]), 0]])
    if not broken.any():
        return labels
    bound = components(len(labels), must)
    inside = broken[scored.pairs[:, 0]] & np.equal(*labels[scored.pairs.T])
    pairs = np.vstack([scored.pairs[inside], cannot])
    weights = np.r_[scored.probabilities[inside] + 1e-6, np.full(len(cannot), _NEVER)]
    one, other = bound[pairs.T]
    parts = merge_groups(bound, pair_keys(one, other)[one != other], weights[one != other], 1e-15)
    return np.unique(np.where(broken, labels.max() + 1 + parts, labels), return_inverse=True)[1]

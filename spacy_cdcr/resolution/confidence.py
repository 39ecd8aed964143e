"""The probability that a mention belongs with the rest of its event, or alone if it is alone."""

from collections.abc import Sequence

import numpy as np
from scipy.special import expit, logit

from .pairs import distinct
from .protocols import ScoredPairs

# Weights of the evidence for a mention that is alone, then for one that is not.
UNCALIBRATED = ((0.0, 0.0, -1.0, 0.0, 0.0, 0.0), (0.0, 1.0, 0.0, 0.0, 0.0, 0.0))


def evidence(scored: ScoredPairs, labels: np.ndarray) -> np.ndarray:
    """A constant, the log odds of the mean link inside the event and of the best link that
    leaves it, and the logs of the sum of those that leave, of the event's articles and of its size.
    """
    count, sizes = len(labels), np.bincount(labels)[labels]
    inside = np.equal(*labels.astype(np.int32)[scored.pairs.T])
    totals, links, leaving = np.zeros((3, count))
    outside = np.zeros(count, np.float32)
    for side in scored.pairs.T:
        totals += np.bincount(side[inside], scored.probabilities[inside], count)
        links += np.bincount(side[inside], minlength=count)
        leaving += np.bincount(side[~inside], scored.probabilities[~inside], count)
        np.maximum.at(outside, side[~inside], scored.probabilities[~inside])
    mean = np.where(links > 0, totals / np.maximum(links, 1), 0.5)
    odds = logit(np.clip([mean, outside], 0.01, 0.99))
    articles = np.bincount(distinct(labels.astype(np.int64) << 32 | scored.table.doc) >> 32)
    logs = np.log([1 + leaving, articles[labels], sizes])
    return np.stack([np.ones(count), *odds, *logs], axis=1)


def confidences(
    scored: ScoredPairs, labels: np.ndarray, weights: Sequence[Sequence[float]]
) -> np.ndarray:
    values = evidence(scored, labels)
    return expit((values * np.array(weights)[(values[:, -1] > 0).astype(int)]).sum(axis=1))

"""The default clusterer: average linkage that scores further pairs where it needs them."""

from collections.abc import Callable
from functools import partial

import numpy as np

from .columns import expand, ranks
from .conflicts import conflicts, in_series
from .links import Links
from .merging import average_linkage, merge_groups
from .pairs import distinct, from_keys, numbered, pair_keys
from .protocols import Candidates, ScoredPairs
from .table import MentionTable

# Two events are compared on at most this many mentions each, chosen afresh as they grow.
_SAMPLE = 6
# An event this large may fill its mentions' lists of neighbours, and so hide its other parts.
_CROWDED = 12
_NEIGHBOUR_EVENTS = 8
# Below this probability a pair is not checked for conflicts, and the first merges leave it out.
_DOUBTFUL = 0.05
# The power to which the probabilities in a series are raised.
_DOUBT = 3

# From mentions, the candidate pairs among them.
_Search = Callable[[np.ndarray], np.ndarray]


class AverageLinkage:
    """An unscored pair is unknown, not 0. A first pass counts it as 0, which merges only what is
    sure. Then neighbouring events are compared on sampled pairs, until none merges.

    A pair whose dates or places conflict counts as minus `conflict`, so that a few of them keep
    two events apart however alike their other mentions are. Where mentions without a date still
    join a series of dates into one event, its mentions are linked again, more strictly.
    `same_wording` is the cosine at which the encoder's vectors of two contexts say the same.
    """

    def __init__(self, conflict: float | None = None, same_wording: float = 0.9) -> None:
        self.conflict, self.same_wording = conflict, same_wording

    def conflicts(self, table: MentionTable, pairs: np.ndarray) -> dict[str, np.ndarray]:
        """For each kind of conflict that counts here, which pairs have it."""
        return {} if self.conflict is None else conflicts(table, pairs, self.same_wording)

    def __call__(
        self,
        scored: ScoredPairs,
        candidates: Candidates,
        threshold: float,
        start: np.ndarray | None = None,
    ) -> tuple[np.ndarray, ScoredPairs]:
        """`start` numbers events that are settled already, and may only grow."""
        table = scored.table

        def weighed(pairs: np.ndarray, chances: np.ndarray) -> np.ndarray:
            if self.conflict is None:
                return chances
            weights, likely = chances.copy(), np.flatnonzero(chances > _DOUBTFUL)
            found = self.conflicts(table, pairs[likely])
            weights[likely[np.any(list(found.values()), axis=0)]] = -self.conflict
            return weights

        links = Links(
            scored.pairs,
            weighed(scored.pairs, scored.probabilities),
            lambda pairs: weighed(pairs, scored.score_more(pairs)),
        )
        search = partial(candidates, table)
        start = np.arange(len(table)) if start is None else start
        labels = _link(links, start, np.ones(len(table), bool), search, threshold)
        if self.conflict is not None and (series := in_series(table, labels)).any():
            links.reweigh(partial(_doubted, series))
            groups = np.unique(np.where(series, -1 - start, labels), return_inverse=True)[1]
            labels = _link(links, groups, series, search, threshold)
        pairs, weights = links.joined()
        return labels, ScoredPairs(table, pairs, weights.clip(0), links.weigh)


def _doubted(doubted: np.ndarray, pairs: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """Sure links of these mentions stay nearly as they are, and middling ones fall."""
    lowered = (doubted[pairs[:, 0]] | doubted[pairs[:, 1]]) & (weights > 0)
    return np.power(weights, _DOUBT, out=weights.copy(), where=lowered)


def _link(
    links: Links, groups: np.ndarray, unsettled: np.ndarray, search: _Search, threshold: float
) -> np.ndarray:
    """Two events of settled mentions were compared as they are, and are not compared again."""
    clear = min(_DOUBTFUL, threshold)
    labels = merge_groups(groups, *links.between(groups, unsettled, clear), threshold)
    unsettled = np.bincount(labels, unsettled)[labels] > 0
    while unsettled.any():
        merged = _compare_events(links, labels, unsettled, search, threshold)
        unsettled, labels = (np.bincount(merged) > 1)[merged][labels], merged[labels]
    return labels


def _compare_events(
    links: Links, labels: np.ndarray, unsettled: np.ndarray, search: _Search, threshold: float
) -> np.ndarray:
    """One round, which gives each event's new number."""
    sizes = np.bincount(labels)
    members = np.lexsort((_scrambled(np.arange(len(labels))), labels))
    starts = np.cumsum(sizes) - sizes
    crowded = np.sort(members[starts[sizes >= _CROWDED]])
    if len(crowded := crowded[unsettled[crowded]]) > 1:
        links.weights(pair_keys(*search(crowded).T))
    events = _promising(*links.between(labels, unsettled), threshold)
    taken = np.minimum(sizes, _SAMPLE)[events]
    which, at = expand(np.zeros(len(events), int), taken.prod(axis=1))
    sampled = members[starts[events[which].T] + np.divmod(at, taken[which, 1])]
    totals = np.bincount(which, links.weights(pair_keys(*sampled)), len(events))
    return average_linkage(sizes, events, totals / taken.prod(axis=1), threshold)


def _promising(keys: np.ndarray, weights: np.ndarray, threshold: float) -> np.ndarray:
    """For each event, the best few others whose scored pairs with it reach the threshold."""
    keys, inverse = numbered(keys)
    means = np.bincount(inverse, weights, len(keys)) / np.bincount(inverse, minlength=len(keys))
    events, means = from_keys(keys[means >= threshold]), means[means >= threshold]
    sources = events.T.ravel()
    order = np.lexsort((-np.r_[means, means], sources))
    return events[distinct(order[ranks(sources[order]) < _NEIGHBOUR_EVENTS] % max(len(events), 1))]


def _scrambled(numbers: np.ndarray) -> np.ndarray:
    mixed = numbers.astype(np.uint64) * np.uint64(0x9E3779B97F4A7C15)
    return (mixed ^ mixed >> np.uint64(29)) * np.uint64(0xBF58476D1CE4E5B9)

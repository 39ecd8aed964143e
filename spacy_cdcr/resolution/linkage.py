"""Average linkage on a sparse graph."""

from dataclasses import replace

import numpy as np

from .columns import expand, ranks
from .conflicts import conflicts, in_series
from .pairs import batches, distinct, from_keys, look_up, pair_keys
from .protocols import Candidates, ScoredPairs

# Two events are compared on at most this many mentions each, chosen afresh as they grow.
_SAMPLE = 6
# An event this large may fill its mentions' lists of neighbours, and so hide its other parts.
_CROWDED = 12
_NEIGHBOUR_EVENTS = 8
# Below this probability a pair is not checked for conflicts.
_DOUBTFUL = 0.05
# The power to which the probabilities in a series are raised.
_DOUBT = 3


def average_linkage(
    sizes: np.ndarray, pairs: np.ndarray, means: np.ndarray, threshold: float
) -> np.ndarray:
    """Merges groups of these sizes while their mean link reaches the threshold, a missing link
    being 0. Merging all mutual nearest neighbours at once equals merging the best pair first."""
    labels, sizes = np.arange(len(sizes)), sizes.astype(float)
    active = np.zeros(len(sizes), bool)
    active[pairs[means >= threshold]] = True
    kept = active[pairs].all(axis=1)
    left, right = pairs[kept].T.astype(np.int64)
    sums = means[kept] * sizes[left] * sizes[right]
    while True:
        strength = sums / (sizes[left] * sizes[right])
        strong = np.flatnonzero(strength >= threshold)
        if not len(strong):
            return np.unique(labels, return_inverse=True)[1]
        # A group without a strong link never gains one, since a mean is at most its largest part.
        active = np.zeros(len(sizes), bool)
        active[left[strong]] = active[right[strong]] = True
        # Scrambling ties keeps a run of equal links from merging one pair at a time.
        order = strong[
            np.lexsort((_scrambled(left[strong] << 32 | right[strong]), strength[strong]))
        ]
        best = np.full(len(sizes), -1)
        for side in (left, right):
            np.maximum.at(best, side[order], np.arange(len(order)))
        merged = order[
            (best[left[order]] == np.arange(len(order)))
            & (best[right[order]] == np.arange(len(order)))
        ]
        target = np.arange(len(sizes))
        target[right[merged]] = left[merged]
        sizes[left[merged]] += sizes[right[merged]]
        labels = target[labels]
        kept = active[left] & active[right] & (target[left] != target[right])
        keys, inverse = np.unique(
            pair_keys(target[left[kept]], target[right[kept]]), return_inverse=True
        )
        left, right, sums = (
            keys >> 32,
            keys & 0xFFFFFFFF,
            np.bincount(inverse, sums[kept], len(keys)),
        )


def group_links(
    groups: np.ndarray, pairs: np.ndarray, weights: np.ndarray
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The groups' sizes, the pairs of groups that are linked, and each pair's mean link."""
    sizes, (one, other) = np.bincount(groups), groups[pairs.T]
    keys, inverse = np.unique(pair_keys(one, other)[one != other], return_inverse=True)
    sums = np.bincount(inverse, weights[one != other], len(keys))
    return sizes, from_keys(keys), sums / sizes[from_keys(keys)].prod(axis=1)


def _scrambled(numbers: np.ndarray) -> np.ndarray:
    mixed = numbers.astype(np.uint64) * np.uint64(0x9E3779B97F4A7C15)
    return (mixed ^ mixed >> np.uint64(29)) * np.uint64(0xBF58476D1CE4E5B9)


class AverageLinkage:
    """An unscored pair is unknown, not 0. A first pass counts it as 0, which merges only what is
    sure. Then neighbouring events are compared on sampled pairs, until none merges.

    A pair whose dates or places conflict counts as minus `conflict`, so that a few of them keep
    two events apart however alike their other mentions are. Where mentions without a date still
    join a series of dates into one event, its mentions are linked again, more strictly.
    """

    def __init__(self, conflict: float | None = None) -> None:
        self.conflict = conflict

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
            weights[
                likely[np.any(list(conflicts(table, pairs[likely]).values()), axis=0)]
            ] = -self.conflict
            return weights

        def more(pairs: np.ndarray) -> np.ndarray:
            return weighed(pairs, scored.score_more(pairs))

        links = ScoredPairs(table, scored.pairs, weighed(scored.pairs, scored.probabilities), more)
        labels, links = _link(links, candidates, threshold, start)
        if self.conflict is not None and (series := in_series(table, labels)).any():
            apart = np.arange(len(table)) if start is None else start
            groups = np.unique(np.where(series, -1 - apart, labels), return_inverse=True)[1]
            labels, links = _link(_doubting(links, series), candidates, threshold, groups)
        return labels, replace(links, probabilities=links.probabilities.clip(0))


def _link(
    links: ScoredPairs, candidates: Candidates, threshold: float, start: np.ndarray | None
) -> tuple[np.ndarray, ScoredPairs]:
    pairs, weights = links.pairs, links.probabilities
    if start is None:
        labels = average_linkage(np.ones(len(links.table)), pairs, weights, threshold)
    else:
        labels = average_linkage(*group_links(start, pairs, weights), threshold)[start]
    while True:
        links, merged = _compare_events(links, labels, candidates, threshold)
        if merged.max() == labels.max():
            return labels, links
        labels = merged[labels]


def _doubting(links: ScoredPairs, doubted: np.ndarray) -> ScoredPairs:
    """Sure links of these mentions stay nearly as they are, and middling ones fall."""

    def lowered(pairs: np.ndarray, weights: np.ndarray) -> np.ndarray:
        return np.where(doubted[pairs].any(axis=1) & (weights > 0), weights**_DOUBT, weights)

    return replace(
        links,
        probabilities=lowered(links.pairs, links.probabilities),
        score_more=lambda pairs: lowered(pairs, links.score_more(pairs)),
    )


def _compare_events(
    links: ScoredPairs, labels: np.ndarray, candidates: Candidates, threshold: float
) -> tuple[ScoredPairs, np.ndarray]:
    """One round: the pairs scored so far, and each event's new number."""
    sizes = np.bincount(labels)
    members = np.lexsort((_scrambled(np.arange(len(labels))), labels))
    starts = np.cumsum(sizes) - sizes
    if len(crowded := np.sort(members[starts[sizes >= _CROWDED]])) > 1:
        links = _including(links, pair_keys(*candidates(links.table, crowded).T))
    events = _promising(links, labels, threshold)
    taken = np.minimum(sizes, _SAMPLE)[events]
    which, at = expand(np.zeros(len(events), int), taken.prod(axis=1))
    sampled = members[starts[events[which].T] + np.divmod(at, taken[which, 1])]
    links = _including(links, keys := pair_keys(*sampled))
    weights = look_up(pair_keys(*links.pairs.T), links.probabilities, keys, 0)
    means = np.bincount(which, weights, len(events)) / taken.prod(axis=1)
    return links, average_linkage(sizes, events, means, threshold)


def _promising(scored: ScoredPairs, labels: np.ndarray, threshold: float) -> np.ndarray:
    """For each event, the best few others whose scored pairs with it reach the threshold."""
    one, other = labels[scored.pairs[scored.probabilities >= threshold].T]
    strong = distinct(pair_keys(one, other)[one != other])
    keys = (pair_keys(*labels[scored.pairs[b].T]) for b in batches(len(scored.pairs)))
    numbers = np.arange(len(strong), dtype=np.int32)
    at = np.concatenate([look_up(strong, numbers, own, -1) for own in keys])
    totals = np.bincount(at[at >= 0], scored.probabilities[at >= 0], len(strong))
    means = totals / np.bincount(at[at >= 0], minlength=len(strong))
    events, means = from_keys(strong[means >= threshold]), means[means >= threshold]
    sources = events.T.ravel()
    order = np.lexsort((-np.r_[means, means], sources))
    return events[distinct(order[ranks(sources[order]) < _NEIGHBOUR_EVENTS] % max(len(events), 1))]


def _including(scored: ScoredPairs, keys: np.ndarray) -> ScoredPairs:
    known = pair_keys(*scored.pairs.T)
    fresh = distinct(keys[np.isnan(look_up(known, scored.probabilities, keys, np.nan))])
    if not len(fresh):
        return scored
    at, pairs = np.searchsorted(known, fresh), from_keys(fresh)
    probabilities = np.insert(scored.probabilities, at, scored.score_more(pairs))
    return replace(
        scored, pairs=np.insert(scored.pairs, at, pairs, axis=0), probabilities=probabilities
    )

"""Merging groups by their mean link, on a sparse graph."""

import numpy as np

from .pairs import from_keys, numbered, pair_keys

_ODD = 0x9E3779B1


def average_linkage(
    sizes: np.ndarray, pairs: np.ndarray, means: np.ndarray, threshold: float
) -> np.ndarray:
    """Merges groups of these sizes while their mean link reaches the threshold, a missing link
    being 0. Merging all mutual nearest neighbours at once equals merging the best pair first."""
    labels, sizes = np.arange(len(sizes)), sizes.astype(float)
    active = np.zeros(len(sizes), bool)
    active[pairs[means >= threshold]] = True
    kept = active[pairs[:, 0]] & active[pairs[:, 1]]
    left, right = (side[kept].astype(np.int64) for side in pairs.T)
    sums = means[kept] * sizes[left] * sizes[right]
    while True:
        strength = sums / (sizes[left] * sizes[right])
        strong = np.flatnonzero(strength >= threshold)
        if not len(strong):
            return np.unique(labels, return_inverse=True)[1]
        # A group without a strong link never gains one, since a mean is at most its largest part.
        active = np.zeros(len(sizes), bool)
        ends = left[strong], right[strong]
        active[ends[0]] = active[ends[1]] = True
        # Positive floats order as their bits do. The low bits differ for every link, and keep a
        # run of equal links from merging one pair at a time.
        merit = strength[strong].astype(np.float32).view(np.int32).astype(np.int64) << 32
        merit |= strong * _ODD & 0xFFFFFFFF
        best = np.zeros(len(sizes), np.int64)
        for side in ends:
            np.maximum.at(best, side, merit)
        merged = strong[(best[ends[0]] == merit) & (best[ends[1]] == merit)]
        target = np.arange(len(sizes))
        target[right[merged]] = left[merged]
        sizes[left[merged]] += sizes[right[merged]]
        labels = target[labels]
        grown = np.zeros(len(sizes), bool)
        grown[left[merged]] = grown[right[merged]] = True
        kept = active[left] & active[right]
        moved = np.flatnonzero(kept & (grown[left] | grown[right]))
        kept[moved] = False
        one, other = target[left[moved]], target[right[moved]]
        keys, totals = _sums(pair_keys(one, other)[one != other], sums[moved[one != other]])
        left, right = np.r_[left[kept], keys >> 32], np.r_[right[kept], keys & 0xFFFFFFFF]
        sums = np.r_[sums[kept], totals]


def merge_groups(
    groups: np.ndarray, keys: np.ndarray, weights: np.ndarray, threshold: float
) -> np.ndarray:
    """Each item's new group. A link between two items comes with the key of their two groups."""
    sizes, (keys, sums) = np.bincount(groups), _sums(keys, weights)
    pairs = from_keys(keys)
    sums /= sizes[pairs[:, 0]] * sizes[pairs[:, 1]]
    return average_linkage(sizes, pairs, sums, threshold)[groups]


def _sums(keys: np.ndarray, values: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    if (keys[1:] > keys[:-1]).all():
        return keys, values.astype(float)
    keys, inverse = numbered(keys)
    return keys, np.bincount(inverse, values, len(keys))

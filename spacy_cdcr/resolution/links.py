"""The weighted pairs that clustering works on, to which it adds as it asks about more."""

from collections.abc import Callable

import numpy as np

from ..threads import in_threads
from .pairs import batches, from_keys, look_up, numbered, pair_keys


class Links:
    """New pairs are kept apart from the first, which inserting them would copy each time."""

    def __init__(
        self, pairs: np.ndarray, weights: np.ndarray, weigh: Callable[[np.ndarray], np.ndarray]
    ) -> None:
        self.weigh = weigh
        self._parts = [(pairs, pair_keys(*pairs.T), weights)]

    def weights(self, keys: np.ndarray) -> np.ndarray:
        """A pair that is not known yet is weighed, and known from then on."""
        wanted, inverse = numbered(keys)
        found = np.fmax.reduce([look_up(own, x, wanted, np.nan) for _, own, x in self._parts])
        if (unknown := np.isnan(found)).any():
            found[unknown] = self.weigh(fresh := from_keys(wanted[unknown]))
            self._parts.append((fresh, wanted[unknown], found[unknown]))
        return found[inverse]

    def between(
        self, labels: np.ndarray, chosen: np.ndarray, least: float = 0.0
    ) -> tuple[np.ndarray, np.ndarray]:
        """For each pair that joins a chosen mention to another event, the key of its two events
        and its weight. Weights nearer to 0 than `least` are left out."""

        def pick(part: tuple[np.ndarray, np.ndarray]) -> tuple[np.ndarray, np.ndarray]:
            (left, right), weights = part[0].T.astype(np.intp, order="C"), part[1]
            at = np.flatnonzero((chosen[left] | chosen[right]) & (abs(weights) >= least))
            one, other = labels[left[at]], labels[right[at]]
            return pair_keys(one, other)[one != other], weights[at[one != other]]

        parts = [(pairs[b], x[b]) for pairs, _, x in self._parts for b in batches(len(x))]
        keys, weights = map(np.concatenate, zip(*in_threads(pick, parts)))
        return keys, weights

    def reweigh(self, change: Callable[[np.ndarray, np.ndarray], np.ndarray]) -> None:
        """For the known pairs and those to come."""
        self._parts = [(pairs, keys, change(pairs, x)) for pairs, keys, x in self._parts]
        weigh = self.weigh
        self.weigh = lambda pairs: change(pairs, weigh(pairs))

    def joined(self) -> tuple[np.ndarray, np.ndarray]:
        """All pairs in order, and their weights."""
        (pairs, keys, weights), *added = self._parts
        if not added:
            return pairs, weights
        _, more, theirs = map(np.concatenate, zip(*added))
        order = more.argsort()
        at = np.searchsorted(keys, more[order])
        return from_keys(np.insert(keys, at, more[order])), np.insert(weights, at, theirs[order])

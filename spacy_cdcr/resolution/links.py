"""The weighted pairs that clustering works on, to which it adds as it asks about more."""

from collections.abc import Callable

import numpy as np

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
        keys, found = [], []
        for pairs, _, weights in self._parts:
            for batch in batches(len(pairs)):
                left, right = pairs[batch].T.astype(np.intp, order="C")
                at = np.flatnonzero((chosen[left] | chosen[right]) & (abs(weights[batch]) >= least))
                one, other = labels[left[at]], labels[right[at]]
                keys.append(pair_keys(one, other)[one != other])
                found.append(weights[batch][at[one != other]])
        return np.concatenate(keys), np.concatenate(found)

    def reweigh(self, change: Callable[[np.ndarray, np.ndarray], np.ndarray]) -> None:
        """For the known pairs and those to come."""
        self._parts = [(pairs, keys, change(pairs, x)) for pairs, keys, x in self._parts]
        weigh = self.weigh
        self.weigh = lambda pairs: change(pairs, weigh(pairs))

    def joined(self) -> tuple[np.ndarray, np.ndarray]:
        """All pairs in order, and their weights."""
        _, keys, weights = zip(*self._parts)
        order = (joined := np.concatenate(keys)).argsort(kind="stable")
        return from_keys(joined[order]), np.concatenate(weights)[order]

"""Sets of mention pairs as sorted arrays."""

from collections.abc import Iterator

import numpy as np
import torch

PAIRS_AT_ONCE = 2**16


def pair_keys(left: np.ndarray, right: np.ndarray) -> np.ndarray:
    """One number for each pair, whichever way round it is given."""
    keys = np.minimum(left, right, dtype=np.int64)
    keys <<= 32
    keys |= np.maximum(left, right)
    return keys


def from_keys(keys: np.ndarray) -> np.ndarray:
    pairs = np.empty((len(keys), 2), np.int32)
    np.right_shift(keys, 32, out=pairs[:, 0], casting="unsafe")
    np.bitwise_and(keys, 0xFFFFFFFF, out=pairs[:, 1], casting="unsafe")
    return pairs


def distinct(keys: np.ndarray) -> np.ndarray:
    keys = np.sort(keys)
    return keys[np.r_[True, keys[1:] != keys[:-1]][: len(keys)]]


def numbered(keys: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """`np.unique` with its inverse. PyTorch's radix sort takes half the time."""
    found, inverse = torch.from_numpy(keys).unique(return_inverse=True)
    return found.numpy(), inverse.numpy()


def distinct_pairs(left: np.ndarray, right: np.ndarray) -> np.ndarray:
    return from_keys(distinct(pair_keys(left, right)[left != right]))


def look_up(keys: np.ndarray, values: np.ndarray, wanted: np.ndarray, default: float) -> np.ndarray:
    """`keys` is sorted."""
    if not len(keys):
        return np.full(len(wanted), default, values.dtype)
    at = np.searchsorted(keys, wanted).clip(max=len(keys) - 1)
    return np.where(keys[at] == wanted, values[at], values.dtype.type(default))


def batches(count: int) -> Iterator[slice]:
    """At least one, so that no pairs give an empty result of the right shape."""
    return (slice(at, at + PAIRS_AT_ONCE) for at in range(0, max(count, 1), PAIRS_AT_ONCE))

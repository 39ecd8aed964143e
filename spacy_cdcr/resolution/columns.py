"""The two kinds of column that pairs are compared on: bags of terms, and vectors.

A column has a row for each mention, sentence or document, and `owner` leads from a mention to its
row. Comparing with an empty row gives NaN, which the scorers read as "unknown".
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor

from ..quantize import quantize
from ..threads import in_threads
from .pairs import numbered

_PAD = 2**31 - 1
# Rows whose floats stay in the processor's cache.
_CPU_CHUNK = 1024

RowBlock = tuple[range, slice]


def ranks(groups: np.ndarray) -> np.ndarray:
    """Each item's position within its run of a sorted array."""
    bounds = np.r_[0, np.flatnonzero(groups[1:] != groups[:-1]) + 1, len(groups)]
    return np.arange(len(groups)) - np.repeat(bounds[:-1], np.diff(bounds))


def heaviest(rows: np.ndarray, weights: np.ndarray, most: int) -> np.ndarray:
    """Whether each item is among the `most` heaviest of its row. `rows` is sorted, and of equal
    weights the first win."""
    kept = np.bincount(rows)[rows] <= most
    long = np.flatnonzero(~kept)
    # Positive floats sort as their bits do, so one sort orders by row and falling weight.
    keys = rows[long] << 32 | (_PAD - weights[long].view(np.int32))
    order = torch.from_numpy(keys).argsort(stable=True).numpy()
    kept[long[order[ranks(rows[long]) < most]]] = True
    return kept


def expand(first: np.ndarray, stop: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Every position in these ranges, beside the number of its range."""
    rows = np.repeat(np.arange(len(first)), np.maximum(stop - first, 0))
    return rows, first[rows] + ranks(rows)


def row_blocks(rows: np.ndarray, count: int, size: int) -> Iterator[RowBlock]:
    """`count` rows in blocks of `size`, each with its part of the sorted `rows`."""
    starts = range(0, max(count, 1), size)
    bounds = np.searchsorted(rows, [*starts, count])
    for start, low, high in zip(starts, bounds, bounds[1:]):
        yield range(start, min(start + size, count)), slice(low, high)


def distinct_rows(
    left: Tensor, right: Tensor, *, ordered: bool = True
) -> tuple[Tensor, Tensor, Tensor]:
    """The two sides of each distinct pair of row numbers, and the way back to the pairs."""
    if not ordered:
        left, right = torch.minimum(left, right), torch.maximum(left, right)
    keys, inverse = torch.unique(left << 32 | right, return_inverse=True)
    return keys >> 32, keys & 0xFFFFFFFF, inverse


def _by_rows(
    compare: Callable[[Tensor, Tensor], Tensor],
    owners: tuple[Tensor | None, Tensor | None],
    left: Tensor,
    right: Tensor,
) -> Tensor:
    """Mentions share sentences and documents, so each pair of rows is compared once."""
    left, right = (m if owner is None else owner[m] for owner, m in zip(owners, (left, right)))
    if owners[0] is None and owners[1] is None:
        return compare(left, right)
    ones, others, inverse = distinct_rows(left, right)
    return compare(ones, others)[inverse]


@dataclass
class Bags:
    """Each row's heaviest terms in rising order, with weights of unit length."""

    terms: Tensor
    weights: Tensor
    owner: Tensor | None = None

    @classmethod
    def collect(
        cls,
        rows: np.ndarray,
        terms: np.ndarray,
        weigh: Callable[[np.ndarray, np.ndarray], np.ndarray],
        shape: tuple[int, int],
        device: torch.device,
        amounts: np.ndarray | None = None,
    ) -> "Bags":
        """`weigh` turns a term and its total amount in a row into its weight."""
        keys, inverse = numbered(rows.astype(np.int64) << 32 | terms)
        rows, terms = keys >> 32, keys & 0xFFFFFFFF
        weights = weigh(terms, np.bincount(inverse, amounts, len(keys))).astype(np.float32)
        kept = np.flatnonzero(heaviest(rows, weights, shape[1]) & (weights > 0))
        cells = rows[kept], ranks(rows[kept])
        padded, values = np.full(shape, _PAD, np.int32), np.zeros(shape, np.float32)
        padded[cells], values[cells] = terms[kept], weights[kept]
        unit = torch.nn.functional.normalize(torch.from_numpy(values), dim=1)
        return cls(torch.from_numpy(padded).to(device), unit.to(device))

    def cosine(self, left: Tensor, right: Tensor) -> Tensor:
        return _by_rows(lambda a, b: self._match(a, self, b, True), (self.owner,) * 2, left, right)

    def found_in(self, other: "Bags", left: Tensor, right: Tensor) -> Tensor:
        """The share of the left mention's weight whose terms the right one has in `other`."""
        owners = self.owner, other.owner
        return _by_rows(lambda a, b: self._match(a, other, b, False), owners, left, right)

    def _match(self, left: Tensor, other: "Bags", right: Tensor, weighted: bool) -> Tensor:
        result = torch.full(left.shape, torch.nan, device=left.device)
        filled = ((self.weights[:, 0][left] > 0) & (other.weights[:, 0][right] > 0)).nonzero()
        for chunk in filled[:, 0].split(16 * _CPU_CHUNK):
            a, b = left[chunk], right[chunk]
            wanted, terms = self.terms.index_select(0, a), other.terms.index_select(0, b)
            at = torch.searchsorted(terms, wanted).clamp_(max=terms.shape[1] - 1)
            weights = self.weights.index_select(0, a)
            theirs = other.weights.index_select(0, b).gather(1, at) if weighted else weights
            result[chunk] = (weights * theirs * (terms.gather(1, at) == wanted)).sum(dim=1)
        return result


class Vectors:
    """Directions in 8 bits."""

    def __init__(self, values: Tensor, owner: Tensor | None = None) -> None:
        self.values, self.owner = values, owner
        lengths = [chunk.float().norm(dim=1) for chunk in values.split(16 * _CPU_CHUNK)]
        self.lengths = torch.cat(lengths)

    def unit(self, mentions: Tensor) -> Tensor:
        rows = mentions if self.owner is None else self.owner[mentions]
        return self.values[rows].float() / self.lengths[rows, None].clamp(min=1)

    def cosine(self, left: Tensor, right: Tensor, other: "Vectors | None" = None) -> Tensor:
        target = other or self

        def compare(a: Tensor, b: Tensor) -> Tensor:
            size = (256 if a.is_cuda else 4) * _CPU_CHUNK
            dots = [
                _dots(self.values.index_select(0, x), target.values.index_select(0, y))
                for x, y in zip(a.split(size), b.split(size))
            ]
            return torch.cat(dots) / (self.lengths[a] * target.lengths[b])

        return _by_rows(compare, (self.owner, target.owner), left, right)


def _dots(one: Tensor, other: Tensor) -> Tensor:
    """Sums of products of 8-bit numbers are exact, so no batch or device changes them."""
    return one.short().mul_(other.short()).sum(1, dtype=torch.int32)


def sum_rows(
    values: Tensor, weights: np.ndarray, rows: np.ndarray, members: np.ndarray, count: int
) -> Tensor:
    """For each of `count` rows, the direction of its members' weighted sum. `rows` is sorted."""

    def total(block: RowBlock) -> Tensor:
        numbers, own = block
        firsts = np.searchsorted(rows[own], np.arange(numbers.start, numbers.stop))
        used, at, starts, shares = (
            torch.from_numpy(x).to(values.device)
            for x in (*numbered(members[own]), firsts, weights[own])
        )
        unit = torch.nn.functional.normalize(values[used].float(), dim=1)
        sums = torch.nn.functional.embedding_bag(
            at, unit, starts, mode="sum", per_sample_weights=shares.float()
        )
        return quantize(sums)

    return torch.cat(in_threads(total, row_blocks(rows, count, 4 * _CPU_CHUNK), values.device))

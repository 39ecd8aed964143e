"""Which pairs are worth scoring."""

from collections.abc import Mapping

import numpy as np
import torch
from torch import Tensor

from ..errors import InputError
from .columns import Bags
from .neighbours import nearest
from .pairs import distinct_pairs
from .table import MentionTable

MAX_ALL_PAIRS = 15_000
_HASHES = 4
_HASHED_WIDTH = 384


class KnnCandidates:
    """Each mention's `k` nearest in the whole collection, by a weighted sum of similarities.

    `terms` weighs the documents' TF-IDF, and `vectors` the table's vectors by name.
    """

    def __init__(self, k: int, terms: float, vectors: Mapping[str, float]) -> None:
        self.k, self.terms, self.vectors = k, terms, vectors

    def __call__(self, table: MentionTable, among: np.ndarray) -> np.ndarray:
        mentions = table.tensor(among)
        found = nearest(lambda rows: self.points(table, mentions[rows]), len(among), self.k)
        numbers = among.astype(np.int32)
        return distinct_pairs(
            np.repeat(numbers, (found >= 0).sum(axis=1)), numbers[found[found >= 0]]
        )

    def points(self, table: MentionTable, mentions: Tensor) -> Tensor:
        """The parts end to end. Those that do not fit start over, where random signs keep them
        all but orthogonal to the others."""
        hashed = table.column("hashed documents", lambda: _hashed(table.bags("document")))
        parts = [table.vectors(name).unit(mentions) * w**0.5 for name, w in self.vectors.items()]
        joined = torch.cat([hashed[table.doc_tensor[mentions]] * self.terms**0.5, *parts], dim=1)
        joined *= table.tensor(np.random.RandomState(0).choice([-1, 1], joined.shape[1]))
        size = min(joined.shape[1], 2 * _HASHED_WIDTH)
        padded = torch.nn.functional.pad(joined, (0, -joined.shape[1] % size))
        return padded.view(len(mentions), -1, size).sum(dim=1)


def _hashed(bags: Bags) -> Tensor:
    """A short vector whose dot products are near those of the bags."""
    points = torch.zeros(len(bags.terms), _HASHED_WIDTH, device=bags.terms.device)
    codes = bags.terms.long()
    for _ in range(_HASHES):
        codes = codes * 48271 % (2**31 - 1)
        points.scatter_add_(1, (codes >> 1) % _HASHED_WIDTH, bags.weights * (2 * (codes & 1) - 1))
    return torch.nn.functional.normalize(points, dim=1)


class AllPairs:
    """Every pair, as in both papers. The cost grows with the square of the collection."""

    def __call__(self, table: MentionTable, among: np.ndarray) -> np.ndarray:
        if len(among) > MAX_ALL_PAIRS:
            raise InputError(
                f"This model scores all pairs, which it does for at most {MAX_ALL_PAIRS:,} "
                f"mentions, not {len(among):,}. Use a bundled model, or fewer documents."
            )
        return np.stack(
            [among.astype(np.int32)[side] for side in np.triu_indices(len(among), 1)], axis=1
        )

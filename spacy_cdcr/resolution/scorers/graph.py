"""Features of a pair's place in the graph of first-pass probabilities.

A mention's neighbourhood is described by what its neighbours are like, not by who they are. In an
event with thousands of mentions, two of them seldom have a neighbour in common.
"""

import numpy as np
import torch
from torch import Tensor

from ..columns import Bags, Vectors, ranks, sum_rows
from ..features import both_ways
from ..pairs import look_up, pair_keys
from ..table import MentionTable

_NEIGHBOURS = 16
_VECTORS = ("lemma", "action", "sentence")
_BAGS = {
    "lemma": 8,
    "participant": 12,
    "time": 6,
    "location": 8,
    "sentence_names": 16,
    "window": 24,
}


class Graph:
    def __init__(self, table: MentionTable, pairs: np.ndarray, chances: np.ndarray) -> None:
        self.table, count = table, len(table)
        source, target = np.r_[pairs[:, 0], pairs[:, 1]], np.r_[pairs[:, 1], pairs[:, 0]]
        weights = np.r_[chances, chances]
        self.best_in_doc = _best_by_key(source.astype(np.int64) << 32 | table.doc[target], weights)
        self.doc_links = _best_by_key(pair_keys(*table.doc[pairs.T]), chances)
        own = np.arange(count, dtype=np.int32)
        source, target = np.r_[own, source], np.r_[own, target]
        weights = np.r_[np.ones(count, np.float32), weights]
        order = np.argsort(
            source.astype(np.int64) << 32 | (2**31 - 1 - weights.view(np.int32)), kind="stable"
        )
        rank = ranks(source[order])
        kept, rank = order[rank <= _NEIGHBOURS], rank[rank <= _NEIGHBOURS]
        source, target, weights = source[kept], target[kept], weights[kept]
        del order, kept
        self.best = table.tensor(np.bincount(source, weights * (rank == 1), count)).float()
        self.degree = table.tensor(np.bincount(source, weights * (rank > 0), count)).float()
        # Squaring lets one sure neighbour outweigh many doubtful ones.
        sure = weights > 0.1
        edges = source[sure], target[sure], weights[sure] ** 2
        self.vectors = {
            name: _mean_vectors(table.vectors(name), *edges, count) for name in _VECTORS
        }
        self.bags = {
            name: _mean_bags(table.bags(name), *edges, (count, size))
            for name, size in _BAGS.items()
        }

    def __call__(self, pairs: np.ndarray, chances: np.ndarray) -> dict[str, Tensor]:
        table, doc = self.table, self.table.doc
        left, right = table.tensor(pairs).long().T.contiguous()
        own = table.tensor(chances)

        def over(best: np.ndarray) -> Tensor:
            return own / table.tensor(best).maximum(own)

        rivals = [
            over(look_up(*self.best_in_doc, one.astype(np.int64) << 32 | doc[other], 0))
            for one, other in (pairs.T, pairs.T[::-1])
        ]
        document_link = look_up(*self.doc_links, pair_keys(*doc[pairs.T]), 0)
        return {
            "first_pass": own,
            "document_link": table.tensor(document_link).maximum(own),
            **both_ways("best_link", self.best[left].maximum(own), self.best[right].maximum(own)),
            **both_ways("share_of_best", *(own / self.best[m].maximum(own) for m in (left, right))),
            **both_ways("share_of_best_in_document", *rivals),
            **both_ways("links", self.degree[left], self.degree[right]),
            **{f"neighbours_{n}_cosine": v.cosine(left, right) for n, v in self.vectors.items()},
            **{f"neighbours_{n}_terms": b.cosine(left, right) for n, b in self.bags.items()},
        }


def _best_by_key(keys: np.ndarray, values: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    order = np.argsort(keys)
    keys = keys[order]
    starts = np.flatnonzero(np.r_[True, keys[1:] != keys[:-1]][: len(keys)])
    return keys[starts], np.maximum.reduceat(values[order], starts)


def _rows(owner: Tensor | None, mentions: np.ndarray) -> np.ndarray:
    return mentions if owner is None else owner.cpu().numpy()[mentions]


def _mean_vectors(
    vectors: Vectors, source: np.ndarray, target: np.ndarray, weights: np.ndarray, count: int
) -> Vectors:
    return Vectors(sum_rows(vectors.values, weights, source, _rows(vectors.owner, target), count))


def _mean_bags(
    bags: Bags, source: np.ndarray, target: np.ndarray, weights: np.ndarray, shape: tuple[int, int]
) -> Bags:
    terms, values, parts = bags.terms.cpu().numpy(), bags.weights.cpu().numpy(), []
    for start in range(0, shape[0], 2**15):
        size = min(2**15, shape[0] - start)
        own = slice(*np.searchsorted(source, [start, start + size]))
        rows = _rows(bags.owner, target[own])
        edge, slot = np.nonzero(values[rows])
        amounts = values[rows[edge], slot] * weights[own][edge]
        parts.append(
            Bags.collect(
                source[own][edge] - start,
                terms[rows[edge], slot],
                lambda _, total: total,
                (size, shape[1]),
                bags.terms.device,
                amounts,
            )
        )
    return Bags(
        torch.cat([part.terms for part in parts]), torch.cat([part.weights for part in parts])
    )

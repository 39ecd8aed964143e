"""Features of a pair's place in the graph of first-pass probabilities.

A mention's neighbourhood is described by what its neighbours are like, not by who they are. In an
event with thousands of mentions, two of them seldom have a neighbour in common.
"""

from functools import partial

import numpy as np
import torch
from scipy.sparse import csr_array
from torch import Tensor

from ...threads import in_threads
from ..columns import Bags, RowBlock, Vectors, heaviest, row_blocks, sum_rows
from ..features import both_ways
from ..pairs import look_up, numbered, pair_keys
from ..table import MentionTable

_NEIGHBOURS = 16
_SURE = 0.1
_BLOCK = 4096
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
        links = csr_array((chances, tuple(pairs.T)), shape=(count, count))
        links = links + links.T
        starts = range(0, count, _BLOCK)
        parts = in_threads(partial(_neighbours, links, table.doc), starts, table.device)
        keys, in_doc, best, degree, *edges = map(np.concatenate, zip(*parts))
        del links, parts
        self.best_in_doc = keys, in_doc
        self.best, self.degree = table.tensor(best), table.tensor(degree)
        self.doc_links = _best_between_documents(table.doc[keys >> 32], keys & 0xFFFFFFFF, in_doc)
        source, target, weights = edges
        self.vectors = {
            name: _mean_vectors(table.vectors(name), source, target, weights, count)
            for name in _VECTORS
        }
        self.bags = {
            name: _mean_bags(table.bags(name), source, target, weights, (count, size))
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


def _neighbours(links: csr_array, doc: np.ndarray, start: int) -> tuple[np.ndarray, ...]:
    """For a block of mentions: their best link to each document, with its key; each one's best
    link and the sum of its strongest; and the edges to itself and its sure neighbours."""
    block = links[start : start + _BLOCK].tocoo()
    size, rows = block.shape[0], block.row.astype(np.int64)
    # Mentions are numbered by document, so these keys are in order already.
    in_doc = _best_by_key(start + rows << 32 | doc[block.col], block.data)
    kept = heaviest(rows, block.data, _NEIGHBOURS)
    rows, others, weights = rows[kept], block.col[kept], block.data[kept]
    best, degree = np.zeros((2, size), np.float32)
    np.maximum.at(best, rows, weights)
    np.add.at(degree, rows, weights)
    sure, own = weights > _SURE, np.arange(size)
    at = np.searchsorted(rows[sure], own)
    source = np.insert(rows[sure], at, own).astype(np.int32) + start
    # Squaring lets one sure neighbour outweigh many doubtful ones.
    edges = source, np.insert(others[sure], at, own + start), np.insert(weights[sure] ** 2, at, 1)
    return *in_doc, best, degree, *edges


def _best_between_documents(
    one: np.ndarray, other: np.ndarray, chances: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Each link is given both ways round."""
    keys, inverse = numbered(pair_keys(one, other)[one <= other])
    best = np.zeros(len(keys), np.float32)
    np.maximum.at(best, inverse, chances[one <= other])
    return keys, best


def _best_by_key(keys: np.ndarray, values: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """`keys` is sorted."""
    starts = np.flatnonzero(np.r_[True, keys[1:] != keys[:-1]][: len(keys)])
    return keys[starts], np.maximum.reduceat(values, starts)


def _rows(owner: Tensor | None, mentions: np.ndarray) -> np.ndarray:
    return mentions if owner is None else owner.cpu().numpy()[mentions]


def _mean_vectors(
    vectors: Vectors, source: np.ndarray, target: np.ndarray, weights: np.ndarray, count: int
) -> Vectors:
    return Vectors(sum_rows(vectors.values, weights, source, _rows(vectors.owner, target), count))


def _mean_bags(
    bags: Bags, source: np.ndarray, target: np.ndarray, weights: np.ndarray, shape: tuple[int, int]
) -> Bags:
    terms, values, device = bags.terms.cpu().numpy(), bags.weights.cpu().numpy(), bags.terms.device
    members = _rows(bags.owner, target)

    def mean(block: RowBlock) -> Bags:
        rows, own = block
        amounts = values.take(members[own], axis=0) * weights[own, None]
        filled = np.flatnonzero(amounts > 0)
        return Bags.collect(
            source[own][filled // amounts.shape[1]] - rows.start,
            terms.take(members[own], axis=0).take(filled),
            lambda _, total: total,
            (len(rows), shape[1]),
            device,
            amounts.take(filled),
        )

    parts = in_threads(mean, row_blocks(source, shape[0], _BLOCK), device)
    return Bags(
        torch.cat([part.terms for part in parts]), torch.cat([part.weights for part in parts])
    )

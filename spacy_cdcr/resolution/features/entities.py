"""Similarity of the entities around two mentions (Bugert et al. 2021, Appendix C)."""

from collections.abc import Collection
from functools import cached_property
from pathlib import Path

import numpy as np
import torch
from torch import Tensor

from ...formats.entity_vectors import read_entity_vectors
from ..columns import distinct_rows, expand, ranks
from ..table import LEAD_SENTENCES, MentionTable

_STATISTICS = ("mean", "variance", "min", "max")
_KINDS = ("participant", "location")
# A region keeps its first so many entities.
_MOST = 12


class EntityFeatures:
    """`vectors` names a spaCy KnowledgeBase folder or a PyTorch-BigGraph TSV file, which is looked
    up by the `kb_id_` that the host set. Without it, the entities are the participants and
    locations, with the encoder's vectors."""

    def __init__(self, vectors: str | None = None) -> None:
        self.vectors = vectors

    def __call__(self, table: MentionTable, left: Tensor, right: Tensor) -> dict[str, Tensor]:
        entities = table.column(("entities", self.vectors), lambda: _Entities(table, self.vectors))
        values = {}
        for region, (owner, members) in entities.regions.items():
            ones, others, inverse = distinct_rows(owner[left], owner[right], ordered=False)
            found = [
                entities.compare(members[a], members[b])
                for a, b in zip(ones.split(2048), others.split(2048))
            ]
            for name, column in zip(
                _STATISTICS[: 1 if region == "action" else 4], torch.cat(found).T
            ):
                values[f"{region}_entities_{name}"] = column[inverse]
        return values


class _Entities:
    def __init__(self, table: MentionTable, source: str | None) -> None:
        self.table = table
        if source:
            words, vectors = _linked(table, Path(source))
        else:
            words = np.concatenate([table.word_ranges(kind)[0] for kind in _KINDS])
            vectors = torch.cat([table.stored_vectors(kind) for kind in _KINDS]).float()
        order = np.argsort(words, kind="stable")
        self.words = words[order]
        unit = torch.nn.functional.normalize(vectors[table.tensor(order)], dim=1)
        self.unit = torch.cat([unit, unit.new_zeros(1, unit.shape[1])])

    @cached_property
    def regions(self) -> dict[str, tuple[Tensor, Tensor]]:
        """Each mention's row, and each row's entities with -1 for none."""
        table, own = self.table, np.arange(len(self.table))
        first, stop = table.word_ranges("sentence")
        docs = table.docs_of("sentence")
        lead_end = table.word_bounds[:-1].copy()
        np.maximum.at(lead_end, docs, stop * (ranks(docs) < LEAD_SENTENCES))
        links = [
            (m, *(b[at] for b in table.word_ranges(k)))
            for k in _KINDS
            for m, at in [table.links(k)]
        ]
        owners, starts, stops = np.hstack([np.array(part, int) for part in links])
        return {
            "action": self._members(own, table.first, table.stop),
            "argument": self._members(own, starts, stops, owners),
            "sentence": self._members(table.sentence, first, stop),
            "context": self._members(table.sentence, *table.context_ranges()),
            "lead": self._members(table.doc, table.word_bounds[:-1], lead_end),
        }

    def _members(
        self,
        owner: np.ndarray,
        first: np.ndarray,
        stop: np.ndarray,
        rows_of: np.ndarray | None = None,
    ) -> tuple[Tensor, Tensor]:
        rows, found = expand(np.searchsorted(self.words, first), np.searchsorted(self.words, stop))
        if rows_of is not None:
            order = np.argsort(rows_of[rows], kind="stable")
            rows, found = rows_of[rows][order], found[order]
        rank = ranks(rows)
        members = np.full((max(len(first), len(owner)), min(rank.max(initial=0) + 1, _MOST)), -1)
        members[rows[rank < _MOST], rank[rank < _MOST]] = found[rank < _MOST]
        return self.table.tensor(owner), self.table.tensor(members)

    def compare(self, ones: Tensor, others: Tensor) -> Tensor:
        """Pairs come sorted, so a batch has few distinct entities and one product covers them."""
        (rows, at), (columns, to) = (side.unique(return_inverse=True) for side in (ones, others))
        cosines = (self.unit[rows] @ self.unit[columns].T)[at[:, :, None], to[:, None, :]].flatten(
            1
        )
        real = ((ones >= 0)[:, :, None] & (others >= 0)[:, None, :]).flatten(1)
        count = real.sum(dim=1)
        mean = cosines.sum(dim=1) / count
        variance = cosines.square().sum(dim=1) / count - mean.square()
        low, high = cosines.where(real, 2).amin(dim=1), cosines.where(real, -2).amax(dim=1)
        return torch.stack([mean, variance, low, high], dim=1).where(count[:, None] > 0, torch.nan)


def _linked(table: MentionTable, source: Path) -> tuple[np.ndarray, Tensor]:
    ids: Collection[str] = {kb_id for article in table.articles for *_, kb_id in article.entities}
    known = read_entity_vectors(source, ids)
    found = [
        (base + article.word_starts.searchsorted(start), known[kb_id])
        for article, base in zip(table.articles, table.word_bounds)
        for start, _, kb_id in article.entities
        if kb_id in known
    ]
    vectors = np.array([vector for _, vector in found] or np.zeros((0, 1)), np.float32)
    return np.array([word for word, _ in found], int), table.tensor(vectors)

"""Within-document chains, joined across documents by a network on their embeddings."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import torch
from torch import Tensor

from ..features.lexical import static_vectors
from ..pairs import batches, from_keys, pair_keys
from ..protocols import Example, Features, ScoredPairs
from ..table import MentionTable
from .dense import Dense
from .ranker import AntecedentVote, MentionRanker

_FILE = "chains.safetensors"
_NEGATIVES = 10


class ChainScorer:
    """De Langhe et al.'s "MR Embedding". A chain is the mean of its actions' and extents' static
    vectors in `pipeline`. Two mentions of a document score 1 in one chain and otherwise 0."""

    def __init__(
        self, ranker: MentionRanker, k: int, pipeline: str, network: dict[str, Any]
    ) -> None:
        self.ranker, self.vote, self.pipeline, self.settings = (
            ranker,
            AntecedentVote(k),
            pipeline,
            network,
        )
        self.network: Dense

    def _chains(
        self, table: MentionTable, pairs: np.ndarray, features: Features
    ) -> tuple[np.ndarray, Tensor]:
        inside = pairs[np.equal(*table.doc[pairs.T])]
        labels = self.vote(self.ranker(table, inside, features), None, 0)[0]
        mentions = torch.arange(len(table), device=table.device)
        action, extent = (static_vectors(table, self.pipeline, n) for n in ("text", "extent"))
        vectors = action.unit(mentions) + extent.unit(mentions)
        sums = vectors.new_zeros(labels.max() + 1, vectors.shape[1]).index_add_(
            0, table.tensor(labels), vectors
        )
        return labels, torch.nn.functional.normalize(sums, dim=1).cpu()

    def fit(self, examples: Sequence[Example], features: Features, seed: int) -> None:
        inside = [
            replace(e, labels=np.where(np.equal(*e.table.doc[e.pairs.T]), e.labels, -1))
            for e in examples
        ]
        self.ranker.fit(inside, features, seed)
        random, values, labels = np.random.default_rng(seed), [], []
        counts = np.ones(2)
        for example, own in zip(examples, inside):
            chain, points = self._chains(example.table, example.pairs, features)
            across = (example.labels >= 0) & (own.labels < 0)
            keys, inverse = np.unique(
                pair_keys(*chain[example.pairs[across].T]), return_inverse=True
            )
            same = np.bincount(inverse, example.labels[across]) >= np.bincount(inverse) / 2
            kept = same | (random.random(len(keys)) * len(keys) < _NEGATIVES * max(same.sum(), 1))
            values.append(_joined(points, keys[kept]))
            labels.append(same[kept])
            counts += (~same & kept).sum(), (~same).sum()
        self.network = Dense.fit(
            "mlp", torch.cat(values).numpy(), np.concatenate(labels), self.settings, seed
        )
        # Most negative pairs were left out, which raised the odds by as much.
        self.network.shift(float(np.log(counts[0] / counts[1])))

    def __call__(self, table: MentionTable, pairs: np.ndarray, features: Features) -> ScoredPairs:
        chain, points = self._chains(table, pairs, features)

        def score(pairs: np.ndarray) -> np.ndarray:
            keys, inverse = np.unique(pair_keys(*chain[pairs.T]), return_inverse=True)
            chances = np.concatenate(
                [self.network(_joined(points, keys[b])) for b in batches(len(keys))]
            )
            return np.where(
                np.equal(*table.doc[pairs.T]), np.equal(*chain[pairs.T]), chances[inverse]
            )

        return ScoredPairs(table, pairs, score(pairs), score)

    def importance(self, names: Sequence[str]) -> dict[str, float]:
        return self.ranker.importance(names)

    def to_files(self) -> dict[str, bytes]:
        return {**self.ranker.to_files(), _FILE: self.network.to_bytes()}

    def from_files(self, files: Mapping[str, bytes]) -> None:
        self.ranker.from_files(files)
        self.network = Dense.from_bytes(files[_FILE])


def _joined(points: Tensor, keys: np.ndarray) -> Tensor:
    one, other = points[torch.from_numpy(from_keys(keys).T).long()]
    return torch.cat([one * other, (one - other).abs(), (one * other).sum(1, keepdim=True)], dim=1)

"""The mention-pair scorer of both papers: one classifier over the features."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from ...errors import InputError
from ..pairs import batches
from ..protocols import Example, Features, ScoredPairs
from ..table import MentionTable
from .dense import Dense
from .trees import Trees

KINDS = ("xgboost", "logistic", "mlp", "svm")
_FILE = "classifier.bin"


def labelled_values(
    examples: Sequence[Example], features: Features
) -> tuple[np.ndarray, np.ndarray]:
    known = [(e.table, e.pairs[e.labels >= 0]) for e in examples]
    values = [
        features(table, pairs[b]).cpu().numpy()
        for table, pairs in known
        for b in batches(len(pairs))
    ]
    return np.vstack(values), np.concatenate([e.labels[e.labels >= 0] for e in examples])


class PairClassifier:
    def __init__(self, kind: str, settings: dict[str, Any]) -> None:
        if kind not in KINDS:
            raise InputError(f"Unknown classifier '{kind}'. Choose from: {', '.join(KINDS)}.")
        self.kind, self.settings = kind, settings
        self.model: Trees | Dense

    def fit(self, examples: Sequence[Example], features: Features, seed: int) -> None:
        values, labels = labelled_values(examples, features)
        if self.kind == "xgboost":
            names = features.names(examples[0].table)
            self.model = Trees.fit(values, labels, np.ones(len(labels)), names, self.settings, seed)
        else:
            self.model = Dense.fit(self.kind, values, labels, self.settings, seed)

    def __call__(self, table: MentionTable, pairs: np.ndarray, features: Features) -> ScoredPairs:
        def score(pairs: np.ndarray) -> np.ndarray:
            found = table.map_pairs(lambda part: self.model(features(table, part)), pairs)
            return np.concatenate(found)

        def contributions(pair: np.ndarray) -> dict[str, tuple[float, float]]:
            model = self.model
            return model.contributions(features(table, pair)) if isinstance(model, Trees) else {}

        return ScoredPairs(table, pairs, score(pairs), score, contributions)

    def importance(self, names: Sequence[str]) -> dict[str, float]:
        if isinstance(self.model, Trees):
            return self.model.importance()
        return dict(zip(names, self.model.importance().tolist()))

    def to_files(self) -> dict[str, bytes]:
        return {_FILE: self.model.to_bytes()}

    def from_files(self, files: Mapping[str, bytes]) -> None:
        self.model = (Trees if self.kind == "xgboost" else Dense).from_bytes(files[_FILE])

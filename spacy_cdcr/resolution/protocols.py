"""The four steps of resolving. Implementations are registered in spaCy's `misc` registry.

Pairs are rows of two mention numbers, the lower first, sorted and without repeats.
"""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Protocol

import numpy as np
from torch import Tensor

from .table import MentionTable


class Candidates(Protocol):
    def __call__(self, table: MentionTable, among: np.ndarray) -> np.ndarray:
        """The pairs worth scoring among these mentions."""


class Feature(Protocol):
    def __call__(self, table: MentionTable, left: Tensor, right: Tensor) -> Mapping[str, Tensor]:
        """Named values for a batch of pairs, NaN where unknown. Order within a pair must not
        matter. A name that ends in `_gap` promises that more never makes coreference likelier."""


@dataclass
class ScoredPairs:
    table: MentionTable
    pairs: np.ndarray
    probabilities: np.ndarray
    # Scores further pairs in the light of these.
    score_more: Callable[[np.ndarray], np.ndarray]
    # For one pair, each feature's value and what it adds to the log odds, where the scorer knows.
    contributions: Callable[[np.ndarray], dict[str, tuple[float, float]]] | None = None


@dataclass
class Example:
    """A training collection. Examples of different folds share no story."""

    table: MentionTable
    pairs: np.ndarray
    # 1 for the same event, 0 for different ones, -1 where nobody knows.
    labels: np.ndarray
    fold: int = 0
    # Above 1 for a pair that also stands for others that were left unlabelled. None is all 1.
    weights: np.ndarray | None = None


class Features(Protocol):
    """All of a config's features together."""

    def names(self, table: MentionTable) -> list[str]: ...

    def __call__(self, table: MentionTable, pairs: np.ndarray) -> Tensor: ...


class Scorer(Protocol):
    def fit(self, examples: Sequence[Example], features: Features, seed: int) -> None: ...

    def __call__(
        self, table: MentionTable, pairs: np.ndarray, features: Features
    ) -> ScoredPairs: ...

    def importance(self, names: Sequence[str]) -> dict[str, float]:
        """How much the scorer relies on each of these features, on any scale."""

    def to_files(self) -> dict[str, bytes]: ...

    def from_files(self, files: Mapping[str, bytes]) -> None: ...


class Clusterer(Protocol):
    def __call__(
        self, scored: ScoredPairs, candidates: Candidates, threshold: float
    ) -> tuple[np.ndarray, ScoredPairs]:
        """An event number for each mention, and every pair that was scored on the way."""

"""Tables and feature values that many trainings on the same articles share."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import torch
from thinc.api import Config
from torch import Tensor

from ..resolution.articles import Article
from ..resolution.pairs import look_up, pair_keys
from ..resolution.protocols import Features
from ..resolution.system import System
from ..resolution.table import MentionTable


class RememberedFeatures:
    """Computes a table's values for each pair once."""

    def __init__(self, features: Features, key: str) -> None:
        self.features, self.key = features, key

    def names(self, table: MentionTable) -> list[str]:
        return table.column(("names", self.key), lambda: self.features.names(table))

    def __call__(self, table: MentionTable, pairs: np.ndarray) -> Tensor:
        parts: list[tuple[np.ndarray, Tensor]] = table.column(("values", self.key), list)
        keys = pair_keys(*pairs.T)
        values = torch.empty(len(pairs), len(self.names(table)), device=table.device)
        missing = np.arange(len(pairs))
        for known, rows in parts:
            if (
                len(missing)
                and known[0] <= keys[missing].max()
                and keys[missing].min() <= known[-1]
            ):
                at = look_up(known, np.arange(len(known)), keys[missing], -1)
                values[missing[at >= 0]] = rows[at[at >= 0]]
                missing = missing[at < 0]
        if len(missing):
            missing = missing[np.argsort(keys[missing])]
            values[missing] = rows = self.features(table, pairs[missing])
            parts.append((keys[missing], rows))
        return values


class RememberingSystem(System):
    """`tables` is shared by the systems of one study."""

    def __init__(self, config: Config, tables: dict[Any, MentionTable]) -> None:
        super().__init__(config)
        self.tables = tables
        key = repr([self.settings["features"], self.settings.get("only_features")])
        self.features = RememberedFeatures(self.features, key)

    def table(self, articles: Sequence[Article], device: torch.device) -> MentionTable:
        weights = self.term_weights and self.term_weights.to_bytes()
        key = weights, tuple(article.identity for article in articles)
        if key not in self.tables:
            self.tables[key] = super().table(articles, device)
        return self.tables[key]

"""What the scorer is told about a pair of mentions."""

from collections.abc import Mapping, Sequence

import numpy as np
import torch
from torch import Tensor

from ...errors import InputError
from ..protocols import Feature
from ..table import MentionTable


class FeatureSet:
    """A config's features as one matrix. `only` keeps those names, in that order."""

    def __init__(self, features: Mapping[str, Feature], only: Sequence[str] | None = None) -> None:
        self.features, self.only = [features[name] for name in sorted(features)], only
        self._unused: set[int] = set()

    def _named(self, table: MentionTable, pairs: np.ndarray) -> dict[str, Tensor]:
        left, right = table.tensor(pairs).long().T.contiguous()
        named: dict[str, Tensor] = {}
        for number, feature in enumerate(self.features):
            # A family that gave none of the wanted names for one batch gives none for the next.
            if number in self._unused:
                continue
            values = feature(table, left, right)
            if repeated := named.keys() & values.keys():
                raise InputError(f"Two features are named {min(repeated)}. Rename one.")
            named.update(values)
            if self.only and values.keys().isdisjoint(self.only):
                self._unused.add(number)
        return {name: named[name] for name in self.only} if self.only else named

    def names(self, table: MentionTable) -> list[str]:
        return list(self._named(table, np.zeros((1, 2), int)))

    def __call__(self, table: MentionTable, pairs: np.ndarray) -> Tensor:
        columns = self._named(table, pairs).values()
        return torch.stack(
            [torch.as_tensor(c, device=table.device).float() for c in columns], dim=1
        )


def both_ways(name: str, one: Tensor, other: Tensor) -> dict[str, Tensor]:
    """Two values, one for each mention, in a form that does not depend on their order."""
    return {f"{name}_min": torch.minimum(one, other), f"{name}_max": torch.fmax(one, other)}

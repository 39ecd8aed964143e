"""How alike two actions are spelled."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
import torch
from rapidfuzz import fuzz, process
from rapidfuzz.distance import JaroWinkler, Levenshtein, Prefix
from torch import Tensor

from ..table import MentionTable

_MEASURES: dict[str, Callable[..., Any]] = {
    "levenshtein": Levenshtein.normalized_similarity,
    "jaro_winkler": JaroWinkler.similarity,
    "prefix": Prefix.similarity,
    "words": fuzz.token_set_ratio,
}
_STRINGS: dict[str, Callable[[MentionTable], Sequence[str]]] = {
    "text": lambda table: [" ".join(text.lower().split()) for text in table.texts],
    "lemma": lambda table: table.lemmas,
}


class StringFeatures:
    """`measures` maps `text` or `lemma` to the names of measures. Equality is always included."""

    def __init__(self, measures: dict[str, list[str]]) -> None:
        self.measures = measures

    def __call__(self, table: MentionTable, left: Tensor, right: Tensor) -> dict[str, Tensor]:
        values = {}
        for name, measures in sorted(self.measures.items()):
            strings, numbers = _numbered(table, name)
            low, high = torch.stack([numbers[left], numbers[right]]).aminmax(dim=0)
            values[f"same_{name}"] = low == high
            keys, inverse = torch.unique(low << 32 | high, return_inverse=True)
            ones, others = (
                strings[side.cpu().numpy()].tolist() for side in (keys >> 32, keys & 0xFFFFFFFF)
            )
            for measure in measures:
                found = process.cpdist(ones, others, scorer=_MEASURES[measure], dtype=np.float32)
                values[f"{name}_{measure}"] = table.tensor(found)[inverse]
        return values


def _numbered(table: MentionTable, name: str) -> tuple[np.ndarray, Tensor]:
    def build() -> tuple[np.ndarray, Tensor]:
        strings, numbers = np.unique(np.array(_STRINGS[name](table), object), return_inverse=True)
        return strings, table.tensor(numbers)

    return table.column(("strings", name), build)

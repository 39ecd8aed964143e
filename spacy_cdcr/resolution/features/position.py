"""Where two mentions stand in their articles, and how much their actions say."""

import numpy as np
import torch
from torch import Tensor

from ...lang import language_data
from ..columns import ranks
from ..table import MentionTable
from . import both_ways


def light_actions(table: MentionTable) -> np.ndarray:
    """True for a reporting or light verb."""
    light = {
        lang: set(language_data(lang)["light_actions"]) for lang in {a.lang for a in table.articles}
    }
    return np.array([lemma in light[a.lang] for a in table.articles for lemma in a.lemmas], bool)


def _repeats(table: MentionTable) -> np.ndarray:
    """How often the mention's document uses its action, whichever mentions were given."""
    detected = np.concatenate([article.detected_terms for article in table.articles])
    keys, wanted = (
        np.sort(table.docs_of("detected") << 32 | detected),
        table.doc << 32 | table.lemma_terms,
    )
    return np.searchsorted(keys, wanted, "right") - np.searchsorted(keys, wanted)


def distances_in_document(table: MentionTable, left: Tensor, right: Tensor) -> dict[str, Tensor]:
    doc, sentence = (
        table.doc_tensor,
        table.values("sentence", lambda: table.sentence),
    )
    word = table.values("word", lambda: table.first)
    same = doc[left] == doc[right]
    return {
        "same_document": same,
        "sentence_distance": torch.where(same, (sentence[left] - sentence[right]).abs(), torch.nan),
        "word_distance": torch.where(same, (word[left] - word[right]).abs(), torch.nan),
    }


class PositionFeatures:
    def __call__(self, table: MentionTable, left: Tensor, right: Tensor) -> dict[str, Tensor]:
        values = distances_in_document(table, left, right)
        own = {
            "sentence_number": lambda: ranks(table.docs_of("sentence"))[table.sentence],
            "action_words": lambda: table.stop - table.first,
            "action_repeats": lambda: _repeats(table),
            "light_action": lambda: light_actions(table),
        }
        for name, build in own.items():
            column = table.values(name, build)
            values |= both_ways(name, column[left].float(), column[right].float())
        return values

"""The discourse and constraint features of De Langhe et al. 2022."""

import numpy as np
import torch
from torch import Tensor

from ...formats.fields import ATTRIBUTES
from ..table import MentionTable
from .position import distances_in_document
from .setting import SettingFeatures


def _numbered(table: MentionTable, name: str) -> np.ndarray:
    given = [values.get(name) for article in table.articles for values in article.attributes]
    numbers = {value: at for at, value in enumerate(set(given))}
    return np.array([np.nan if value is None else numbers[value] for value in given], np.float32)


class DiscourseFeatures:
    def __call__(self, table: MentionTable, left: Tensor, right: Tensor) -> dict[str, Tensor]:
        values = distances_in_document(table, left, right)
        values["event_distance"] = torch.where(
            values["same_document"], (left - right).abs(), torch.nan
        )
        for name in ATTRIBUTES:
            column = table.values(name, lambda name=name: _numbered(table, name))  # type: ignore[misc]
            values[f"same_{name}"] = 1 - (column[left] - column[right]).abs().clamp(max=1)
        gaps = SettingFeatures()(table, left, right)
        participants = table.bags("participant").cosine(left, right)
        return values | {
            "time_conflict": gaps["date_gap"] > 0,
            "place_conflict": gaps["place_gap"] > 50,
            "participant_match": participants.clamp(max=1).ceil(),
        }

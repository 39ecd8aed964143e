"""Stated facts that two mentions of one event would not have.

Labelled corpora hold too few such pairs for a scorer to learn them, and real news is full of them:
this week's vote and last week's, the fire here and the fire there.
"""

from collections import defaultdict
from functools import partial

import numpy as np
import torch
from torch import Tensor

from .columns import distinct_rows
from .features.setting import SettingFeatures, inherited, km_between, place_points, story_place
from .table import MentionTable

# A day's difference may be a time zone's.
_DAYS = 1
_KM = 100
_PLACES_KEPT = 12
_SERIES = 3
_USUAL = 2 / 3


def conflicts(table: MentionTable, pairs: np.ndarray, same_wording: float) -> dict[str, np.ndarray]:
    """For each kind of conflict, which pairs have it."""
    parts = table.map_pairs(partial(_conflicts, table, same_wording), pairs, local=True)
    return {name: torch.cat([part[name] for part in parts]).cpu().numpy() for name in parts[0]}


def _conflicts(table: MentionTable, same_wording: float, pairs: np.ndarray) -> dict[str, Tensor]:
    left, right = table.tensor(pairs).long().T.contiguous()
    gaps = SettingFeatures()(table, left, right)
    stories = (gaps["story_place_gap"] > _KM) & (
        torch.maximum(gaps["story_date_gap"], gaps["publication_gap"] / 7) > _DAYS
    )
    stories[stories.clone()] = _elsewhere(table, left[stories], right[stories])
    recurring = table.values("recurring", lambda: _recurring(table))
    dated = table.values(
        "dated", lambda: [bool(d and d.days == 1) for d in inherited(table, "dates")]
    )
    unclear = (recurring[left] | recurring[right]) & ~(dated[left] & dated[right])
    unclear[unclear.clone()] = (
        table.vectors("window").cosine(left[unclear], right[unclear]) < same_wording
    )
    return {
        "a recurring action, worded differently": unclear,
        "different dates": gaps["date_gap"] > _DAYS,
        "different places": gaps["place_gap"] > _KM,
        "stories of another place and date": stories,
    }


def _recurring(table: MentionTable) -> np.ndarray:
    """Whether a mention's article gives its action several dates, as a report on a series of votes
    or matches does. The word alone then says nothing of which is meant."""
    days = defaultdict(set)
    keys = list(zip(table.doc.tolist(), table.lemmas))
    for key, date in zip(keys, inherited(table, "dates")):
        if date and date.precision == "day":
            days[key].add(date.start)
    return np.array([len(days.get(key, ())) >= _SERIES for key in keys], bool)


def in_series(table: MentionTable, labels: np.ndarray) -> np.ndarray:
    """Whether a mention's event is dated to several days, of which none is the usual one."""
    days = defaultdict(list)
    for label, date in zip(labels.tolist(), inherited(table, "dates")):
        if date and date.precision == "day":
            days[label].append(date.start.toordinal())

    def is_series(own: list[int]) -> bool:
        runs = np.bincount(np.r_[0, np.cumsum(np.diff(sorted(own)) > _DAYS)])
        return len(runs) >= _SERIES and runs.max() <= _USUAL * len(own)

    return np.isin(labels, [k for k, own in days.items() if len(own) >= _SERIES and is_series(own)])


def _elsewhere(table: MentionTable, left: Tensor, right: Tensor) -> Tensor:
    """Neither article names a place near the other's main one."""

    def named() -> np.ndarray:
        rows = []
        for article in table.articles:
            main = story_place(article)
            # A region around the main place would be near too much.
            others = [
                p
                for p in dict.fromkeys(article.named_places)
                if p and main and not p.contains(main)
            ]
            rows += [main, *others, *[main] * _PLACES_KEPT][:_PLACES_KEPT]
        return place_points(rows).reshape(len(table.articles), _PLACES_KEPT, -1)

    points, doc = table.values("named places", named), table.doc_tensor
    ones, others, inverse = distinct_rows(doc[left], doc[right])
    one, other = points[ones], points[others]
    nearest = torch.minimum(km_between(one[:, :1], other), km_between(other[:, :1], one)).amin(
        dim=1
    )
    return (nearest > _KM)[inverse]

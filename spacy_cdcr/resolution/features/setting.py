"""How far apart two mentions are in time and in space.

A gap is 0 where either side is unknown. So having a date tells the scorer nothing, and only a
difference counts.
"""

from collections import Counter
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import numpy as np
import torch
from torch import Tensor

from ...formats.dates import day_of
from ...grounding.gazetteer import Place
from ...grounding.intervals import Interval
from ..table import MentionTable

if TYPE_CHECKING:
    from ..articles import Article

_EARTH_KM = 6371.0
# How far from its centre a place still reaches.
_REACH_KM = {"city": 0.0, "county": 50.0, "region": 500.0, "country": 2500.0}


class SettingFeatures:
    def __call__(self, table: MentionTable, left: Tensor, right: Tensor) -> dict[str, Tensor]:
        articles, doc = table.articles, table.doc
        dates = {
            "publication_gap": lambda: _days([_published(a) for a in articles])[doc],
            "date_gap": lambda: _days(inherited(table, "dates")),
            "story_date_gap": lambda: _days([story_date(a) for a in articles])[doc],
        }
        places = {
            "place_gap": lambda: place_points(inherited(table, "places")),
            "story_place_gap": lambda: place_points([story_place(a) for a in articles])[doc],
        }
        values = {}
        for builders, gap in ((dates, _days_between), (places, km_between)):
            for name, build in builders.items():
                column = table.values(name, build)
                values[name] = gap(column[left], column[right]).nan_to_num().clamp(min=0)
        return values


def inherited(table: MentionTable, name: str) -> list[Any]:
    """Each mention's date or place, or else that of an action right beside it: in "the vote was
    held on Monday", the vote too was on Monday."""
    return table.column(("inherited", name), lambda: _inherited(table, name))


def _inherited(table: MentionTable, name: str) -> list[Any]:
    own = [value for article in table.articles for value in getattr(article, name)]
    beside = (table.first[1:] - table.stop[:-1] <= 1) & (table.sentence[1:] == table.sentence[:-1])
    values = list(own)
    for at in np.flatnonzero(beside).tolist():
        values[at], values[at + 1] = values[at] or own[at + 1], values[at + 1] or own[at]
    return values


def _published(article: "Article") -> Interval | None:
    day = day_of(article.published)
    return Interval.around(day) if day else None


def story_date(article: "Article") -> Interval | None:
    """The day that most of an article's actions have, and of equals the first."""
    days = Counter(Interval.around(date.start) for date in article.dates if date and date.days == 1)
    return max(days, key=days.__getitem__, default=None)


def story_place(article: "Article") -> Place | None:
    """The place that an article names most, counting the regions around it."""
    counts = Counter(filter(None, article.named_places))
    top = dict(counts.most_common(20))
    return max(
        top, key=lambda p: sum(n for q, n in top.items() if q == p or q.contains(p)), default=None
    )


def _days(dates: Sequence[Interval | None]) -> np.ndarray:
    rows = [(d.start.toordinal(), d.end.toordinal()) if d else (np.nan, np.nan) for d in dates]
    return np.array(rows, np.float32).reshape(-1, 2)


def place_points(places: Sequence[Place | None]) -> np.ndarray:
    rows = [(p.latitude, p.longitude, _REACH_KM[p.kind]) if p else (np.nan,) * 3 for p in places]
    degrees = np.array(rows).reshape(-1, 3)
    lat, lon = np.radians(degrees[:, :2]).T
    point = [np.cos(lat) * np.cos(lon), np.cos(lat) * np.sin(lon), np.sin(lat), degrees[:, 2]]
    return np.stack(point, axis=1).astype(np.float32)


def _days_between(one: Tensor, other: Tensor) -> Tensor:
    return torch.maximum(one[:, 0], other[:, 0]) - torch.minimum(one[:, 1], other[:, 1])


def km_between(one: Tensor, other: Tensor) -> Tensor:
    chord = (one[..., :3] - other[..., :3]).norm(dim=-1)
    return 2 * _EARTH_KM * torch.asin((chord / 2).clamp(max=1)) - torch.maximum(
        one[..., 3], other[..., 3]
    )

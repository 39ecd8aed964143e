"""Temporal and spatial distance at each level of Bugert et al. 2021, Appendix C."""

from collections.abc import Sequence
from datetime import datetime
from functools import lru_cache
from typing import Any

import numpy as np
from geopy.distance import geodesic
from torch import Tensor

from ...grounding.gazetteer import Place
from ..columns import distinct_rows
from ..table import MentionTable

LEVELS = ("document", "role", "sentence", "preceding", "overall")
_HOURS = {"hours": 1, "days": 24, "weeks": 168, "months": 730.5, "years": 8766}


def by_level(table: MentionTable, kind: str, values: Sequence[Any]) -> dict[str, np.ndarray]:
    """For each mention the number of a grounded span of this kind, or -1: the document's first,
    the one linked to the action, the closest in its sentence, the closest in earlier sentences,
    and the first of the last three that exists."""
    grounded = np.array([value is not None for value in values], bool)
    spans, words = np.flatnonzero(grounded), table.word_ranges(kind)[0][grounded]
    # A stand-in at each end keeps every search inside the arrays.
    spans, words = np.r_[-1, spans, -1], np.r_[-1, words, table.word_bounds[-1]]
    opening, closing = (bound[table.sentence] for bound in table.word_ranges("sentence"))
    start, end = table.word_bounds[table.doc], table.word_bounds[table.doc + 1]

    def within(at: np.ndarray, low: np.ndarray, high: np.ndarray) -> np.ndarray:
        return np.where((low <= words[at]) & (words[at] < high), spans[at], -1)

    after = np.searchsorted(words, table.first)
    behind, ahead = within(after - 1, opening, closing), within(after, opening, closing)
    nearer = (words[after] - table.first < table.first - words[after - 1]) & (ahead >= 0)
    mentions, arguments = table.links(kind)
    role = np.full(len(table), -1)
    role[mentions[grounded[arguments]]] = arguments[grounded[arguments]]
    sentence = np.where(nearer | (behind < 0), ahead, behind)
    preceding = within(np.searchsorted(words, opening) - 1, start, opening)
    overall = np.where(role >= 0, role, np.where(sentence >= 0, sentence, preceding))
    document = within(np.searchsorted(words, start), start, end)
    return dict(zip(LEVELS, (document, role, sentence, preceding, overall)))


def hours_by_level(table: MentionTable) -> dict[str, np.ndarray]:
    """Each mention's time at each level, in hours from the calendar's start."""
    dates = [date for article in table.articles for date in article.named_dates]
    hours = np.array(
        [*(24 * d.start.toordinal() + (d.hour or 0) if d else np.nan for d in dates), np.nan]
    )
    moments = [datetime.fromisoformat(a.published) if a.published else None for a in table.articles]
    published = np.array([24 * m.toordinal() + m.hour if m else np.nan for m in moments])
    found = {level: hours[at] for level, at in by_level(table, "time", dates).items()}
    return {"publication": published[table.doc], **found}


class TemporalDistances:
    def __call__(self, table: MentionTable, left: Tensor, right: Tensor) -> dict[str, Tensor]:
        levels = table.column(
            "hours by level", lambda: {k: table.tensor(v) for k, v in hours_by_level(table).items()}
        )
        return {
            f"{level}_{unit}_apart": ((hours[left] - hours[right]).abs() / size).floor()
            for level, hours in levels.items()
            for unit, size in _HOURS.items()
        }


class SpatialDistances:
    def __call__(self, table: MentionTable, left: Tensor, right: Tensor) -> dict[str, Tensor]:
        places, levels = table.column("places by level", lambda: _places_by_level(table))
        values = {}
        for level, numbers in levels.items():
            ones, others, inverse = distinct_rows(numbers[left], numbers[right], ordered=False)
            rows = [_apart(places[a], places[b]) for a, b in zip(ones.tolist(), others.tolist())]
            found = table.tensor(np.array(rows, np.float32).reshape(-1, 2))[inverse]
            values[f"{level}_km_apart"], values[f"{level}_regions_apart"] = found.T
        return values


def _places_by_level(table: MentionTable) -> tuple[list[Place | None], dict[str, Tensor]]:
    named = [place for article in table.articles for place in article.named_places]
    number = {place: at for at, place in enumerate(dict.fromkeys([None, *named]))}
    numbers = np.array([*(number[place] for place in named), 0])
    levels = by_level(table, "location", named)
    return list(number), {level: table.tensor(numbers[at]) for level, at in levels.items()}


@lru_cache(maxsize=500_000)
def _apart(one: Place | None, other: Place | None) -> tuple[float, float]:
    """The geodesic distance, and the steps up from both places to a region that they share."""
    if one is None or other is None:
        return np.nan, np.nan
    paths = [(*place.regions[::-1], place.name) for place in (one, other)]
    shared = next((at for at, (a, b) in enumerate(zip(*paths)) if a != b), min(map(len, paths)))
    km = geodesic((one.latitude, one.longitude), (other.latitude, other.longitude)).km
    return km, (sum(map(len, paths)) - 2 * shared if shared else 6)

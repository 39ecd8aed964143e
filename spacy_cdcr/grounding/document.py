"""Grounding for one document: each span once, and the best of several for an action."""

from bisect import bisect_right
from collections.abc import Mapping, Sequence
from datetime import timedelta
from functools import cached_property

from ..formats.dates import day_of
from ..lang import language_data
from ..offsets import Offsets, enclosing
from .gazetteer import PLACE_KINDS, Place
from .intervals import Interval
from .places import PlaceReader
from .times import ground_time

# A day further from the report than this is background, and the story does not stay on it.
_RECENT = timedelta(7)


class Grounding:
    """`spans` holds the document's times, locations and sentences."""

    def __init__(
        self, text: str, published: str | None, spans: Mapping[str, Sequence[Offsets]], lang: str
    ) -> None:
        self.text, self.today, self.spans, self.lang = text, day_of(published), spans, lang

    @cached_property
    def places(self) -> dict[Offsets, Place]:
        reader = PlaceReader(self.text, self.spans["location"], self.lang)
        return {span: place for span in self.spans["location"] if (place := reader.ground(span))}

    def place(self, locations: Sequence[Offsets]) -> Place | None:
        """The most specific of these, and of equals the first."""
        found = (self.places[span] for span in locations if span in self.places)
        return min(found, key=lambda place: PLACE_KINDS.index(place.kind), default=None)

    @cached_property
    def _dates(self) -> list[tuple[int, Interval | None]]:
        """Each expression's start and date. Spans side by side, as in "at
        9 p.m. on Monday", are one expression. A bare "9 p.m." is on the day named before it."""
        joined: list[Offsets] = []
        for start, end in self.spans["time"]:
            gap = self.text[joined[-1][1] : start] if joined else "\n"
            if gap.strip(" ,()") in language_data(self.lang)["times"]["joiners"]:
                start = joined.pop()[0]
            joined.append((start, end))
        focus = None
        dates = []
        for span in joined:
            sentence = self.text[slice(*enclosing(span, self.spans["sentence"]))]
            found = ground_time(self.text[slice(*span)], sentence, self.today, self.lang, focus)
            if (
                found
                and self.today
                and found.days == 1
                and timedelta() <= self.today - found.start <= _RECENT
            ):
                focus = found.start
            dates.append((span[0], found))
        return dates

    def date(self, times: Sequence[Offsets]) -> Interval | None:
        """The most precise of these, and of equals the first."""
        found = (
            self._dates[bisect_right(self._dates, start, key=lambda x: x[0]) - 1][1]
            for start, _ in times
        )
        return min(filter(None, found), key=lambda interval: interval.days, default=None)

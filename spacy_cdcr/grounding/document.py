"""Grounding for one document: each span once, and the best of several for an action."""

from collections.abc import Sequence
from functools import cached_property

from ..formats.dates import day_of
from ..offsets import Offsets
from .gazetteer import PLACE_KINDS, Place
from .intervals import Interval
from .places import PlaceReader
from .times import ground_time


class Grounding:
    def __init__(
        self, text: str, published: str | None, locations: Sequence[Offsets], lang: str
    ) -> None:
        self.text, self.today, self.locations, self.lang = text, day_of(published), locations, lang
        self._dates: dict[Offsets, Interval | None] = {}

    @cached_property
    def places(self) -> dict[Offsets, Place]:
        reader = PlaceReader(self.text, self.locations, self.lang)
        return {span: place for span in self.locations if (place := reader.ground(span))}

    def place(self, locations: Sequence[Offsets]) -> Place | None:
        """The most specific of these, and of equals the first."""
        found = (self.places[span] for span in locations if span in self.places)
        return min(found, key=lambda place: PLACE_KINDS.index(place.kind), default=None)

    def date(self, times: Sequence[Offsets], sentence: Offsets) -> Interval | None:
        """The most precise of these, and of equals the first. Spans with only a short word
        between them, as in "at 9 p.m. on Monday", are one expression."""
        joined: list[Offsets] = []
        for start, end in times:
            if joined and len(self.text[joined[-1][1] : start].strip(" ,()")) <= 2:
                start = joined.pop()[0]
            joined.append((start, end))
        found = filter(None, (self._date(span, sentence) for span in joined))
        return min(found, key=lambda interval: interval.days, default=None)

    def _date(self, span: Offsets, sentence: Offsets) -> Interval | None:
        if span not in self._dates:
            expression, around = self.text[slice(*span)], self.text[slice(*sentence)]
            self._dates[span] = ground_time(expression, around, self.today, self.lang)
        return self._dates[span]

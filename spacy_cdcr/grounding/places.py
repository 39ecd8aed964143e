"""Place names to places. Of namesakes, the text's other names pick one."""

import math
import re
from collections.abc import Iterator, Sequence
from functools import cached_property

from geopy.distance import great_circle

from ..lang import language_data, stop_words
from ..offsets import Offsets
from .gazetteer import PLACE_KINDS, Place, look_up

_WORD = re.compile(r"[^\W\d_]+(?:[.'’-][^\W\d_]{2,}|\.[^\W\d_])*\.?")
_CAPITALISED = re.compile(r"\b[A-ZÀ-Þ][\w.-]*(?: [A-ZÀ-Þ][\w.-]*){0,2}")
# Scores are powers of ten of the population. A small town needs support from the text.
_ENOUGH = 4.3
_NEAR_KM = 120


class PlaceReader:
    """Grounds the locations of one text."""

    def __init__(self, text: str, locations: Sequence[Offsets], lang: str) -> None:
        self.text, self.locations = text, locations
        self.rules, self.common = language_data(lang)["places"], stop_words(lang)

    def ground(self, span: Offsets) -> Place | None:
        """The most specific place that the span names."""
        found = [self._choose(name, end) for name, end in self._names(span)]
        return min(filter(None, found), key=lambda p: PLACE_KINDS.index(p.kind), default=None)

    def _look_up(self, name: str) -> tuple[tuple[Place, bool], ...]:
        if alias := self.rules["aliases"].get(name.replace(".", "")):
            return tuple(found for found in look_up(alias) if found[1])
        return (
            () if name.lower() in self.common or name in self.rules["not_towns"] else look_up(name)
        )

    def _names(self, span: Offsets) -> Iterator[tuple[str, int]]:
        """The known names in a span, each with where it ends. A name is a whole run of capitalised
        words, bar fillers, so that Lincoln Street is not Lincoln."""
        words = list(_WORD.finditer(self.text, *span))
        # The tagger may give only "Bend" of South Bend.
        before = list(_WORD.finditer(self.text, max(span[0] - 25, 0), span[0]))[-1:]
        if before and words and self._look_up(self.text[before[0].start() : words[0].end()]):
            words = before + words
        at = 0
        while at < len(words):
            for stop in range(min(at + 5, len(words)), at, -1):
                name = " ".join(self.text[words[at].start() : words[stop - 1].end()].split())
                if name[0].isupper() and self._look_up(name) and self._alone(words, at, stop):
                    yield name, words[stop - 1].end()
                    at = stop - 1
                    break
            at += 1

    def _alone(self, words: list[re.Match[str]], first: int, stop: int) -> bool:
        def extends(word: re.Match[str], gap: str) -> bool:
            plain = word[0].lower()
            harmless = plain in self.rules["fillers"] or plain in self.common
            return gap.isspace() and word[0][0].isupper() and not harmless

        if first and extends(
            words[first - 1], self.text[words[first - 1].end() : words[first].start()]
        ):
            return False
        if following := _WORD.search(self.text, words[stop - 1].end(), words[stop - 1].end() + 30):
            gap = self.text[words[stop - 1].end() : following.start()]
            if gap == " " and following[0].lower().rstrip(".") in self.rules["namesake_heads"]:
                return False
            return stop == len(words) or not extends(following, gap)
        return True

    @cached_property
    def _areas(self) -> set[Place]:
        """The countries and states that the text names anywhere."""
        runs = [run.split() for run in set(_CAPITALISED.findall(self.text))]
        names = {" ".join(run[:stop]) for run in runs for stop in range(1, len(run) + 1)}
        return {
            place
            for name in names
            if (place := self._plainest(name)) and len(place.regions) < 2 and place.kind != "city"
        }

    @cached_property
    def _towns(self) -> set[Place]:
        found = (self._plainest(name) for span in self.locations for name, _ in self._names(span))
        return {
            place
            for place in found
            if place and place.kind == "city" and place.population >= 50_000
        }

    def _plainest(self, name: str) -> Place | None:
        options = self._look_up(name)
        return max(options, key=lambda option: _fame(*option))[0] if options else None

    def _choose(self, name: str, end: int) -> Place | None:
        options = self._look_up(name)
        namesakes = {place for place, _ in options}
        qualifier = re.compile(r" ?, (\S+(?: [A-Z]\w+){0,2})").match(self.text, end)
        words = qualifier[1].split() if qualifier else []
        stated = [
            area
            for stop in range(1, len(words) + 1)
            for area, _ in self._look_up(" ".join(words[:stop]).rstrip(',;:)"”'))
            if words[0][0].isupper()
        ]
        areas, towns = self._areas - namesakes, self._towns - namesakes
        # Boston settles which Cambridge is meant, and not the other way round.
        largest = max(p.population for p in namesakes)
        anchors = [town for town in towns if town.population > largest / 2]

        # In a text that names many states, lying in one of them says less.
        weight = 2.0 if sum(area.kind == "region" for area in areas) <= 3 else 1.0

        def score(option: tuple[Place, bool]) -> float:
            place = option[0]
            total = _fame(*option) + 6 * any(area.contains(place) for area in stated)
            within = {area.kind for area in areas if area.contains(place)}
            near = place.kind in ("city", "county") and any(
                _km(place, town) < _NEAR_KM for town in anchors if town.country == place.country
            )
            near |= place.kind == "region" and any(map(place.contains, towns))
            known = any(other.country == place.country for other in areas | towns)
            return total + weight * ("region" in within or near) + 0.8 * known

        best = max(options, key=score)
        return best[0] if score(best) >= _ENOUGH else None


def _fame(place: Place, own_name: bool) -> float:
    """A name usually means the city, not the area that is called after it."""
    bonus = {"country": 1.5, "county": -0.3}.get(place.kind, 0.0)
    if place.kind in ("region", "county") and any(
        town.kind == "city"
        and town.country == place.country
        and town.population > place.population / 12
        for town, _ in look_up(place.name)
    ):
        bonus -= 1.1
    return math.log10(place.population + 1) + bonus - (0 if own_name else 1.2)


def _km(one: Place, other: Place) -> float:
    return great_circle((one.latitude, one.longitude), (other.latitude, other.longitude)).km

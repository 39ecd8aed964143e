"""The list of a collection's events."""

import hashlib
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from datetime import date
from itertools import count
from typing import Any

import numpy as np

from ..formats.dates import day_of, read_date
from ..grounding.gazetteer import name_key
from ..resolution.articles import Article
from .cards import Event
from .duplicates import mark_duplicates
from .mentions import EventMention


class Events(list[Event]):
    """Most independent coverage first. Background, such as what is told with "said", comes after
    the other events of several mentions."""

    @classmethod
    def from_mentions(cls, mentions: Iterable[EventMention]) -> "Events":
        members: dict[str, list[EventMention]] = defaultdict(list)
        articles = {}
        for mention in mentions:
            members[mention.event_id or ""].append(mention)
            articles[id(mention.article)] = mention.article
        mark_duplicates(sorted(articles.values(), key=lambda a: (a.content_hash, a.id or "")))
        events = (Event(name, sorted(own, key=_reading_order)) for name, own in members.items())
        return cls(sorted(events, key=_rank))

    def filter(
        self,
        *,
        text: str | None = None,
        participant: str | None = None,
        place: str | None = None,
        since: date | str | None = None,
        until: date | str | None = None,
    ) -> "Events":
        """Case does not matter. `text` is looked for in every mention's sentence, and `place` also
        among the regions around the event's. An event with no date counts from its first report."""
        first, last = (day_of(read_date(day, "en")) for day in (since, until))

        def tests(event: Event) -> Iterator[bool]:
            if text:
                yield any(text.casefold() in m.sentence.casefold() for m in event.mentions)
            if participant:
                names = (name for known in event.participants for name in known.spellings)
                yield any(participant.casefold() in name.casefold() for name in names)
            if place:
                names_of = (event.place.name, *event.place.regions) if event.place else ()
                yield name_key(place) in map(name_key, names_of)
            if first or last:
                reported = day_of(event.first_report)
                start, end = (
                    (event.date.start, event.date.end) if event.date else (reported, reported)
                )
                yield bool(start and end and (first or end) <= end and start <= (last or start))

        return Events(event for event in self if all(tests(event)))

    def to_frame(self) -> Any:
        """A pandas DataFrame with a row for each event."""
        import pandas

        def row(event: Event) -> dict[str, Any]:
            place = event.place
            return event.card() | {
                "participants": [participant.name for participant in event.participants],
                "date": event.date and str(event.date),
                "place": place and str(place),
                "latitude": place and place.latitude,
                "longitude": place and place.longitude,
                "mentions": len(event.mentions),
            }

        return pandas.DataFrame(map(row, self))

    def _repr_html_(self) -> str:
        from ..report.notebook import events_html

        return events_html(self)


def _reading_order(mention: EventMention) -> tuple[str, str, int, str]:
    article = mention.article
    return article.published or "~", article.content_hash, mention.number, mention.doc_id


def _rank(event: Event) -> tuple[bool, bool, int, int, str]:
    return (
        len(event.mentions) == 1,
        event.is_background,
        -event.coverage,
        -len(event.mentions),
        event.id,
    )


def event_id(article: Article, number: int) -> str:
    """From the content of the event's first mention."""
    return "e" + hashlib.sha256(f"{article.identity} {number}".encode()).hexdigest()[:15]


def label_mentions(
    copies: Sequence[Sequence[Article]], labels: np.ndarray, confidences: np.ndarray
) -> Iterator[EventMention]:
    ids: dict[int, str] = {}
    taken: set[str] = set()
    values, sizes = zip(labels.tolist(), confidences.round(3).tolist()), np.bincount(labels)
    for group in copies:
        for number, (label, confidence) in zip(range(len(group[0].lemmas)), values):
            if label not in ids:
                ids[label] = unused(event_id(group[0], number), taken.__contains__)
                taken.add(ids[label])
            if len(group) > 1 and sizes[label] == 1:
                confidence = 1.0  # The rest of its event is copies of itself.
            yield from (EventMention(a, number, ids[label], confidence) for a in group)


def unused(name: str, is_taken: Callable[[str], bool]) -> str:
    return next(x for n in count() if not is_taken(x := f"{name}-{n}" if n else name))

"""The event, with what its mentions together say: what, who, when, where and who reported it."""

from collections import Counter, defaultdict
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any, TypeVar
from urllib.parse import urlsplit

from ..grounding.gazetteer import PLACE_KINDS, Place
from ..grounding.intervals import Interval
from ..lang import language_data
from ..resolution.articles import Article
from .labels import phrase
from .mentions import EventMention
from .participants import Participant, merge_participants, named_participants

T = TypeVar("T", Interval, Place)
# Of a larger event, the label and the best sentence come from an even sample.
_SAMPLE = 50
_OPENING = 3


@dataclass(repr=False)
class Event:
    """`mentions` are in order of publication."""

    id: str
    mentions: list[EventMention]

    @cached_property
    def articles(self) -> list[Article]:
        return list({m.doc_id: m.article for m in self.mentions}.values())

    @property
    def coverage(self) -> int:
        """How many articles report it, with near-duplicates counted once."""
        return len({m.article.original or m.doc_id for m in self.mentions})

    @property
    def is_light(self) -> bool:
        """Whether it is mostly told with a reporting or light verb, such as "said"."""
        light = sum(
            m.lemma in language_data(m.article.lang)["light_actions"] for m in self.mentions
        )
        return 2 * light > len(self.mentions)

    @property
    def is_background(self) -> bool:
        """Whether it is light, or has no date and no article opens with it, like a stock sentence
        that explains a term."""
        opening = any(m.sentence_offsets in m.article.sentences[:_OPENING] for m in self.mentions)
        return self.is_light or not (opening or any(m.date for m in self.mentions))

    @cached_property
    def best_mention(self) -> EventMention:
        """One with the usual action and participants, a date and a place, early in its article."""
        if len(self.mentions) == 1:
            return self.mentions[0]
        sample = self.mentions[:: len(self.mentions) // _SAMPLE + 1]
        lemmas = Counter(m.lemma for m in sample)
        named = {
            m: {w for _, text in named_participants(m) for w in text.lower().split()}
            for m in sample
        }
        words = Counter(word for own in named.values() for word in own)

        def merit(m: EventMention) -> float:
            usual = 2 * lemmas[m.lemma] + max((words[word] for word in named[m]), default=0)
            facts = min(len(named_participants(m)), 2) + bool(m.date) + bool(m.place)
            return (
                usual / len(sample) + 0.3 * facts + (m.confidence or 0) + 100 / (200 + m.start_char)
            )

        return max(sample, key=merit)

    @property
    def sentence(self) -> str:
        return self.best_mention.sentence

    @cached_property
    def label(self) -> str:
        """A few of the best mention's own words, and the event's place."""
        words = phrase(self.best_mention)
        place = self.place
        # One mention among many is too little to put a place in the label.
        sure = place and (
            place == self.best_mention.place
            or len(self._places[place]) > 1
            or len(self.articles) < 4
        )
        where = f" ({place.name})" if place and sure and place.name not in words else ""
        return words[:1].upper() + words[1:] + where

    @cached_property
    def participants(self) -> list[Participant]:
        return merge_participants(self.mentions)

    @cached_property
    def _dates(self) -> dict[Interval, list[Article]]:
        return self._claims(
            lambda m: m.date and Interval(m.date.start, m.date.end, m.date.precision)
        )

    @cached_property
    def _places(self) -> dict[Place, list[Article]]:
        return self._claims(lambda m: m.place)

    def _claims(self, stated: Callable[[EventMention], T | None]) -> dict[T, list[Article]]:
        claims: dict[T, dict[str, Article]] = defaultdict(dict)
        for mention in self.mentions:
            if value := stated(mention):
                claims[value][mention.doc_id] = mention.article
        return {value: list(articles.values()) for value, articles in claims.items()}

    @cached_property
    def date(self) -> Interval | None:
        """What most independent reports give or allow, and of equals the most precise."""
        return _agreed(self._dates, lambda date: date.days)

    @cached_property
    def place(self) -> Place | None:
        return _agreed(self._places, lambda place: PLACE_KINDS.index(place.kind))

    @property
    def disagreements(self) -> dict[str, dict[str, list[str]]]:
        """For `date` and `place`, where articles contradict each other: each value's documents."""
        found = {
            "date": _rivals(self._dates, self.date),
            "place": _rivals(self._places, self.place),
        }
        return {name: rivals for name, rivals in found.items() if rivals}

    @property
    def first_report(self) -> str | None:
        return min(filter(None, (article.published for article in self.articles)), default=None)

    @property
    def last_report(self) -> str | None:
        return max(filter(None, (article.published for article in self.articles)), default=None)

    @property
    def sources(self) -> list[str]:
        return list(dict.fromkeys(filter(None, map(source_of, self.articles))))

    @property
    def confidence(self) -> float:
        """The mean of its mentions'."""
        return round(sum(m.confidence or 0 for m in self.mentions) / len(self.mentions), 3)

    def card(self) -> dict[str, Any]:
        """Plain values, as in `events.jsonl` but without the mentions."""
        date = self.date and {
            "value": str(self.date),
            "start": str(self.date.start),
            "end": str(self.date.end),
            "precision": self.date.precision,
        }
        return {
            "id": self.id,
            "label": self.label,
            "sentence": self.sentence,
            "participants": [vars(participant) for participant in self.participants],
            "date": date,
            "place": self.place and dict(vars(self.place)),
            "first_report": self.first_report,
            "last_report": self.last_report,
            "sources": self.sources,
            "documents": len(self.articles),
            "coverage": self.coverage,
            "confidence": self.confidence,
            "disagreements": self.disagreements,
        }

    def __repr__(self) -> str:
        return f"Event({self.id!r}, {self.label!r}, {len(self.mentions)} mentions)"

    def _repr_html_(self) -> str:
        from ..report.notebook import events_html

        return events_html([self])


def source_of(article: Article) -> str | None:
    """Its `source`, or else the host of its address."""
    try:
        return (
            article.source
            or (urlsplit(article.url or "").hostname or "").removeprefix("www.")
            or None
        )
    except ValueError:
        return None


def _agreed(claims: Mapping[T, list[Article]], vagueness: Callable[[T], int]) -> T | None:
    def support(value: T) -> tuple[int, int]:
        allowing = (own for other, own in claims.items() if other == value or other.contains(value))
        return len({a.original or a.id for own in allowing for a in own}), -vagueness(value)

    return max(
        sorted(claims, key=lambda value: -len(claims[value]))[:_SAMPLE], key=support, default=None
    )


def _rivals(claims: Mapping[T, list[Article]], chosen: T | None) -> dict[str, list[str]]:
    if chosen is None or len(claims) < 2:
        return {}
    rivals: list[T] = [
        value for value in claims if value != chosen and not value.agrees_with(chosen)
    ]
    found = {str(value): [a.id or "" for a in claims[value]] for value in [chosen] + rivals}
    return found if rivals and len({name for names in found.values() for name in names}) > 1 else {}

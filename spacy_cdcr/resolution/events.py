"""Events and their mentions, as users get them."""

import hashlib
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from ..grounding.gazetteer import Place
from ..grounding.intervals import Interval
from .articles import Article

_LABEL_WORDS = 7


@dataclass(frozen=True, slots=True, eq=False, repr=False)
class EventMention:
    """Offsets are characters of the document's text."""

    article: Article
    # Its place among the document's actions.
    number: int
    event_id: str | None = None
    confidence: float | None = None

    @property
    def doc_id(self) -> str:
        return self.article.id or ""

    @property
    def start_char(self) -> int:
        return int(self.article.spans["action"][self.number, 0])

    @property
    def end_char(self) -> int:
        return int(self.article.spans["action"][self.number, 1])

    @property
    def text(self) -> str:
        return self.article.text[self.start_char : self.end_char]

    @property
    def sentence_offsets(self) -> tuple[int, int]:
        sentences = self.article.spans["sentence"]
        at = max(int(sentences[:, 0].searchsorted(self.start_char, "right")) - 1, 0)
        return int(sentences[at, 0]), int(sentences[at, 1])

    @property
    def sentence(self) -> str:
        return " ".join(self.article.text[slice(*self.sentence_offsets)].split())

    @property
    def date(self) -> Interval | None:
        return self.article.dates[self.number]

    @property
    def place(self) -> Place | None:
        return self.article.places[self.number]

    def arguments(self, kind: str) -> list[tuple[int, str]]:
        """The start and text of each participant, time or location."""
        links = self.article.links[kind]
        spans = self.article.spans[kind][links[links[:, 0] == self.number, 1]].tolist()
        return [(start, " ".join(self.article.text[start:end].split())) for start, end in spans]

    @property
    def extent(self) -> str:
        """The whole event span: as given, or else from the action and its arguments."""
        spans = [(self.start_char, self.end_char)]
        for kind, links in self.article.links.items():
            spans += self.article.spans[kind][links[links[:, 0] == self.number, 1]].tolist()
        whole = min(span[0] for span in spans), max(span[1] for span in spans)
        start, end = self.article.attributes[self.number].get("extent", whole)
        return " ".join(self.article.text[start:end].split())

    def _key(self) -> tuple[object, ...]:
        return self.doc_id, self.start_char, self.end_char, self.event_id

    def __eq__(self, other: object) -> bool:
        return isinstance(other, EventMention) and self._key() == other._key()

    def __hash__(self) -> int:
        return hash(self._key())

    def __repr__(self) -> str:
        return f"EventMention({self.doc_id!r}, {self.start_char}, {self.end_char}, {self.text!r})"


@dataclass(repr=False)
class Event:
    id: str
    mentions: list[EventMention]

    @property
    def label(self) -> str:
        """The usual action, between the participants of its most typical mention."""
        sample = self.mentions[:: len(self.mentions) // 50 + 1]
        lemmas = Counter(m.article.lemmas[m.number] for m in sample)
        phrases = [_phrase(mention) for mention in sample]
        words = Counter(
            word for phrase in phrases for word in set(" ".join(phrase).lower().split())
        )

        def typical(at: int) -> float:
            mention, phrase = sample[at], phrases[at]
            own = " ".join(phrase).lower().split()
            shared = sum(words[word] for word in own) / len(own)
            return len(phrase) + (lemmas[mention.article.lemmas[mention.number]] + shared) / len(
                sample
            )

        return " ".join(phrases[max(range(len(sample)), key=typical)])

    def __repr__(self) -> str:
        return f"Event({self.id!r}, {self.label!r}, {len(self.mentions)} mentions)"


def _phrase(mention: EventMention) -> list[str]:
    named = [
        item for item in mention.arguments("participant") if len(item[1].split()) <= _LABEL_WORDS
    ]
    before = [text for start, text in named if start < mention.start_char]
    after = [text for start, text in named if start > mention.start_char]
    return [*before[-1:], " ".join(mention.text.split()), *after[:1]]


def build_events(
    copies: Sequence[Sequence[Article]], labels: np.ndarray, confidences: np.ndarray
) -> list[Event]:
    """Those in most documents first. An event's id comes from its first mention's content."""
    ids: dict[int, str] = {}
    members: dict[int, list[EventMention]] = defaultdict(list)
    values: Iterator[tuple[int, float]] = zip(labels.tolist(), confidences.round(3).tolist())
    sizes = np.bincount(labels)
    for group in copies:
        identity = repr(group[0].identity())
        for number, (label, confidence) in zip(range(len(group[0].lemmas)), values):
            if label not in ids:
                ids[label] = "e" + hashlib.sha256(f"{identity} {number}".encode()).hexdigest()[:15]
            if len(group) > 1 and sizes[label] == 1:
                confidence = 1.0  # The rest of its event is copies of itself.
            members[label] += [EventMention(a, number, ids[label], confidence) for a in group]
    events = [
        Event(ids[label], sorted(found, key=_reading_order)) for label, found in members.items()
    ]
    return sorted(
        events, key=lambda e: (-len({m.doc_id for m in e.mentions}), -len(e.mentions), e.id)
    )


def _reading_order(mention: EventMention) -> tuple[str, str, int]:
    return mention.article.published or "~", mention.article.content_hash, mention.number

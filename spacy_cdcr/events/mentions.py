"""One mention of an event in a resolved collection."""

from collections.abc import Iterable
from dataclasses import dataclass

from ..grounding.gazetteer import Place
from ..grounding.intervals import Interval
from ..offsets import Offsets, enclosing
from ..resolution.articles import Article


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
        return self.article.actions[self.number][0]

    @property
    def end_char(self) -> int:
        return self.article.actions[self.number][1]

    @property
    def text(self) -> str:
        return self.article.text[self.start_char : self.end_char]

    @property
    def lemma(self) -> str:
        return self.article.lemmas[self.number]

    @property
    def sentence_offsets(self) -> Offsets:
        return enclosing(self.article.actions[self.number], self.article.sentences)

    @property
    def sentence(self) -> str:
        return self._words(*self.sentence_offsets)

    @property
    def date(self) -> Interval | None:
        return self.article.dates[self.number]

    @property
    def place(self) -> Place | None:
        return self.article.places[self.number]

    def arguments(self, kind: str) -> list[tuple[int, str]]:
        """The start and text of each participant, time or location."""
        return [(start, self._words(start, end)) for start, end in self._linked(kind)]

    def _linked(self, kind: str) -> list[Offsets]:
        links = self.article.links[kind]
        return self.article.spans[kind][links[links[:, 0] == self.number, 1]].tolist()

    def _words(self, start: int, end: int) -> str:
        return " ".join(self.article.text[start:end].split())

    @property
    def extent(self) -> str:
        """The whole event span: as given, or else from the action and its arguments."""
        spans = [(self.start_char, self.end_char)]
        for kind in self.article.links:
            spans += self._linked(kind)
        whole = min(span[0] for span in spans), max(span[1] for span in spans)
        return self._words(*self.article.attributes[self.number].get("extent", whole))

    def _key(self) -> tuple[object, ...]:
        return self.doc_id, self.start_char, self.end_char, self.event_id

    def __eq__(self, other: object) -> bool:
        return isinstance(other, EventMention) and self._key() == other._key()

    def __hash__(self) -> int:
        return hash(self._key())

    def __repr__(self) -> str:
        return f"EventMention({self.doc_id!r}, {self.start_char}, {self.end_char}, {self.text!r})"


def mentions_of(articles: Iterable[Article]) -> list[EventMention]:
    """In the order of a mention table's rows."""
    return [EventMention(a, number) for a in articles for number in range(len(a.lemmas))]

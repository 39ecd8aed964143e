"""`doc._.cdcr`: a view of what the span groups hold. Reading it never writes."""

from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache
from typing import TYPE_CHECKING, Any

from spacy.tokens import Doc, Span

from ..formats.dates import read_date
from ..offsets import Offsets, enclosing
from . import layout

if TYPE_CHECKING:
    from ..grounding.document import Grounding
    from ..grounding.gazetteer import Place
    from ..grounding.intervals import Interval


@dataclass(eq=False, repr=False)
class Mention:
    """An action with its arguments. `event_id` and `confidence` are None until it is resolved."""

    doc: Doc
    offsets: Offsets
    sentence_offsets: Offsets
    _grounding: Callable[[], "Grounding"]
    # Character offsets by kind: participant, time, location.
    arguments: dict[str, list[Offsets]] = field(default_factory=dict)
    event_id: str | None = None
    confidence: float | None = None

    @property
    def action(self) -> Span:
        return layout.span_at(self.doc, self.offsets, "ACTION")

    @property
    def sentence(self) -> Span:
        return layout.span_at(self.doc, self.sentence_offsets, "SENTENCE")

    @property
    def participants(self) -> list[Span]:
        return self._spans("participant")

    @property
    def times(self) -> list[Span]:
        return self._spans("time")

    @property
    def locations(self) -> list[Span]:
        return self._spans("location")

    @property
    def date(self) -> "Interval | None":
        times = self.arguments["time"]
        return self._grounding().date(times) if times else None

    @property
    def place(self) -> "Place | None":
        locations = self.arguments["location"]
        return self._grounding().place(locations) if locations else None

    def _spans(self, kind: str) -> list[Span]:
        return [layout.span_at(self.doc, span, kind.upper()) for span in self.arguments[kind]]

    def __repr__(self) -> str:
        return f"Mention({self.action.text!r}, {self.offsets[0]}, {self.offsets[1]})"


class _Field:
    """A string in the Doc's `cdcr_meta` group."""

    def __set_name__(self, owner: type, name: str) -> None:
        self.name = name

    def __get__(self, view: "DocView", owner: type) -> str | None:
        return layout.read_meta(view.doc).get(self.name)

    def __set__(self, view: "DocView", value: Any) -> None:
        if self.name == "published":
            value = read_date(value, layout.language(view.doc))
        layout.write_meta(view.doc, **{self.name: None if value is None else str(value)})


class DocView:
    # Slots make a misspelt field an error, where the value would be lost in silence.
    __slots__ = ("doc",)

    id = _Field()
    title = _Field()
    source = _Field()
    url = _Field()
    # Takes a date, a datetime or a string, and gives ISO 8601.
    published = _Field()

    def __init__(self, doc: Doc) -> None:
        self.doc = doc

    @property
    def mentions(self) -> list[Mention]:
        layout.read_meta(self.doc)
        spans = layout.read_all_spans(self.doc)
        return read_mentions(self.doc, spans, cache(lambda: ground(self.doc, spans)))


def ground(doc: Doc, spans: Mapping[str, Sequence[Offsets]]) -> "Grounding":
    from ..grounding.document import Grounding

    return Grounding(layout.text_of(doc), DocView(doc).published, spans, layout.language(doc))


def read_mentions(
    doc: Doc, spans: Mapping[str, Sequence[Offsets]], grounding: Callable[[], "Grounding"]
) -> list[Mention]:
    """A link to a span that has since been removed is left out."""
    present = {kind: set(spans[kind]) for kind in layout.ARGUMENT_KINDS}
    linked, events = defaultdict(list), layout.read_events(doc)
    for action, argument in layout.read_links(doc):
        linked[action].append(argument)
    return [
        Mention(
            doc,
            action,
            enclosing(action, spans["sentence"]),
            grounding,
            {kind: [x for x in linked[action] if x in own] for kind, own in present.items()},
            *events.get(action, (None, None)),
        )
        for action in spans["action"]
    ]

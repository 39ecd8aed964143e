"""A Doc's spans and links, drawn by displaCy."""

from collections import defaultdict
from typing import Any, Literal

from spacy import displacy
from spacy.tokens import Doc

from ..annotations import layout
from ..offsets import Offsets

_COLOURS = {"ACTION": "#ffd166", "PARTICIPANT": "#a8d8ff", "TIME": "#b8e6c1", "LOCATION": "#e0c3fc"}


def render(doc: Doc, style: Literal["spans", "links"] = "spans", **settings: Any) -> str:
    """Shown at once in a notebook, and otherwise given as HTML. `settings` go to displaCy."""
    if style == "links":
        options = {"compact": True, "distance": 110}
        return displacy.render(_links(doc), "dep", manual=True, **{"options": options, **settings})
    spans = [
        layout.span_at(doc, at, kind.upper())
        for kind in layout.KINDS
        for at in layout.read_spans(doc, kind)
    ]
    marked = {
        "text": doc.text,
        "tokens": [token.text for token in doc],
        "spans": [{"start_token": s.start, "end_token": s.end, "label": s.label_} for s in spans],
    }
    return displacy.render(
        marked, "span", manual=True, **{"options": {"colors": _COLOURS}, **settings}
    )


def _links(doc: Doc) -> list[dict[str, Any]]:
    """A diagram for each sentence, of its actions and their arguments."""
    links: dict[Offsets, list[tuple[Offsets, Offsets, str]]] = defaultdict(list)
    kinds: dict[Offsets, str] = {}
    for mention in doc._.cdcr.mentions:
        for kind, spans in mention.arguments.items():
            links[mention.sentence_offsets] += [(mention.offsets, span, kind) for span in spans]
            kinds |= {mention.offsets: "action", **dict.fromkeys(spans, kind)}
    text, diagrams = doc.text, []
    for own in filter(None, links.values()):
        order = sorted({span for *pair, _ in own for span in pair})
        arcs = [
            {
                "start": order.index(min(a, b)),
                "end": order.index(max(a, b)),
                "label": kind,
                "dir": "right" if a < b else "left",
            }
            for a, b, kind in own
        ]
        diagrams.append(
            {"words": [{"text": text[slice(*s)], "tag": kinds[s]} for s in order], "arcs": arcs}
        )
    return diagrams

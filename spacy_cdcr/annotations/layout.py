"""Reading and writing the span groups and the plain values in their `attrs`.

Character offsets are the truth throughout: retokenizing leaves a stored span's token numbers
stale, but not its characters.
"""

import hashlib
import struct
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import srsly
from spacy.tokens import Doc, Span, SpanGroup

from ..errors import InputError
from ..offsets import Link, Offsets

FORMAT = 1
ARGUMENT_KINDS = ("participant", "time", "location")
KINDS = ("action", *ARGUMENT_KINDS)
_META = "cdcr_meta"


def group_name(kind: str) -> str:
    return f"cdcr_{kind}s"


def _attrs(doc: Doc, name: str) -> dict[str, Any]:
    return doc.spans[name].attrs if name in doc.spans else {}


def read_meta(doc: Doc) -> Mapping[str, Any]:
    meta = _attrs(doc, _META)
    if meta.get("format", FORMAT) > FORMAT:
        raise InputError(
            f"This Doc has annotations of format {meta['format']}, and this version reads up to "
            f"{FORMAT}. Upgrade spacy-cdcr."
        )
    return meta


def write_meta(doc: Doc, **values: Any) -> None:
    attrs = {**read_meta(doc), **values, "format": FORMAT}
    doc.spans[_META] = SpanGroup(doc, name=_META, attrs=attrs)


def language(doc: Doc) -> str:
    """That of its annotations, which a Doc keeps when it is read into another Vocab."""
    return read_meta(doc).get("lang") or doc.lang_ or "en"


def copy_groups(source: Doc, target: Doc) -> None:
    """Between two Docs of the same tokens."""
    for name in (_META, *map(group_name, (*KINDS, "sentence"))):
        target.spans[name] = SpanGroup(target).from_bytes(source.spans[name].to_bytes())


def text_of(doc: Doc) -> str:
    """`doc.text`, without its cost of making a Token for each word."""
    strings = doc.vocab.strings
    tokens: Any = doc.to_array(["ORTH", "SPACY"]).reshape(-1, 2).tolist()
    return "".join([strings[orth] + " " if space else strings[orth] for orth, space in tokens])


def span_at(doc: Doc, offsets: Offsets, label: str = "") -> Span:
    """The tokens that these characters touch."""
    span = doc.char_span(*offsets, label=label, alignment_mode="expand")
    if not span or not 0 <= offsets[0] < offsets[1]:
        raise InputError(f"There is no word at characters {offsets[0]} to {offsets[1]}.")
    return span


def has_spans(doc: Doc, kind: str) -> bool:
    return group_name(kind) in doc.spans


def read_spans(doc: Doc, kind: str) -> list[Offsets]:
    """The distinct spans of one kind in text order, as given even where that is inside a token."""
    name = group_name(kind)
    inner: dict[Offsets, list[Offsets]] = {}
    for outer_start, outer_end, start, end in _attrs(doc, name).get("inside_tokens", ()):
        inner.setdefault((outer_start, outer_end), []).append((start, end))
    outer = _characters(doc.spans[name]) if name in doc.spans else set()
    return sorted({exact for span in outer for exact in inner.get(span, [span])})


def read_all_spans(doc: Doc) -> dict[str, list[Offsets]]:
    return {kind: read_spans(doc, kind) for kind in (*KINDS, "sentence")}


def _characters(group: SpanGroup) -> set[Offsets]:
    try:
        return {(span.start_char, span.end_char) for span in group}
    except IndexError:
        # After tokens were merged, spaCy cannot build the spans that now end past the Doc.
        packed = srsly.msgpack_loads(group.to_bytes())["spans"]
        return {struct.unpack(">ll", span[-8:]) for span in packed}


def write_spans(doc: Doc, kind: str, offsets: Iterable[Offsets]) -> None:
    exact = sorted(set(offsets))
    spans = [span_at(doc, span, kind.upper()) for span in exact]
    outer = [(span.start_char, span.end_char) for span in spans]
    widened = {wide for wide, span in zip(outer, exact) if wide != span}
    inside = [[*wide, *span] for wide, span in zip(outer, exact) if wide in widened]
    name = group_name(kind)
    attrs = {"inside_tokens": inside} if inside else {}
    doc.spans[name] = SpanGroup(doc, name=name, spans=spans, attrs=attrs)


def read_links(doc: Doc) -> list[Link]:
    """Pairs of an action and one of its arguments."""
    rows = _attrs(doc, group_name("action")).get("links", ())
    return [((row[0], row[1]), (row[2], row[3])) for row in rows]


def write_links(doc: Doc, links: Iterable[Link]) -> None:
    rows = [[*action, *argument] for action, argument in sorted(set(links))]
    doc.spans[group_name("action")].attrs["links"] = rows


def read_given(doc: Doc) -> dict[Offsets, Mapping[str, Any]]:
    """What came with each given action: its `arguments`, `extent` and attributes."""
    return {(start, end): values for start, end, values in read_meta(doc).get("given", ())}


def write_given(doc: Doc, given: Mapping[Offsets, Mapping[str, Any]]) -> None:
    write_meta(doc, given=[[*action, dict(values)] for action, values in sorted(given.items())])


def read_events(doc: Doc) -> dict[Offsets, tuple[str, float]]:
    """Each resolved action's event id and confidence."""
    rows = _attrs(doc, group_name("action")).get("events", ())
    return {(start, end): (event, confidence) for start, end, event, confidence in rows}


def write_events(doc: Doc, events: Mapping[Offsets, tuple[str, float]]) -> None:
    rows = [[*action, *event] for action, event in sorted(events.items())]
    doc.spans[group_name("action")].attrs["events"] = rows


@dataclass
class Encoding:
    """What the encoder pass leaves for the Resolver."""

    # The actions that the tagger found. They describe a mention's surroundings in the same way
    # whether mentions were given or detected.
    detected: Sequence[Offsets]
    # 8-bit directions, a row for each action, sentence or argument in `read_spans` order.
    vectors: Mapping[str, np.ndarray]


def stored_fingerprint(doc: Doc) -> str | None:
    """Of the model, tokens, spans and links, as they were when the Doc was encoded."""
    return _attrs(doc, group_name("sentence")).get("fingerprint")


def is_encoded(doc: Doc, model: str) -> bool:
    """Whether this model encoded exactly these tokens, spans and links."""
    return (stored := stored_fingerprint(doc)) is not None and stored == _fingerprint(doc, model)


def read_encoding(doc: Doc) -> Encoding:
    attrs = _attrs(doc, group_name("sentence"))
    vectors = {
        name: np.frombuffer(data, np.int8).reshape(-1, attrs["width"])
        for name, data in attrs["vectors"].items()
    }
    return Encoding([(start, end) for start, end in attrs["detected"]], vectors)


def write_encoding(doc: Doc, model: str, encoding: Encoding) -> None:
    write_meta(doc, lang=doc.lang_)
    doc.spans[group_name("sentence")].attrs.update(
        fingerprint=_fingerprint(doc, model),
        detected=[list(span) for span in encoding.detected],
        width=next(iter(encoding.vectors.values())).shape[1],
        vectors={name: rows.tobytes() for name, rows in encoding.vectors.items()},
    )


def _fingerprint(doc: Doc, model: str) -> str:
    spans = [has_spans(doc, kind) and read_spans(doc, kind) for kind in (*KINDS, "sentence")]
    digest = hashlib.sha256(repr((model, spans, read_links(doc))).encode())
    digest.update(doc.to_array(["ORTH", "SPACY"]).astype("<u8").tobytes())
    return digest.hexdigest()[:32]

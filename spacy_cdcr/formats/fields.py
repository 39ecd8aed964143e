"""Between a record and its named fields, whichever kind of file they come in."""

import json
import re
from collections.abc import Iterable, Mapping
from dataclasses import asdict
from typing import Any

from ..errors import InputError
from ..offsets import Offsets
from .records import Gold, Record

MAX_TEXT = 5_000_000
MAX_RECORD = 50_000_000
# What a mention may have beside its offsets, its event and its extent.
ARGUMENTS = ("participants", "times", "locations")
ATTRIBUTES = ("prominence", "realis", "sentiment")

# Our name for each field, then the names that other programs give it, the likeliest first.
FIELDS = {
    "text": "text body content fulltext maintext articletext articlebody bodytext article story",
    "id": "id docid documentid articleid uuid guid",
    "date": "date published publishedat publisheddate publishdate publicationdate datepublished "
    "datepublish pubdate datetime timestamp createdat created",
    "title": "title headline",
    "url": "url link uri",
    "source": "source publisher outlet publication sourcename sourcedomain",
    "mentions": "mentions",
    "topic": "topic",
    "subtopic": "subtopic",
    "gold": "gold",
}


def match_fields(names: Iterable[str], chosen: Mapping[str, str]) -> dict[str, str]:
    """Which of these names holds each field. `chosen` overrules the usual names."""
    plain = {_plain(name): name for name in reversed(list(names))}
    found = {}
    for field, usual in FIELDS.items():
        wanted = [_plain(chosen[field])] if field in chosen else usual.split()
        if matches := [plain[name] for name in wanted if name in plain]:
            found[field] = matches[0]
    return found


def _plain(name: str) -> str:
    return re.sub(r"[\W_]", "", name).lower()


def to_record(fields: Mapping[str, Any]) -> Record:
    """Checks every field but the date, which only its whole column can settle."""
    text = fields.get("text")
    if not isinstance(text, str):
        raise InputError(
            "no 'text' field. Name the field with --column text=NAME."
            if "text" not in fields
            else f"'text' must be a string, not {json.dumps(text)[:30]}."
        )
    if len(text) > MAX_TEXT:
        raise InputError(f"the text is over the limit of {MAX_TEXT:,} characters. Split it.")
    names = ("id", "date", "title", "url", "source", "topic", "subtopic")
    id, date, title, url, source, topic, subtopic = (_label(fields, name) for name in names)
    record = Record(_encodable(text), id, date, title, url, source)
    if isinstance(fields.get("gold"), dict):
        record.gold = _read_gold(fields["gold"], text)
    record.gold.topic, record.gold.subtopic = topic, subtopic
    if fields.get("mentions") not in (None, ""):
        _read_mentions(fields["mentions"], record)
    return record


def to_fields(record: Record) -> dict[str, Any]:
    fields = asdict(record)
    gold = fields["gold"]
    del gold["events"], fields["details"]
    fields.update(topic=gold.pop("topic"), subtopic=gold.pop("subtopic"))
    if record.mentions is not None:
        fields["mentions"] = [_mention_fields(action, record) for action in record.mentions]
    fields["gold"] = {k: v for k, v in gold.items() if v != getattr(Gold(), k)} or None
    return {name: value for name, value in fields.items() if value is not None}


def _encodable(text: str) -> str:
    """Scrapers cut emoji in half, and half a surrogate pair cannot be stored."""
    return re.sub("[\ud800-\udfff]", "\ufffd", text)


def _label(fields: Mapping[str, Any], name: str) -> str | None:
    value = fields.get(name)
    if isinstance(value, dict) and "name" in value:
        value = value["name"]
    if isinstance(value, list | dict):
        if name in ("topic", "subtopic"):  # Feeds use these names for lists of tags.
            return None
        raise InputError(f"'{name}' must be a string or a number, not {json.dumps(value)[:30]}.")
    missing = value is None or value != value
    return None if missing else _encodable(str(value)).strip() or None


def _read_mentions(mentions: Any, record: Record) -> None:
    def span(item: Any) -> Offsets:
        return _span([item["start"], item["end"]], record.text)

    try:
        mentions = json.loads(mentions) if isinstance(mentions, str) else mentions
        found = {span(mention): mention for mention in mentions}
        for action, mention in found.items():
            given = {key: value for key, value in mention.items() if value is not None}
            details: dict[str, Any] = {key: str(given[key]) for key in ATTRIBUTES if key in given}
            details |= {key: [span(x) for x in given[key]] for key in ARGUMENTS if key in given}
            details |= {"extent": span(given["extent"])} if "extent" in given else {}
            record.details |= {action: details} if details else {}
            record.gold.events |= {action: str(given["event"])} if "event" in given else {}
    except (TypeError, KeyError, json.JSONDecodeError):
        raise InputError(
            'each mention, argument and extent must be {"start": N, "end": N}.'
        ) from None
    record.mentions = sorted(found)


def _mention_fields(action: Offsets, record: Record) -> dict[str, Any]:
    def named(span: Offsets) -> dict[str, Any]:
        return {"start": span[0], "end": span[1]}

    fields = named(action)
    for key, value in record.details.get(action, {}).items():
        fields[key] = (
            list(map(named, value))
            if key in ARGUMENTS
            else named(value)
            if key == "extent"
            else value
        )
    return fields | ({"event": record.gold.events[action]} if action in record.gold.events else {})


def _span(pair: Any, text: str) -> Offsets:
    start, end = pair
    if type(start) is not int or type(end) is not int:
        raise InputError(f"the offsets {start!r} and {end!r} must be whole numbers.")
    if not 0 <= start < end <= len(text):
        raise InputError(
            f"the offsets {start} to {end} are no span of a text of {len(text)} characters."
        )
    if text[start:end].isspace():
        raise InputError(f"the offsets {start} to {end} cover only white space.")
    return start, end


def _read_gold(gold: Mapping[str, Any], text: str) -> Gold:
    def spans(pairs: Any) -> list[Offsets]:
        return [_span(pair, text) for pair in pairs]

    try:
        return Gold(
            spans={kind: spans(pairs) for kind, pairs in gold.get("spans", {}).items()},
            links=[(_span(a, text), _span(b, text)) for a, b in gold.get("links", ())],
            labelled=spans(gold.get("labelled", ())),
            checked=spans(gold["checked"]) if "checked" in gold else None,
        )
    except (TypeError, ValueError, AttributeError) as error:
        raise InputError(f"'gold' is not in the training layout ({error})") from None

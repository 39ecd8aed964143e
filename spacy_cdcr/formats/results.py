"""`mentions.csv` and `events.jsonl`."""

import json
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

from .tables import write_table

if TYPE_CHECKING:
    from ..events.cards import Event
    from ..events.mentions import EventMention

FORMAT = 1
_COLUMNS = "doc_id start end text event_id confidence sentence date place latitude longitude"


def write_mentions(path: Path, events: Sequence["Event"]) -> None:
    def row(m: "EventMention") -> list[object]:
        place = (str(m.place), m.place.latitude, m.place.longitude) if m.place else ("", "", "")
        found = m.doc_id, m.start_char, m.end_char, m.text, m.event_id, m.confidence, m.sentence
        return [*found, str(m.date or ""), *place]

    write_table(path, _COLUMNS.split(), (row(m) for event in events for m in event.mentions))


def write_events(path: Path, events: Sequence["Event"]) -> None:
    with path.open("w", encoding="utf-8") as file:
        file.writelines(json.dumps(event_fields(event)) + "\n" for event in events)


def event_fields(event: "Event") -> dict[str, Any]:
    mentions = [
        {
            "doc_id": m.doc_id,
            "start": m.start_char,
            "end": m.end_char,
            "text": m.text,
            "confidence": m.confidence,
        }
        for m in event.mentions
    ]
    return {"format": FORMAT, **event.card(), "mentions": mentions}

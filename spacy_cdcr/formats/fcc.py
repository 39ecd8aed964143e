"""FCC-T, the token-level Football Coreference Corpus (Bugert et al. 2021)."""

import csv
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

from ..offsets import Offsets
from .dates import read_date
from .detokenize import RunningText
from .records import Gold, Record

_CATCH_ALL = "other_event"
_FILES = {"action": "action", "participant": "participants", "time": "time", "location": "location"}


def read_fcc(folder: Path) -> dict[str, list[Record]]:
    """Records by split. Only training uses stacked actions."""
    return {split: _read_split(folder, split) for split in ("train", "dev", "test")}


def _rows(path: Path) -> Iterator[dict[str, str]]:
    with path.open(encoding="utf-8-sig", newline="") as file:
        yield from csv.DictReader(file)


def _read_split(folder: Path, split: str) -> list[Record]:
    texts = folder / "2020-10-05_FCC_cleaned" / split
    stacking = "with" if split == "train" else "without"
    labels = folder / "2020-10-05_FCC-T" / split / f"{stacking}_stacked_actions"
    words: dict[str, dict[int, dict[int, str]]] = defaultdict(lambda: defaultdict(dict))
    for row in _rows(texts / "tokens.csv"):
        words[row["doc-id"]][int(row["sentence-idx"])][int(row["token-idx"])] = row["token"]
    running = {
        name: RunningText(
            [((n, at), word) for at, word in sorted(own.items())]
            for n, own in sorted(sentences.items())
        )
        for name, sentences in words.items()
    }
    records = {
        row["doc-id"]: Record(
            running[row["doc-id"]].text,
            row["doc-id"],
            read_date(row["publish-date"], "en"),
            gold=Gold(topic="football", subtopic=row["seminal-event"] or row["doc-id"]),
        )
        for row in _rows(texts / "documents.csv")
    }
    spans: dict[tuple[str, str], Offsets] = {}
    for kind, file in _FILES.items():
        for row in _rows(labels / f"cross_subtopic_mentions_{file}.csv"):
            if row.get("event") != _CATCH_ALL:
                name, tokens = (
                    row["doc-id"],
                    range(int(row["token-idx-from"]), int(row["token-idx-to"])),
                )
                span = spans[name, row["mention-id"]] = running[name].span(
                    (int(row["sentence-idx"]), at) for at in tokens
                )
                records[name].gold.spans.setdefault(kind, []).append(span)
                if kind == "action":
                    _add_action(records[name], span, row["event"])
    for row in _rows(labels / "cross_subtopic_semantic_roles.csv"):
        action, argument = (
            spans.get((row["doc-id"], row[key])) for key in ("mention-id", "component-mention-id")
        )
        if action and argument:
            records[row["doc-id"]].gold.links.append((action, argument))
    for record in records.values():
        record.mentions = sorted(record.gold.events)
    return list(records.values())


def _add_action(record: Record, span: Offsets, event: str) -> None:
    """A mention is its offsets, so each further event stacked on a span ends a character sooner."""
    start, end = span
    while (start, end) in record.gold.events and end - start > 1:
        end -= 1
    record.gold.events[start, end] = event

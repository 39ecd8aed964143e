"""The Gun Violence Corpus (Vossen et al. 2018), in the splits of Bugert et al. 2021."""

import csv
import re
from collections.abc import Iterator
from pathlib import Path

from .conll import bracketed_spans
from .detokenize import RunningText
from .records import Gold, Record

# With cluster 0.
MENTION_COUNTS = {"train": 5313, "dev": 977, "test": 1008}
_CATCH_ALL = "0"
_CONTROL = re.compile(r"[\x00-\x1f\x7f-\x9f]")


def read_gvc(folder: Path, *, catch_all: bool = False) -> dict[str, list[Record]]:
    """Records by split. Cluster 0 is no event, so it is left out unless `catch_all` is set."""
    incidents = dict(_rows(folder / "gvc_doc_to_event.csv"))
    splits: dict[str, list[Record]] = {"train": [], "dev": [], "test": []}
    split_of = {row[1]: split for split in splits for row in _rows(folder / f"{split}.csv")}
    conll = (folder / "gold.conll").read_text(encoding="utf-8")
    for name, body in re.findall(r"#begin document \((.*?)\).*?\n(.*?)#end document", conll, re.S):
        record = _read_document(name, body, catch_all)
        record.gold.topic, record.gold.subtopic = "gun violence", incidents[name]
        splits[split_of[incidents[name]]].append(record)
    return splits


def _rows(path: Path) -> Iterator[list[str]]:
    with path.open(encoding="utf-8-sig", newline="") as file:
        yield from filter(None, csv.reader(file))


def _read_document(name: str, body: str, catch_all: bool) -> Record:
    date = None
    labels: list[str] = []
    sentences: dict[str, list[tuple[int, str]]] = {}
    for row in (line.split("\t") for line in body.split("\n") if line.count("\t") >= 3):
        word = _CONTROL.sub("", row[1]).strip()
        if row[2] == "DCT":
            date = word
            continue
        if word and word != "NEWLINE":
            sentences.setdefault(row[0].split(".")[1], []).append((len(labels), word))
        labels.append(row[-1])
    running = RunningText(sentences.values())
    events = {
        running.span(n for n in range(first, last + 1) if n in running.tokens): event
        for first, last, event in bracketed_spans(labels, name)
        if catch_all or event != _CATCH_ALL
    }
    return Record(running.text, name, date, mentions=sorted(events), gold=Gold(events=events))

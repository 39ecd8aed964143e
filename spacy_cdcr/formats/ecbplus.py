"""ECB+ (Cybulska and Vossen 2014), from its published zip and list of checked sentences."""

import csv
import re
import zipfile
from collections import defaultdict
from pathlib import Path

from ..offsets import starts_in
from .cat import CatDocument
from .records import Gold, Record

MENTION_COUNTS = {"train": 3808, "dev": 1245, "test": 1780}
_DEV_TOPICS = {2, 5, 12, 18, 21, 23, 34, 35}
_FIRST_TEST_TOPIC = 36
_FILE = re.compile(r"(?:^|/)((\d+)_(\d+(ecb|ecbplus)))\.xml$")
_KINDS = {
    "ACTION": "action",
    "NEG": "action",
    "HUMAN": "participant",
    "NON": "participant",
    "TIME": "time",
    "LOC": "location",
}


def read_ecbplus(folder: Path) -> dict[str, list[Record]]:
    """Records by split. Their mentions are the actions in checked sentences."""
    checked = defaultdict(list)
    with (folder / "ECBplus_coreference_sentences.csv").open(encoding="utf-8-sig") as file:
        for row in csv.DictReader(file):
            checked[f"{row['Topic']}_{row['File']}"].append(int(row["Sentence Number"]))
    splits: dict[str, list[Record]] = {split: [] for split in MENTION_COUNTS}
    with zipfile.ZipFile(folder / "ECB+.zip") as archive:
        for path in sorted(archive.namelist()):
            if match := _FILE.search(path):
                name, topic, _, part = match.groups()
                document = CatDocument(archive.read(path), path)
                gold = _read_gold(document, name, checked[name])
                gold.topic, gold.subtopic = topic, topic + part
                record = Record(document.text, name, mentions=sorted(gold.events), gold=gold)
                splits[_split(int(topic))].append(record)
    return splits


def _split(topic: int) -> str:
    if topic >= _FIRST_TEST_TOPIC:
        return "test"
    return "dev" if topic in _DEV_TOPICS else "train"


def _read_gold(document: CatDocument, name: str, checked: list[int]) -> Gold:
    events = {
        source: relation.get("note") or f"{name}/{target}"
        for relation, source, target in document.relations("CROSS_DOC_COREF", "INTRA_DOC_COREF")
    }
    stretches = sorted({document.sentences[n] for n in checked if n in document.sentences})
    gold = Gold(checked=stretches)
    for key, span in document.offsets.items():
        if kind := _KINDS.get(document.markables[key].tag.split("_")[0]):
            gold.spans.setdefault(kind, []).append(span)
            if kind == "action" and starts_in(span, stretches):
                gold.events[span] = events.get(key, f"{name}/{key}")
    # Many unchecked sentences have all their spans marked, though their links are unverified.
    gold.labelled = [
        sentence
        for sentence in document.sentences.values()
        if any(starts_in(span, [sentence]) for span in gold.spans.get("action", []))
    ]
    return gold

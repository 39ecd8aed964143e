"""The CoNLL-2012 coreference layout: a token a line, with bracketed event ids at its end."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from pathlib import Path

from ..errors import InputError

_BRACKET = re.compile(r"(\()?([^()|\s]+)(\))?")


def bracketed_spans(labels: Iterable[str], where: str) -> Iterator[tuple[int, int, str]]:
    """First token, last token and event of each mention, in the order in which they close."""
    opened: dict[str, list[int]] = defaultdict(list)
    for position, label in enumerate(labels):
        for opens, event, closes in _BRACKET.findall(label):
            if opens:
                opened[event].append(position)
            if closes:
                if not opened[event]:
                    raise InputError(f"{where}: token {position + 1} closes {event}, never opened")
                yield opened[event].pop(), position, event
    for event, positions in opened.items():
        if positions:
            raise InputError(f"{where}: token {positions[0] + 1} opens {event}, never closed")


def read_documents(path: Path) -> dict[str, list[list[str]]]:
    """The columns of each token, by document name."""
    documents: dict[str, list[list[str]]] = {}
    rows = None
    # Only the brackets are read, so the words' encoding does not matter.
    text = path.read_text(encoding="utf-8-sig", errors="replace")
    for number, line in enumerate(text.split("\n"), 1):
        if begin := re.match(r"#\s*begin document\s*(.*)", line):
            if (name := begin[1].strip()) in documents:
                raise InputError(f"{path}, line {number}: the document {name} is repeated")
            rows = documents[name] = []
        elif re.match(r"#\s*end document", line):
            rows = None
        elif rows is not None and line.strip():
            rows.append(line.split())
        elif line.strip() and not line.startswith("#"):
            raise InputError(f"{path}, line {number}: expected '#begin document'")
    if not documents:
        raise InputError(f"{path}: no '#begin document' line, so this is not a CoNLL file")
    return documents


def read_clustering(
    documents: dict[str, list[list[str]]], path: Path, *, across_documents: bool
) -> dict[tuple[str, int, int], tuple[str, str]]:
    """Each mention's event. As in the reference scorer, a repeated mention stays with the event
    that opens first, and an id holds within its document unless `across_documents` is set."""
    clustering: dict[tuple[str, int, int], tuple[str, str]] = {}
    for name, rows in documents.items():
        labels = [row[-1] for row in rows]
        opened = (event for label in labels for opens, event, _ in _BRACKET.findall(label) if opens)
        rank = {event: number for number, event in enumerate(dict.fromkeys(opened))}
        spans = bracketed_spans(labels, f"{path}, document {name}")
        for first, last, event in sorted(spans, key=lambda span: rank[span[2]]):
            clustering.setdefault((name, first, last), ("" if across_documents else name, event))
    return clustering

"""The CoNLL-2012 coreference layout: a token a line, with bracketed event ids at its end."""

import re
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import pairwise
from pathlib import Path

from ..errors import InputError
from ..offsets import Offsets
from .detokenize import RunningText
from .records import Gold, Record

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


def read_documents(path: Path, errors: str = "strict") -> dict[str, list[list[str]]]:
    """The columns of each token, by document name."""
    documents: dict[str, list[list[str]]] = {}
    rows = None
    text = path.read_text(encoding="utf-8-sig", errors=errors)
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


def read_conll(path: Path) -> list[Record]:
    """Event ids hold across documents. The word is the fourth column in the full CoNLL-2012
    layout, and otherwise the one before the brackets."""
    records = []
    for name, rows in read_documents(path).items():
        words = [row[3] if len(row) > 5 else row[-2:][0] for row in rows]
        cuts = [
            0,
            *(at for at, row in enumerate(rows) if at and len(row) > 4 and row[2] == "0"),
            len(rows),
        ]
        running = RunningText(
            [(at, words[at]) for at in range(*cut)] for cut in zip(cuts, cuts[1:])
        )
        spans = bracketed_spans((row[-1] for row in rows), f"{path}, document {name}")
        events = {running.span([first, last]): event for first, last, event in spans}
        name = re.sub(r"^\((.*)\);( *part 0+)?$", r"\1", name)
        records.append(
            Record(running.text, name, mentions=sorted(events), gold=Gold(events=events))
        )
    return records


def write_conll(
    path: Path,
    texts: Sequence[str],
    cuts: Iterable[tuple[int, Offsets]],
    events: Mapping[tuple[int, Offsets], str],
) -> None:
    """All texts as one document, which is how scorers take cross-document events. Words are split
    at white space and at the ends of the spans in `cuts`, so that a key and a response agree."""
    bounds = [{at for word in re.finditer(r"\S+", text) for at in word.span()} for text in texts]
    for number, span in cuts:
        bounds[number].update(span)
    numbers = {event: at for at, event in enumerate(dict.fromkeys(events.values()))}
    words = [
        [s for s in pairwise(sorted(own)) if text[slice(*s)].strip()]
        for text, own in zip(texts, bounds)
    ]
    labels: dict[tuple[int, int], list[str]] = defaultdict(list)
    for (number, (start, end)), event in sorted(events.items()):
        first, last = bisect_left(words[number], (start,)), bisect_left(words[number], (end,)) - 1
        if first == last:
            labels[number, first].append(f"({numbers[event]})")
        else:
            labels[number, first].append(f"({numbers[event]}")
            labels[number, last].insert(0, f"{numbers[event]})")
    with path.open("w", encoding="utf-8") as file:
        file.write("#begin document (collection); part 000\n")
        for number, (text, own) in enumerate(zip(texts, words)):
            for at, (start, end) in enumerate(own):
                label = "|".join(labels.get((number, at), "-"))
                file.write(f"collection\t0\t{at}\t{text[start:end]}\t{label}\n")
            file.write("\n")
        file.write("#end document\n")

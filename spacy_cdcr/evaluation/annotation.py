"""Scores for the work done on one document: detection, links and time grounding."""

import json
from collections.abc import Iterator, Sequence
from dataclasses import replace
from datetime import date
from pathlib import Path
from typing import Any

from ..annotations import layout
from ..formats.docbins import to_doc
from ..formats.records import Record
from ..grounding.times import ground_time
from ..offsets import Link, starts_in
from ..pipeline.sentences import Sentence, split_sentences
from ..resolution.articles import Article
from ..resolution.resolver import Resolver
from .metrics import ratio, set_scores


def detection_scores(records: Sequence[Record], articles: Sequence[Article]) -> dict[str, Any]:
    """Exact spans, in checked sentences only: the others are unlabelled, not empty."""
    scores = {}
    for kind in layout.KINDS:
        found, right = set(), set()
        for at, (record, article) in enumerate(zip(records, articles)):
            checked = record.gold.checked or []
            detected = map(tuple, article.spans[kind].tolist())
            found |= {(at, span) for span in detected if starts_in(span, checked)}
            right |= {(at, s) for s in record.gold.spans.get(kind, ()) if starts_in(s, checked)}
        if right:
            scores[kind] = set_scores(found, right)
    return scores


def link_scores(records: Sequence[Record], resolver: Resolver) -> dict[str, Any]:
    """Links between gold spans, for the kinds of argument that the corpus links."""
    docs = [to_doc(replace(record, mentions=None), resolver.nlp) for record in records]
    for doc, record in zip(docs, records):
        for kind in layout.KINDS:
            layout.write_spans(doc, kind, record.gold.spans.get(kind, ()))
    right = {(at, link) for at, record in enumerate(records) for link in record.gold.links}
    kinds = [
        k
        for k in layout.ARGUMENT_KINDS
        if any(link[1] in records[at].gold.spans.get(k, ()) for at, link in right)
    ]
    scored = {
        (at, span)
        for at, r in enumerate(records)
        for k in kinds
        for span in r.gold.spans.get(k, ())
    }
    found = {
        "model": [layout.read_links(doc) for doc in resolver.annotator.pipe(docs)],
        "nearest_span": [
            [link for s in split_sentences(doc) for link in _nearest(s)] for doc in docs
        ],
    }
    return {
        name: set_scores(
            {
                (at, link)
                for at, links in enumerate(by_doc)
                for link in links
                if (at, link[1]) in scored
            },
            right,
        )
        for name, by_doc in found.items()
    }


def _nearest(sentence: Sentence) -> Iterator[Link]:
    """The baseline: the nearest participant on each side, the nearest time and location."""
    for action in sentence.spans["action"]:
        participants = sentence.spans["participant"]
        sides = [s for s in participants if s < action], [s for s in participants if s > action]
        for spans in filter(None, [*sides, sentence.spans["time"], sentence.spans["location"]]):
            yield action, min(spans, key=lambda s: max(s[0] - action[1], action[0] - s[1]))


def time_scores(path: Path, lang: str) -> dict[str, Any]:
    """Each line has a `date`, a `text`, the expression's `start` and `end`, and its `value`."""
    rows = [json.loads(line) for line in path.read_text(encoding="utf-8").splitlines()]
    found = (
        ground_time(
            r["text"][r["start"] : r["end"]], r["text"], date.fromisoformat(r["date"]), lang
        )
        for r in rows
    )
    hits = sum(str(interval) == row["value"] for interval, row in zip(found, rows))
    return {"accuracy": ratio(hits, len(rows)), "expressions": len(rows)}

"""Scores for the work done on one document: detection, links and time grounding."""

import json
from collections.abc import Iterator, Sequence
from dataclasses import replace
from datetime import date
from pathlib import Path
from typing import Any

from spacy.language import Language

from ..annotations import layout
from ..formats.docbins import to_doc
from ..formats.records import Record
from ..grounding.times import ground_time
from ..offsets import Link, overlaps, starts_in
from ..pipeline.sentences import Sentence, split_sentences
from ..resolution.articles import Article
from ..resolution.resolver import Resolver
from ..training.sentences import labelled_sentences
from .metrics import ratio, set_scores


def detection_scores(
    records: Sequence[Record], articles: Sequence[Article], nlp: Language
) -> dict[str, Any]:
    """Exact spans, in checked sentences only: the others are unlabelled, not empty. Gold times and
    locations lose a leading preposition, as they do in training."""
    found: dict[str, set[Any]] = {kind: set() for kind in layout.KINDS}
    right: dict[str, set[Any]] = {kind: set() for kind in layout.KINDS}
    for at, (record, article) in enumerate(zip(records, articles)):
        checked = record.gold.checked or []
        sentences = list(labelled_sentences(nlp, record, [(0, len(record.text))]))
        gold = {
            kind: [x for s in sentences for x in s.spans[kind]] for kind in layout.ARGUMENT_KINDS
        }
        for kind, spans in {**gold, "action": record.gold.spans.get("action", [])}.items():
            detected = map(tuple, article.spans[kind].tolist())
            found[kind] |= {(at, span) for span in detected if starts_in(span, checked)}
            right[kind] |= {(at, span) for span in spans if starts_in(span, checked)}
    return {kind: set_scores(found[kind], right[kind]) for kind in layout.KINDS if right[kind]}


def action_recall(records: Sequence[Record], articles: Sequence[Article]) -> dict[str, Any]:
    """For a corpus that labels only some actions, where precision cannot be measured."""
    gold = [
        (span, a.actions) for record, a in zip(records, articles) for span in record.gold.events
    ]
    actions, words = (sum(len(getattr(a, name)) for a in articles) for name in ("lemmas", "terms"))
    return {
        "exact": ratio(sum(span in found for span, found in gold), len(gold)),
        "overlapping": ratio(sum(overlaps(span, found) for span, found in gold), len(gold)),
        "actions_per_100_words": ratio(100 * actions, words),
    }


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

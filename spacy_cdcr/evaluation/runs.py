"""Scoring a model on labelled records, through the interface that users call."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np

from ..events.cards import Event
from ..formats.conll import write_conll
from ..formats.records import Record
from ..offsets import Offsets, starts_in
from ..pipeline.shards import annotated_shards
from ..resolution.articles import Article
from ..resolution.resolver import Resolver
from .annotation import action_recall, detection_scores, link_scores
from .metrics import calibration_error, coreference_scores, placed_rightly

# A mention by its record's number and its offsets.
Key = tuple[int, Offsets]


def read_articles(
    records: Sequence[Record], resolver: Resolver, cache: Path | None, *, add_detected: bool = False
) -> list[Article]:
    """Named by their numbers."""
    annotator = resolver.annotator.with_settings(add_detected=add_detected)
    with TemporaryDirectory() as temporary:
        shards = annotated_shards(records, annotator, resolver.nlp, cache or Path(temporary))
        articles = [article for _, article in resolver.read(shards)]
    return [replace(article, id=str(number)) for number, article in enumerate(articles)]


def gold_clustering(records: Sequence[Record]) -> dict[Key, str]:
    return {
        (at, span): e for at, record in enumerate(records) for span, e in record.gold.events.items()
    }


def clustering(events: Sequence[Event]) -> dict[Key, str]:
    return {(int(m.doc_id), (m.start_char, m.end_char)): e.id for e in events for m in e.mentions}


def evaluate_records(
    records: Sequence[Record],
    resolver: Resolver,
    cache: Path | None,
    *,
    raw_text: bool = True,
    conll: Path | None = None,
) -> dict[str, Any]:
    """Every score that these records' labels allow. `raw_text` adds those on detected mentions,
    and `conll` is a folder for the key and the response."""
    scores: dict[str, Any] = {}
    if any(record.gold.links for record in records):
        scores["links"] = link_scores(records, resolver)
    if not (gold := gold_clustering(records)):
        return scores

    def resolve(articles: Sequence[Article]) -> list[Event]:
        return resolver.cluster(resolver.score_articles(articles))

    events = resolve(read_articles(records, resolver, cache))
    found = clustering(events)
    if conll:
        conll.mkdir(parents=True, exist_ok=True)
        for name, side in (("key", gold), ("response", found)):
            write_conll(conll / f"{name}.conll", [r.text for r in records], [*gold, *found], side)
    scores["gold_mentions"] = coreference_scores(gold, found)
    scores["gold_mentions_no_singletons"] = coreference_scores(gold, found, singletons=False)
    sure = np.array([m.confidence for event in events for m in event.mentions])
    scores["calibration_error"] = calibration_error(
        sure, placed_rightly([gold.get(k, k) for k in found], list(found.values()))
    )
    if not raw_text:
        return scores
    found = clustering(resolve(read_articles(records, resolver, cache, add_detected=True)))
    scores["gold_among_detected"] = coreference_scores(gold, {key: found[key] for key in gold})
    articles = read_articles(
        [replace(record, mentions=None) for record in records], resolver, cache
    )
    scores["action_recall"] = action_recall(records, articles)
    if any(record.gold.checked for record in records):
        scores["detection"] = detection_scores(records, articles, resolver.nlp)
        found = {
            (at, span): event
            for (at, span), event in clustering(resolve(articles)).items()
            if starts_in(span, records[at].gold.checked or [])
        }
        scores["end_to_end_no_singletons"] = coreference_scores(gold, found, singletons=False)
    return scores

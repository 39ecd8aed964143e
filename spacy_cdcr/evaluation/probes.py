"""Analyses of what a trained model relies on."""

import random
import string
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import product

import numpy as np
import torch

from ..annotations.layout import KINDS
from ..errors import InputError
from ..formats.records import Record
from ..resolution.preclustering import WithinGroups, k_means
from ..resolution.scorers.cross_encoder import CrossEncoder
from ..resolution.system import System
from ..training.corpus import Corpus, gold_events, linked_documents
from .runs import read_articles
from .study import Row, Study


def preclustering(study: Study) -> Iterator[Row]:
    """Gold groups are the transitive closure of the gold links, which no real run can have."""
    for name, corpus in study.tests.items():
        gold = linked_documents(corpus)
        for method, groups in (("none", None), ("k-means", k_means), ("gold", lambda _, g=gold: g)):
            system = study.system()
            plain = system.unrestricted_candidates
            system.candidates = WithinGroups(plain, groups) if groups else plain
            yield {"corpus": name, "preclustering": method, **study.scores(system, corpus)}


def importance_rows(system: System, corpus: Corpus, device: torch.device) -> Iterator[Row]:
    table = system.table([item.article for item in corpus], device)
    values = system.scorer.importance(system.features.names(table))
    for name in sorted(values, key=lambda name: -values[name]):
        yield {"feature": name, "percent": 100 * values[name] / (sum(values.values()) or 1)}


def importance(study: Study) -> Iterator[Row]:
    return importance_rows(study.system(), next(iter(study.tests.values())), study.resolver.device)


def masking(study: Study) -> Iterator[Row]:
    """The change in each score when gold and detected spans of a kind become random letters."""
    for name, records in study.test_records.items():
        before = study.scores(study.system(), study.tests[name])
        articles = read_articles(records, study.resolver, study.cache)
        masked = {
            kind: [
                _masked(r, [*a.spans[kind].tolist(), *r.gold.spans.get(kind, ())])
                for r, a in zip(records, articles)
            ]
            for kind in KINDS
        }
        if any(record.date for record in records):
            masked["publication date"] = [replace(record, date=None) for record in records]
            masked["publication date and time"] = [replace(r, date=None) for r in masked["time"]]
        for kind, changed in masked.items():
            after = study.scores(study.resolver.system, study.annotate(changed))
            yield {"corpus": name, "masked": kind, **{x: after[x] - before[x] for x in after}}


def _masked(record: Record, spans: Sequence[Sequence[int]]) -> Record:
    """Each character is replaced by one, so offsets hold."""
    characters, pick = list(record.text), random.Random(record.text).choice
    for start, end in spans:
        for at in range(start, end):
            characters[at] = (
                pick(string.ascii_letters) if characters[at].isalnum() else characters[at]
            )
    return replace(record, text="".join(characters))


def attention_rows(system: System, corpus: Corpus, device: torch.device) -> Iterator[Row]:
    """A cross-encoder's attention between the two sides of a gold pair with different actions."""
    if not isinstance(system.scorer, CrossEncoder):
        raise InputError("Only a cross-encoder has attention to show.")
    table, events = system.table([item.article for item in corpus], device), gold_events(corpus)
    pairs = (
        (a, b) for a in range(len(table)) for b in np.flatnonzero(events == events[a]) if a < b
    )
    pair = max(
        pairs,
        key=lambda p: (
            table.lemmas[p[0]] != table.lemmas[p[1]],
            table.doc[p[0]] != table.doc[p[1]],
        ),
        default=(0, 0),
    )
    ones, others, weights = system.scorer.attention(table, np.array([pair]))
    for (at, one), (to, other) in product(enumerate(ones), enumerate(others)):
        yield {
            "position_a": at,
            "piece_a": one,
            "position_b": to,
            "piece_b": other,
            "percent": 100 * float(weights[at, to]),
        }


def attention(study: Study) -> Iterator[Row]:
    return attention_rows(study.system(), next(iter(study.tests.values())), study.resolver.device)


def describe(system: System, corpus: Corpus, device: torch.device) -> tuple[str, Iterator[Row]]:
    """Whichever of the two pictures this system has."""
    if isinstance(system.scorer, CrossEncoder):
        return "attention", attention_rows(system, corpus, device)
    return "importance", importance_rows(system, corpus, device)

"""Labelled collections: annotated articles with their gold labels kept beside them."""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import spacy
from scipy import sparse
from spacy.language import Language

from ..errors import InputError
from ..formats.docbins import read_docbins
from ..formats.records import Gold, Record
from ..pipeline.component import EventAnnotator
from ..pipeline.shards import annotated_shards
from ..resolution.articles import Article, read_article


@dataclass
class Labelled:
    article: Article
    # The same without its day of publication.
    undated: Article
    gold: Gold

    @property
    def events(self) -> list[str | None]:
        """Each action's gold event."""
        return [self.gold.events.get(action) for action in self.article.actions]

    def gold_only(self) -> "Labelled":
        kept = [at for at, event in enumerate(self.events) if event is not None]
        return Labelled(self.article.with_actions(kept), self.undated.with_actions(kept), self.gold)

    def without_date(self) -> "Labelled":
        return replace(self, article=self.undated)


Corpus = list[Labelled]


def annotate_corpus(
    records: Sequence[Record],
    annotator: EventAnnotator,
    cache: Path | None,
    host: Language | None = None,
) -> Corpus:
    if not any(record.gold.events for record in records):
        raise InputError("Found no gold events. Give each record's mentions an 'event'.")
    nlp = host or spacy.blank(annotator.lang)
    articles = []
    with TemporaryDirectory() as temporary:
        for shard in annotated_shards(records, annotator, nlp, cache or Path(temporary)):
            for doc in read_docbins(shard, nlp.vocab):
                dated = read_article(doc)
                doc._.cdcr.published = None
                articles.append((dated, read_article(doc) if dated.published else dated))
    corpus = [Labelled(*pair, record.gold) for pair, record in zip(articles, records)]
    return sorted(corpus, key=lambda item: item.article.identity)


def gold_events(corpus: Corpus) -> np.ndarray:
    """A number for each action's gold event, and -1 for an action that has none."""
    numbers: dict[str | None, int] = {None: -1}
    return np.array(
        [numbers.setdefault(e, len(numbers) - 1) for item in corpus for e in item.events], int
    )


def linked_documents(corpus: Corpus) -> np.ndarray:
    """A number for each document, the same for those that gold events connect."""
    docs = np.repeat(np.arange(len(corpus)), [len(item.events) for item in corpus])
    events = gold_events(corpus)
    cells = docs[events >= 0], events[events >= 0] + len(corpus)
    size = len(corpus) + events.max(initial=-1) + 1
    graph = sparse.coo_array((np.ones(len(cells[0])), cells), shape=(size, size))
    return sparse.csgraph.connected_components(graph, directed=False)[1][: len(corpus)]


def stories(corpus: Corpus) -> list[Hashable]:
    """Each document's subtopic, or where that is not given, the documents linked to it."""
    return [
        item.gold.subtopic or int(linked) for item, linked in zip(corpus, linked_documents(corpus))
    ]


def split_folds(corpus: Corpus, count: int, seed: int) -> list[Corpus]:
    """By topic where there are enough topics, and otherwise by story."""
    units: Sequence[Hashable] = [item.gold.topic for item in corpus]
    if len(set(units)) < count:
        units = stories(corpus)
    names = sorted(set(units), key=str)
    fold_of = dict(zip(names, np.random.default_rng(seed).permutation(len(names)) % count))
    return [[item for item, u in zip(corpus, units) if fold_of[u] == fold] for fold in range(count)]

"""The Resolver: a collection of Docs in, events out."""

import weakref
from collections import defaultdict, deque
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
import spacy
from spacy.language import Language
from spacy.tokens import Doc, DocBin

from ..annotations import layout
from ..devices import choose_device
from ..errors import InputError
from ..events.cards import Event
from ..events.mentions import EventMention
from ..events.ranking import Events, label_mentions
from ..formats.corrections import Correction, MentionKey, read_corrections
from ..formats.docbins import read_docbins, unpack_docs
from ..offsets import Offsets
from ..pipeline.component import EventAnnotator, load_annotator
from ..pipeline.stored import annotate_stored
from ..workers import Workers
from .articles import Article, read_article
from .collection import group_copies, name_articles
from .constraints import obey
from .explanation import Explanation, explain_pair
from .protocols import ScoredPairs
from .scored import ScoredCollection
from .system import System

Docs = DocBin | Doc | str | Path | Iterable[Doc | DocBin | str | Path]
Corrections = str | Path | Iterable[Sequence[Any]]


class Resolver:
    """Works out which mentions of a collection are the same event.

    A higher `threshold` gives purer events and a lower one more complete events.
    """

    def __init__(self, annotator: EventAnnotator, *, threshold: float | None = None) -> None:
        self.annotator = annotator
        self.device = choose_device(annotator.device)
        self.system = System.from_files(annotator.bundle.files)
        self.threshold = _checked(
            self.system.settings["threshold"] if threshold is None else threshold
        )

    @classmethod
    def load(
        cls,
        name: str | Path = "en",
        *,
        device: str = "auto",
        threshold: float | None = None,
        lang: str | None = None,
    ) -> "Resolver":
        """From a bundled model's name, a folder or an installed pipeline. `lang` is that of
        DocBins, where the model reads several."""
        return cls(load_annotator(name, lang, device), threshold=threshold)

    @classmethod
    def from_nlp(cls, nlp: Language, *, threshold: float | None = None) -> "Resolver":
        """The Resolver that belongs to a pipeline's `cdcr` component."""
        for _, component in nlp.components:
            if isinstance(component, EventAnnotator):
                return cls(component, threshold=threshold)
        raise InputError('This pipeline has no cdcr component. Call nlp.add_pipe("cdcr").')

    def save(self, folder: str | Path) -> None:
        """With its present threshold. The encoder goes by its name."""
        self.system.settings["threshold"] = self.threshold
        self.annotator.bundle.with_resolver(self.system.to_files()).save(Path(folder))

    @cached_property
    def nlp(self) -> Language:
        """A tokenizer and vocabulary for the model's language."""
        return spacy.blank(self.annotator.lang)

    def resolve(self, docs: Docs, *, corrections: Corrections = ()) -> Events:
        """From Docs, DocBins, `.spacy` files or folders of them. Docs held in memory also get
        their mentions' `event_id`. `corrections` is a CSV file or its rows."""
        return self.cluster(self.score_pairs(docs, corrections=corrections))

    def score_pairs(self, docs: Docs, *, corrections: Corrections = ()) -> ScoredCollection:
        """The slow step. Its result can be clustered at any number of thresholds."""
        fixes = read_corrections(corrections)
        held = [(article, weakref.ref(doc)) for doc, article in self.read(docs)]
        collection = self.score_articles([article for article, _ in held], fixes)
        collection.docs = held
        return collection

    def read(self, docs: Docs) -> Iterator[tuple[Doc, Article]]:
        """Annotates the Docs that lack this model's vectors."""
        for doc, annotated in annotate_stored(self.annotator, self._docs(docs)):
            yield doc, read_article(annotated)

    def _docs(self, docs: Docs) -> Iterator[Doc]:
        for item in [docs] if isinstance(docs, DocBin | Doc | str | Path) else docs:
            if isinstance(item, Doc):
                yield item
            elif isinstance(item, DocBin):
                yield from unpack_docs(item, self.nlp.vocab)
            elif isinstance(item, str | Path):
                yield from read_docbins(Path(item), self.nlp.vocab)
            else:
                raise InputError(f"Expected Docs, DocBins or paths, not a {type(item).__name__}.")

    def score_articles(
        self,
        articles: Sequence[Article],
        corrections: Sequence[Correction] = (),
        workers: Workers | None = None,
    ) -> ScoredCollection:
        name_articles(articles)
        corrected = {key[0] for fix in corrections for key in (fix.one, fix.other)}
        collection = ScoredCollection(group_copies(articles, corrected), corrections)
        # A correction that names no mention is reported before the long work.
        for must in (True, False):
            collection.corrected_pairs(must=must)
        if collection.copies:
            table = self.system.table([group[0] for group in collection.copies], self.device)
            table.workers = workers
            collection.scored = self.system.score(table)
        return collection

    def cluster(self, collection: ScoredCollection, *, threshold: float | None = None) -> Events:
        threshold = _checked(self.threshold if threshold is None else threshold)
        events = Events()
        if collection.scored:
            labels, scored = self._labels(collection, collection.scored, threshold)
            sure = self.system.confidences(scored, labels)
            sure[collection.corrected_pairs(must=True)] = 1
            events = Events.from_mentions(label_mentions(collection.copies, labels, sure))
        if held := [
            (doc, article) for article, ref in collection.docs if (doc := ref()) is not None
        ]:
            deque(marked_docs(held, events), maxlen=0)
        return events

    def _labels(
        self, collection: ScoredCollection, scored: ScoredPairs, threshold: float
    ) -> tuple[np.ndarray, ScoredPairs]:
        labels, scored = self.system.cluster(scored, threshold)
        if collection.corrections:
            labels = obey(
                scored, labels, *(collection.corrected_pairs(must=x) for x in (True, False))
            )
        return labels, scored

    def explain(
        self,
        docs: Docs | ScoredCollection,
        one: EventMention | MentionKey,
        other: EventMention | MentionKey,
    ) -> Explanation:
        """Each mention is an event's, or a document id and a start offset. To explain several
        pairs, pass what `score_pairs` gave."""
        collection = docs if isinstance(docs, ScoredCollection) else self.score_pairs(docs)
        keys = (
            (m.doc_id, m.start_char) if isinstance(m, EventMention) else m for m in (one, other)
        )
        (first, left), (second, right) = map(collection.find, keys)
        if left == right or not collection.scored:
            raise InputError("These are one mention, in one document or in exact copies of it.")
        labels, scored = self._labels(collection, collection.scored, self.threshold)
        explanation = Explanation(first, second, bool(labels[left] == labels[right]))
        pair = np.array([sorted([left, right])])
        if not (scored.pairs == pair).all(axis=1).any():
            return explanation
        return explain_pair(explanation, collection.scored, self.system.clusterer, pair)


def marked_docs(docs: Iterable[tuple[Doc, Article]], events: Iterable[Event]) -> Iterator[Doc]:
    """Each Doc, once it has its id and its mentions' events."""
    assigned: dict[str | None, dict[Offsets, tuple[str, float]]] = defaultdict(dict)
    for event in events:
        for m in event.mentions:
            assigned[m.doc_id][m.start_char, m.end_char] = event.id, m.confidence or 0.0
    for doc, article in docs:
        layout.write_meta(doc, id=article.id)
        layout.write_events(doc, assigned[article.id])
        yield doc


def _checked(threshold: float) -> float:
    if not 0 < threshold <= 1:
        raise InputError(f"The threshold must be above 0 and at most 1, not {threshold}.")
    return threshold

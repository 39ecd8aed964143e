"""The Resolver: a collection of Docs in, events out."""

import weakref
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cache, cached_property
from itertools import tee
from pathlib import Path

import numpy as np
import spacy
from spacy.language import Language
from spacy.tokens import Doc, DocBin

from ..annotations import layout
from ..devices import choose_device
from ..errors import InputError
from ..formats.docbins import read_docbins
from ..offsets import Offsets
from ..pipeline.component import EventAnnotator, load_annotator
from .articles import Article, read_article
from .collection import group_copies, name_articles
from .confidence import UNCALIBRATED, confidences
from .events import Event, EventMention, build_events
from .protocols import ScoredPairs
from .system import System

Docs = DocBin | Doc | str | Path | Iterable[Doc | DocBin | str | Path]
_blank = cache(spacy.blank)


@dataclass
class ScoredCollection:
    """What `score_pairs` gives. Iterating yields two mentions and their probability; of exact
    copies of a document, one stands for all."""

    copies: list[list[Article]]
    scored: ScoredPairs | None
    # The Docs that the caller still holds, which are told their events.
    docs: list[tuple[Article, "weakref.ref[Doc]"]] = field(default_factory=list)

    def __len__(self) -> int:
        return len(self.scored.pairs) if self.scored else 0

    @cached_property
    def mentions(self) -> list[EventMention]:
        return [EventMention(a, n) for a, *_ in self.copies for n in range(len(a.lemmas))]

    def __iter__(self) -> Iterator[tuple[EventMention, EventMention, float]]:
        if self.scored:
            for (one, other), chance in zip(self.scored.pairs, self.scored.probabilities):
                yield self.mentions[one], self.mentions[other], float(chance)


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

    def resolve(self, docs: Docs) -> list[Event]:
        """From Docs, DocBins, `.spacy` files or folders of them. Docs held in memory also get
        their mentions' `event_id`."""
        return self.cluster(self.score_pairs(docs))

    def score_pairs(self, docs: Docs) -> ScoredCollection:
        """The slow step. Its result can be clustered at any number of thresholds."""
        held = [(article, weakref.ref(doc)) for doc, article in self.read(docs)]
        collection = self.score_articles([article for article, _ in held])
        collection.docs = held
        return collection

    def read(self, docs: Docs) -> Iterator[tuple[Doc, Article]]:
        """Annotates the Docs that lack this model's vectors."""
        given, ours = tee(self._docs(docs))
        usable = map(self._in_its_language, ours)
        for annotated, doc in zip(self.annotator.pipe(usable), given):
            if annotated is not doc:
                layout.copy_groups(annotated, doc)
            yield doc, read_article(annotated, self.annotator.bundle.annotator_id)

    def _in_its_language(self, doc: Doc) -> Doc:
        """A DocBin keeps no language: a Doc takes that of the Vocab it is read into."""
        lang = layout.read_meta(doc).get("lang") or doc.lang_ or self.annotator.lang
        return doc if lang == doc.lang_ else Doc(_blank(lang).vocab).from_bytes(doc.to_bytes())

    def _docs(self, docs: Docs) -> Iterator[Doc]:
        for item in [docs] if isinstance(docs, DocBin | Doc | str | Path) else docs:
            if isinstance(item, Doc):
                yield item
            elif isinstance(item, DocBin):
                yield from item.get_docs(self.nlp.vocab)
            elif isinstance(item, str | Path):
                yield from read_docbins(Path(item), self.nlp.vocab)
            else:
                raise InputError(f"Expected Docs, DocBins or paths, not a {type(item).__name__}.")

    def score_articles(self, articles: Sequence[Article]) -> ScoredCollection:
        name_articles(articles)
        copies = group_copies(articles)
        table = self.system.table([group[0] for group in copies], self.device) if copies else None
        return ScoredCollection(copies, self.system.score(table) if table else None)

    def cluster(
        self, collection: ScoredCollection, *, threshold: float | None = None
    ) -> list[Event]:
        """Events, those in most documents first."""
        threshold = _checked(self.threshold if threshold is None else threshold)
        labels, sure = np.zeros(0, int), np.zeros(0)
        if collection.scored:
            labels, scored = self.system.cluster(collection.scored, threshold)
            sure = confidences(scored, labels, self.system.settings.get("confidence", UNCALIBRATED))
        events = build_events(collection.copies, labels, sure)
        held = [(article, doc) for article, ref in collection.docs if (doc := ref()) is not None]
        assigned = by_document(events) if held else {}
        for article, doc in held:
            mark_doc(doc, article, assigned)
        return events


Assignments = dict[str, dict[Offsets, tuple[str, float]]]


def by_document(events: Iterable[Event]) -> Assignments:
    assigned: Assignments = defaultdict(dict)
    for event in events:
        for m in event.mentions:
            assigned[m.doc_id][m.start_char, m.end_char] = event.id, m.confidence or 0.0
    return assigned


def mark_doc(doc: Doc, article: Article, assigned: Assignments) -> None:
    layout.write_meta(doc, id=article.id)
    layout.write_events(doc, assigned.get(article.id or "", {}))


def _checked(threshold: float) -> float:
    if not 0 < threshold <= 1:
        raise InputError(f"The threshold must be above 0 and at most 1, not {threshold}.")
    return threshold

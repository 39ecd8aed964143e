"""The Store: documents come and go, and events keep their ids."""

import hashlib
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from types import TracebackType

from spacy.tokens import Doc

from ..annotations import layout
from ..bundle import bundled_models
from ..errors import InputError
from ..events.cards import Event
from ..events.mentions import EventMention
from ..events.ranking import Events, event_id, unused
from ..formats.docbins import from_docbin, to_docbin
from ..lang import languages
from ..pipeline.component import default_model
from ..resolution.articles import Article
from ..resolution.collection import name_articles
from ..resolution.resolver import Docs, Resolver
from .database import Database
from .linking import Group, index_terms, link, related_documents


@dataclass
class Added:
    """How many documents an add found of each kind."""

    new: int = 0
    replaced: int = 0
    unchanged: int = 0


class Store:
    """A collection in one SQLite file. Its first add fixes its model, language and threshold."""

    def __init__(
        self,
        path: str | Path,
        model: str | Path | None = None,
        *,
        lang: str | None = None,
        threshold: float | None = None,
        device: str = "auto",
        create: bool = True,
    ) -> None:
        self.database, self.device = Database(Path(path), create=create), device
        if model and Path(model).is_dir() and model not in (*bundled_models(), *languages()):
            model = Path(model).resolve()
        given = {"model": model, "lang": lang, "threshold": threshold}
        self.settings = {name: str(value) for name, value in given.items() if value is not None}
        with self.database.transaction(writing=False):
            self._agree()

    def _agree(self) -> None:
        for name, value in self.database.settings().items():
            if name != "annotator" and self.settings.setdefault(name, value) != value:
                raise InputError(
                    f"{self.database.path} was made with the {name} {value}, not "
                    f"{self.settings[name]}. Leave that setting out, or start a new store."
                )

    @cached_property
    def resolver(self) -> Resolver:
        settings = self.settings
        model = settings["model"] = settings.get("model") or default_model(
            settings.get("lang", "en")
        )
        threshold = float(settings["threshold"]) if "threshold" in settings else None
        resolver = Resolver.load(
            model, device=self.device, threshold=threshold, lang=settings.get("lang")
        )
        settings.update(lang=resolver.annotator.lang, threshold=str(resolver.threshold))
        return resolver

    def add(self, docs: Docs) -> Added:
        """One transaction. A document that is stored already changes nothing, and one with a
        stored id and other content replaces it."""
        # Two unnamed documents that are the same in everything are one document.
        read = {
            (_name(article), _version(article)): (article, to_docbin([doc]))
            for doc, article in self.resolver.read(docs)
        }
        name_articles([article for article, _ in read.values()])
        database, counts = self.database, Added()
        with database.transaction(writing=True):
            self._agree()
            fresh = [
                (article, version, data)
                for (_, version), (article, data) in read.items()
                if database.version(article.id or "") != version
            ]
            counts.unchanged = len(read) - len(fresh)
            if not fresh:
                return counts
            database.set_settings(
                self.settings | {"annotator": self.resolver.annotator.bundle.annotator_id}
            )
            articles = [article for article, *_ in fresh]
            replaced = [a.id or "" for a in articles if database.version(a.id or "")]
            counts.new, counts.replaced = len(fresh) - len(replaced), len(replaced)
            before = {_wording(m): m.event_id or "" for m in self._mentions(replaced)}
            for name in replaced:
                database.delete(name)
            terms = index_terms(articles, self.resolver)
            groups = self._link(articles, terms)
            for (article, version, data), own in zip(fresh, terms):
                database.insert(article.id or "", version, len(article.lemmas), data, own)
            for group in groups:
                self._save(group, before)
        return counts

    def _link(
        self, articles: Sequence[Article], terms: Sequence[Mapping[int, float]]
    ) -> list[Group]:
        names = related_documents(self.database, terms, sum(len(a.lemmas) for a in articles))
        return link(
            articles, [article for _, article in self._read(names)], self.database, self.resolver
        )

    def _save(self, group: Group, before: Mapping[tuple[str, str, str], str]) -> None:
        database = self.database
        events = {database.current_id(m.event_id or "") for m in group.stored}
        if not group.new and len(events) == 1:
            return
        # A replaced document's own events keep their ids where their sentences stay.
        orphans = {
            database.current_id(before[key]) for m in group.new if (key := _wording(m)) in before
        }
        events |= {event for event in orphans if not database.event_size(event)}
        ranked = sorted(events, key=lambda event: (-database.event_size(event), event))
        kept = (
            ranked[0]
            if ranked
            else unused(event_id(group.new[0].article, group.new[0].number), database.is_taken)
        )
        for event in ranked[1:]:
            database.merge(event, kept)
        database.set_mentions(
            (m.doc_id, m.number, kept, m.confidence or 0) for m in (*group.new, *group.stored)
        )

    def remove(self, *ids: str) -> None:
        """The documents' events keep their ids while any mention is left."""
        with self.database.transaction(writing=True):
            for name in dict.fromkeys(ids):
                if not self.database.delete(name):
                    raise InputError(
                        f"{self.database.path} has no document '{name}'. Nothing was removed."
                    )

    def lookup(
        self, text: str | Doc, *, published: object = None
    ) -> list[tuple[EventMention, Event]]:
        """The text's mentions of stored events, each with its event. Nothing is stored."""
        doc = self.resolver.nlp(text) if isinstance(text, str) else text.copy()
        layout.write_meta(doc, id="\0new")
        if published:
            doc._.cdcr.published = published
        articles = [article for _, article in self.resolver.read(doc)]
        with self.database.transaction(writing=False):
            groups = [
                g
                for g in self._link(articles, index_terms(articles, self.resolver))
                if g.new and g.stored
            ]
            names = [
                max(sorted({m.event_id or "" for m in g.stored}), key=self.database.event_size)
                for g in groups
            ]
            events = self._events(names)
        articles[0].id = None if isinstance(text, str) else text._.cdcr.id
        found = [
            (replace(m, event_id=name), events[name])
            for g, name in zip(groups, names)
            for m in g.new
        ]
        return sorted(found, key=lambda pair: pair[0].number)

    def event(self, id: str) -> Event:
        """By its id, or by that of an event which was merged into it."""
        with self.database.transaction(writing=False):
            name = self.database.current_id(id)
            if not self.database.event_size(name):
                raise InputError(f"{self.database.path} has no event '{id}'.")
            return self._events([name])[name]

    def events(self) -> Events:
        with self.database.transaction(writing=False):
            return Events.from_mentions(self._mentions(self.database.document_ids()))

    def docs(self) -> Iterator[tuple[Doc, list[EventMention]]]:
        """Every document with its mentions, from one state of the store."""
        with self.database.transaction(writing=False):
            for doc, article in self._read(self.database.document_ids()):
                mentions = self._of(article)
                layout.write_events(
                    doc,
                    {
                        article.actions[m.number]: (m.event_id or "", m.confidence or 0)
                        for m in mentions
                    },
                )
                yield doc, mentions

    def _events(self, names: Sequence[str]) -> dict[str, Event]:
        documents = sorted(
            {document for name in names for document in self.database.document_ids(name)}
        )
        mentions = (m for m in self._mentions(documents) if m.event_id in names)
        return {event.id: event for event in Events.from_mentions(mentions)}

    def _read(self, names: Iterable[str]) -> Iterator[tuple[Doc, Article]]:
        def docs() -> Iterator[Doc]:
            for name in names:
                data = self.database.docbin(name)
                [doc] = from_docbin(data, self.resolver.nlp.vocab, self.database.path)
                layout.write_meta(doc, id=name)
                yield doc

        return self.resolver.read(docs())

    def _of(self, article: Article) -> list[EventMention]:
        return [
            EventMention(article, at, *row)
            for at, row in enumerate(self.database.mentions(article.id or ""))
        ]

    def _mentions(self, names: Iterable[str]) -> Iterator[EventMention]:
        return (mention for _, article in self._read(names) for mention in self._of(article))

    def close(self) -> None:
        self.database.connection.close()

    def __enter__(self) -> "Store":
        return self

    def __exit__(
        self, kind: type | None, error: BaseException | None, trace: TracebackType | None
    ) -> None:
        self.close()


def _name(article: Article) -> str:
    """An id from the words alone would let one paper's copy of a wire story replace another's."""
    stem = article.content_hash[:12]
    if article.id is None or article.id.startswith(stem):
        article.id = f"{stem}-{_version(article, with_mentions=False)[:8]}"
    return article.id


def _version(article: Article, *, with_mentions: bool = True) -> str:
    content = article.text, article.published, article.title, article.source, article.url
    return hashlib.sha256(repr([content, with_mentions and article.actions]).encode()).hexdigest()


def _wording(mention: EventMention) -> tuple[str, str, str]:
    offset = mention.start_char - mention.sentence_offsets[0]
    return mention.doc_id, mention.sentence, f"{offset} {mention.text}"

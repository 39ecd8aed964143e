"""One run over files, with progress bars. Docs stay on disk, and only their articles in memory."""

from collections.abc import Sequence
from pathlib import Path

from spacy.tokens import DocBin
from tqdm import tqdm

from ..formats.docbins import read_docbins
from ..formats.records import Record
from ..pipeline.shards import annotate_shard, split_shards
from ..resolution.articles import Article
from ..resolution.events import Event
from ..resolution.resolver import Resolver, by_document, mark_doc

# A DocBin is read whole, so past this many mentions `docs.spacy` is a folder of them.
_MENTIONS_IN_A_FILE = 150_000


class Job:
    def __init__(self, resolver: Resolver, work: Path) -> None:
        self.resolver, self.work = resolver, work
        self.articles: list[Article] = []
        self.shards: list[Path] = []

    def add_records(self, records: Sequence[Record]) -> None:
        resolver = self.resolver
        with tqdm(
            desc="Reading", total=len(records), unit="doc", disable=None if records else True
        ) as bar:
            for shard in split_shards(records):
                path, docs = annotate_shard(shard, resolver.annotator, resolver.nlp, self.work)
                self.articles += (article for _, article in resolver.read(docs))
                self.shards.append(path)
                bar.update(len(shard))

    def add_docbins(self, paths: Sequence[Path]) -> None:
        for path in tqdm(paths, "Reading", unit="file", disable=None if paths else True):
            kept = DocBin(store_user_data=True)
            for doc, article in self.resolver.read(path):
                kept.add(doc)
                self.articles.append(article)
            self.shards.append(self.work / f"given-{len(self.shards)}.spacy")
            kept.to_disk(self.shards[-1])

    def resolve(self) -> list[Event]:
        with tqdm(desc="Linking", total=2, unit="step", disable=None) as bar:
            scored = self.resolver.score_articles(self.articles)
            bar.update()
            events = self.resolver.cluster(scored)
            bar.update()
        return events

    def write_docs(self, path: Path, events: Sequence[Event]) -> None:
        assigned, articles = by_document(events), iter(self.articles)
        whole = sum(len(a.lemmas) for a in self.articles) <= _MENTIONS_IN_A_FILE
        docs = DocBin(store_user_data=True)
        for number, shard in enumerate(tqdm(self.shards, "Writing", unit="shard", disable=None)):
            for doc, article in zip(read_docbins(shard, self.resolver.nlp.vocab), articles):
                mark_doc(doc, article, assigned)
                docs.add(doc)
            if not whole:
                path.mkdir(exist_ok=True)
                docs.to_disk(path / f"{number:06}.spacy")
                docs = DocBin(store_user_data=True)
        if whole:
            docs.to_disk(path)

"""One run over files, with progress bars. Docs stay on disk, and only their articles in memory."""

import sys
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from tqdm import tqdm

from ..formats.inputs import DOCBIN, RESULTS_MARK, ReadOptions, find_files, kind_of, read_records
from ..formats.records import Record
from ..workers import Workers, in_process

if TYPE_CHECKING:
    from spacy.tokens import Doc

    from ..resolution.articles import Article
    from ..resolution.resolver import Resolver


@dataclass
class Inputs:
    """Read and checked before any model loads."""

    records: list[Record]
    docbins: list[Path]

    @classmethod
    def read(cls, paths: Sequence[Path], options: ReadOptions) -> "Inputs":
        """A folder of results stands for its documents."""
        files, skipped = find_files(
            p / "docs.spacy" if (p / RESULTS_MARK).exists() else p for p in paths
        )
        records = read_records([file for file in files if kind_of(file) != DOCBIN], options)
        if skipped:
            print(
                f"Skipping {len(skipped):,} files of unknown kinds, such as {skipped[0]}.",
                file=sys.stderr,
            )
        if docbins := [file for file in files if kind_of(file) == DOCBIN]:
            from ..formats.docbins import check_ids

            check_ids(docbins, {record.id: "a record" for record in records})
        return cls(records, docbins)


class Job:
    def __init__(self, resolver: "Resolver", work: Path, workers: Workers = in_process) -> None:
        self.resolver, self.work, self.workers = resolver, work, workers
        self.articles: list[Article] = []
        self.shards: list[Path] = []

    def read(self, inputs: Inputs) -> None:
        from ..pipeline.shards import annotated_docbins, annotated_shards

        records = inputs.records
        setting = self.resolver.annotator, self.resolver.nlp, self.work, self.workers
        given = annotated_docbins(inputs.docbins, *setting)
        for path in _bar(given, len(inputs.docbins), "Reading", "file"):
            self._take(path)
        quiet = None if records else True
        with tqdm(desc="Reading", total=len(records), unit="doc", disable=quiet) as bar:
            for path in annotated_shards(records, *setting):
                bar.update(self._take(path))

    def _take(self, shard: Path) -> int:
        articles = [article for _, article in self.resolver.read(shard)]
        self.articles += articles
        self.shards.append(shard)
        return len(articles)

    def docs(self) -> Iterator[tuple["Doc", "Article"]]:
        from ..formats.docbins import read_docbins

        shards = _bar(self.shards, len(self.shards), "Writing", "shard")
        return zip(
            (doc for shard in shards for doc in read_docbins(shard, self.resolver.nlp.vocab)),
            self.articles,
        )


def _bar(paths: Iterable[Path], count: int, title: str, unit: str) -> Iterable[Path]:
    return tqdm(paths, title, count, unit=unit, disable=None if count > 1 else True)

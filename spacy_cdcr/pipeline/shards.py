"""Annotating records a shard at a time. A finished shard is kept on disk and never done again."""

import hashlib
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from importlib.metadata import version
from pathlib import Path

from spacy.language import Language
from spacy.tokens import Doc, DocBin

from ..formats.docbins import read_docbins, to_doc
from ..formats.records import Gold, Record
from .component import EventAnnotator

_SHARD_CHARACTERS = 200_000


def split_shards(records: Iterable[Record]) -> Iterator[list[Record]]:
    shard, size = [], 0
    for record in records:
        shard.append(replace(record, gold=Gold()))
        size += len(record.text)
        if size >= _SHARD_CHARACTERS:
            yield shard
            shard, size = [], 0
    if shard:
        yield shard


def annotate_shard(
    records: Sequence[Record], annotator: EventAnnotator, nlp: Language, folder: Path
) -> tuple[Path, list[Doc]]:
    """`nlp` tokenizes, and any components that it has run first."""
    host = nlp.lang, nlp.meta["name"], nlp.meta["version"], nlp.pipe_names
    job = (
        version("spacy-cdcr"),
        annotator.bundle.annotator_id,
        annotator.add_detected,
        host,
        records,
    )
    path = folder / f"{hashlib.sha256(repr(job).encode()).hexdigest()[:32]}.spacy"
    if path.exists():
        return path, list(read_docbins(path, nlp.vocab))
    docs = list(annotator.pipe(nlp.pipe(to_doc(record, nlp) for record in records)))
    folder.mkdir(parents=True, exist_ok=True)
    DocBin(docs=docs).to_disk(path.with_suffix(".part"))
    path.with_suffix(".part").replace(path)
    return path, docs

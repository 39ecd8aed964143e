"""Annotating records a shard at a time. A finished shard is kept on disk and never done again."""

import hashlib
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from importlib.metadata import version
from pathlib import Path

from spacy.language import Language

from ..batching import batches_of
from ..formats.docbins import to_doc, to_docbin
from ..formats.records import Gold, Record
from ..workers import Workers, in_process
from .component import EventAnnotator

_SHARD_CHARACTERS = 200_000


def _annotate(annotator: EventAnnotator, nlp: Language, records: Sequence[Record]) -> bytes:
    return to_docbin(annotator.pipe(nlp.pipe(to_doc(record, nlp) for record in records)))


def annotated_shards(
    records: Iterable[Record],
    annotator: EventAnnotator,
    nlp: Language,
    folder: Path,
    workers: Workers = in_process,
) -> Iterator[Path]:
    """DocBin files of the records, in order. `nlp` tokenizes, and its components run first."""
    host = nlp.lang, nlp.meta["name"], nlp.meta["version"], nlp.pipe_names
    job = repr([version("spacy-cdcr"), annotator.bundle.annotator_id, annotator.add_detected, host])
    unlabelled = (replace(record, gold=Gold()) for record in records)
    shards = list(batches_of(unlabelled, lambda record: len(record.text), _SHARD_CHARACTERS))
    paths = [
        folder / f"{hashlib.sha256(f'{job}{s}'.encode()).hexdigest()[:32]}.spacy" for s in shards
    ]
    missing = {path: shard for path, shard in zip(paths, shards) if not path.exists()}
    done = workers(partial(_annotate, annotator, nlp), list(missing.values()))
    folder.mkdir(parents=True, exist_ok=True)
    for path in paths:
        if missing.pop(path, None):
            path.with_suffix(".part").write_bytes(next(done))
            path.with_suffix(".part").replace(path)
        yield path

"""Annotating a shard at a time. A finished shard is kept on disk and never done again."""

import hashlib
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from importlib.metadata import version
from pathlib import Path
from typing import TypeVar

from spacy.language import Language

from ..annotations.layout import stored_fingerprint
from ..batching import batches_of
from ..formats.docbins import from_docbin, to_doc, to_docbin
from ..formats.records import Gold, Record
from ..workers import Workers, in_process
from .component import EventAnnotator
from .stored import annotate_stored

T = TypeVar("T")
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
    job = _job(annotator, host)
    unlabelled = (replace(record, gold=Gold()) for record in records)
    shards = list(batches_of(unlabelled, lambda record: len(record.text), _SHARD_CHARACTERS))
    paths = [_path(folder, f"{job}{shard}".encode()) for shard in shards]
    return _finish(paths, shards, partial(workers, partial(_annotate, annotator, nlp)))


def _annotate_docbin(annotator: EventAnnotator, nlp: Language, file: tuple[Path, bytes]) -> bytes:
    origin, data = file
    docs = list(from_docbin(data, nlp.vocab, origin))
    before = list(map(stored_fingerprint, docs))
    after = [stored_fingerprint(doc) for doc, _ in annotate_stored(annotator, docs)]
    return data if after == before else to_docbin(docs, user_data=True)


def annotated_docbins(
    files: Sequence[Path],
    annotator: EventAnnotator,
    nlp: Language,
    folder: Path,
    workers: Workers = in_process,
) -> Iterator[Path]:
    """A copy of each file, annotated where it was not."""

    def annotate(missing: Iterable[Path]) -> Iterator[bytes]:
        contents = ((file, file.read_bytes()) for file in missing)
        return workers(partial(_annotate_docbin, annotator, nlp), contents)

    job = _job(annotator, nlp.lang).encode()
    return _finish([_path(folder, job + file.read_bytes()) for file in files], files, annotate)


def _job(annotator: EventAnnotator, host: object) -> str:
    return repr(
        [version("spacy-cdcr"), annotator.bundle.annotator_id, annotator.add_detected, host]
    )


def _path(folder: Path, content: bytes) -> Path:
    return folder / f"{hashlib.sha256(content).hexdigest()[:32]}.spacy"


def _finish(
    paths: Sequence[Path], shards: Sequence[T], annotate: Callable[[list[T]], Iterator[bytes]]
) -> Iterator[Path]:
    """Each path, once its file is there."""
    missing = {path: shard for path, shard in zip(paths, shards) if not path.exists()}
    done = annotate(list(missing.values()))
    for path in paths:
        if missing.pop(path, None):
            path.parent.mkdir(parents=True, exist_ok=True)
            path.with_suffix(".part").write_bytes(next(done))
            path.with_suffix(".part").replace(path)
        yield path

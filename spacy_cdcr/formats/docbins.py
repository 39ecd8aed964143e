"""Docs from `.spacy` files and from records."""

import zlib
from collections.abc import Iterator
from pathlib import Path

from spacy.language import Language
from spacy.tokens import Doc, DocBin
from spacy.vocab import Vocab

from ..annotations import layout
from ..errors import InputError
from .inputs import DOCBIN, find_files, kind_of
from .records import Record


def read_docbins(path: Path, vocab: Vocab) -> Iterator[Doc]:
    """One file is in memory at a time."""
    files = [file for file in find_files([path])[0] if kind_of(file) == DOCBIN]
    if not files:
        raise InputError(f"{path}: found no {DOCBIN} file.")
    for file in files:
        try:
            yield from DocBin().from_disk(file).get_docs(vocab)
        except (ValueError, KeyError, TypeError, zlib.error) as error:
            raise InputError(
                f"{file}: not a DocBin that spaCy can read. Write it again."
            ) from error


def to_doc(record: Record, nlp: Language) -> Doc:
    """None of the record's gold labels comes along."""
    doc = nlp.tokenizer(record.text)
    fields = {name: getattr(record, name) for name in ("id", "title", "url", "source")}
    layout.write_meta(doc, **fields, published=record.date)
    if record.mentions is not None:
        layout.write_spans(doc, "action", record.mentions)
    if record.details:
        layout.write_given(doc, record.details)
    return doc

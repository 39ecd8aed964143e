"""Annotating Docs that may come from a DocBin, which keeps no language: each of its Docs takes that
of the Vocab it is read into."""

from collections.abc import Iterable, Iterator
from functools import cache
from itertools import tee

import spacy
from spacy.tokens import Doc

from ..annotations import layout
from .component import EventAnnotator

_blank = cache(spacy.blank)


def annotate_stored(annotator: EventAnnotator, docs: Iterable[Doc]) -> Iterator[tuple[Doc, Doc]]:
    """Each Doc beside itself or, where its annotations have another language than its Vocab,
    beside a copy in that language."""
    given, ours = tee(docs)
    usable = (_in_its_language(doc, annotator.lang) for doc in ours)
    for annotated, doc in zip(annotator.pipe(usable), given):
        if annotated is not doc:
            layout.copy_groups(annotated, doc)
        yield doc, annotated


def _in_its_language(doc: Doc, default: str) -> Doc:
    lang = layout.read_meta(doc).get("lang") or doc.lang_ or default
    return doc if lang == doc.lang_ else Doc(_blank(lang).vocab).from_bytes(doc.to_bytes())

"""Running the teacher parser, whose trees and entities label sentences that nobody labelled."""

from collections.abc import Iterable, Iterator

import torch
from spacy.language import Language
from spacy.tokens import Doc

from ..devices import has_fast_bfloat16
from ..formats.records import Record
from ..pipeline.sentences import split_sentences


def parse_records(parser: Language, records: Iterable[Record]) -> Iterator[Doc]:
    """The parser keeps to our sentences, because no link crosses one."""
    docs = (_with_boundaries(parser.make_doc(record.text)) for record in records)
    with torch.autocast("cpu", torch.bfloat16, enabled=has_fast_bfloat16()):
        yield from parser.pipe(docs, batch_size=8)


def _with_boundaries(doc: Doc) -> Doc:
    openings = {sentence.starts[0] for sentence in split_sentences(doc)}
    for token in doc[1:]:
        token.is_sent_start = token.idx in openings
    return doc

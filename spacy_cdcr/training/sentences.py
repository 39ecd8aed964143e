"""Labelled records as `spacy train` examples, a sentence each."""

import random
from collections.abc import Iterable, Iterator
from pathlib import Path

import spacy
from spacy.language import Language
from spacy.tokens import Doc
from spacy.training import Example
from spacy.util import minibatch

from ..annotations import layout
from ..formats.inputs import read_records
from ..formats.records import Gold, Record
from ..lang import language_data
from ..offsets import Offsets, starts_in
from ..pipeline.sentences import Sentence, split_sentences


class SentenceCorpus:
    """The corpus reader `cdcr.Sentences.v1`. `transfer` is a second file, in `transfer_lang`, for
    a multilingual encoder; the first then counts `repeat` times."""

    def __init__(
        self,
        path: Path | None,
        transfer: Path | None = None,
        transfer_lang: str = "en",
        repeat: int = 1,
    ) -> None:
        self.path, self.transfer, self.transfer_lang, self.repeat = (
            path,
            transfer,
            transfer_lang,
            repeat,
        )

    def __call__(self, nlp: Language) -> Iterator[Example]:
        yield from list(_examples(self.path, nlp, nlp)) * self.repeat
        if self.transfer:
            yield from _examples(self.transfer, spacy.blank(self.transfer_lang), nlp)


def _examples(path: Path | None, reader: Language, nlp: Language) -> Iterator[Example]:
    for record in read_records([Path(str(path))]):
        for sentence in labelled_sentences(reader, record, record.gold.labelled):
            yield Example(
                _as_doc(nlp, Sentence(sentence.words, sentence.starts)), _as_doc(nlp, sentence)
            )


class LikeLengths:
    """The batcher `cdcr.LikeLengths.v1`: little padding, and batches in random order."""

    def __init__(self, size: int) -> None:
        self.size = size

    def __call__(self, examples: Iterable[Example]) -> Iterator[list[Example]]:
        for pool in minibatch(examples, 20 * self.size):
            batches = list(minibatch(sorted(pool, key=len), self.size))
            yield from random.sample(batches, len(batches))


def labelled_sentences(
    nlp: Language, record: Record, stretches: Iterable[Offsets]
) -> Iterator[Sentence]:
    """The sentences that begin in these stretches, with the record's gold spans and links."""
    for sentence in split_sentences(nlp.make_doc(record.text)):
        if starts_in(sentence.offsets, stretches):
            _add_gold(sentence, record.gold, language_data(nlp.lang)["prepositions"])
            yield sentence


def _add_gold(sentence: Sentence, gold: Gold, prepositions: list[str]) -> None:
    """Spans widen to whole words, and times and locations lose a leading preposition."""
    moved = {}
    for kind in layout.KINDS:
        sentence.spans[kind] = []
        for span in gold.spans.get(kind, ()):
            if starts_in(span, [sentence.offsets]):
                first, stop = sentence.word_range(span)
                if kind in ("time", "location") and stop - first > 1:
                    first += sentence.words[first].lower() in prepositions
                moved[span] = sentence.offsets_of(first, stop)
                sentence.spans[kind].append(moved[span])
    sentence.links = [(moved[a], moved[b]) for a, b in gold.links if a in moved and b in moved]


def _as_doc(nlp: Language, sentence: Sentence) -> Doc:
    spaces = [word.startswith(" ") for word in sentence.spaced()[1:]]
    doc = Doc(nlp.vocab, words=sentence.words, spaces=[*spaces, False])

    def in_doc(span: Offsets) -> Offsets:
        words = doc[slice(*sentence.word_range(span))]
        return words.start_char, words.end_char

    for kind, spans in sentence.spans.items():
        layout.write_spans(doc, kind, map(in_doc, spans))
    if sentence.links:
        layout.write_links(doc, ((in_doc(a), in_doc(b)) for a, b in sentence.links))
    return doc

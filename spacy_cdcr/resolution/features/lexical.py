"""Features of De Langhe et al. 2022 that need a language resource which the user names."""

from collections.abc import Sequence
from functools import cache, lru_cache
from typing import Any

import numpy as np
import spacy
import torch
from spacy.language import Language
from torch import Tensor

from ...errors import InputError
from ...events.mentions import EventMention, mentions_of
from ...quantize import quantize
from ..columns import Vectors
from ..table import MentionTable
from .strings import distinct_strings, numbered_strings


@cache
def _pipeline(name: str) -> Language:
    try:
        return spacy.load(name, exclude=["parser", "ner", "lemmatizer"])
    except OSError:
        raise InputError(f"This config needs the spaCy pipeline '{name}'. Install it.") from None


def static_vectors(table: MentionTable, pipeline: str, name: str) -> Vectors:
    """The mean word vector of each mention's string of this name."""

    def build() -> Vectors:
        nlp, (strings, numbers) = _pipeline(pipeline), numbered_strings(table, name)
        if not nlp.vocab.vectors_length:
            raise InputError(f"The pipeline '{pipeline}' has no word vectors. Name one that has.")
        means = np.array([nlp.make_doc(text).vector for text in strings], np.float32)
        return Vectors(quantize(table.tensor(means)), numbers)

    return table.column(("static", pipeline, name), build)


@lru_cache(100_000)
def _tags(pipeline: str, sentence: str) -> list[tuple[int, int]]:
    return [(token.idx + len(token), token.pos) for token in _pipeline(pipeline)(sentence)]


def _part_of_speech(pipeline: str, mention: EventMention) -> int:
    start, end = mention.sentence_offsets
    tags = _tags(pipeline, mention.article.text[start:end])
    return next((tag for stop, tag in tags if start + stop > mention.start_char), 0)


class PipelineFeatures:
    """From a spaCy pipeline: whether the actions' parts of speech match, and the cosines of its
    static vectors for each of these `strings`."""

    def __init__(self, pipeline: str, strings: Sequence[str]) -> None:
        self.pipeline, self.strings = pipeline, strings

    def __call__(self, table: MentionTable, left: Tensor, right: Tensor) -> dict[str, Tensor]:
        mentions = mentions_of(table.articles)
        tags = table.values(
            f"tags {self.pipeline}", lambda: [_part_of_speech(self.pipeline, m) for m in mentions]
        )
        cosines = {
            f"{name}_static_cosine": static_vectors(table, self.pipeline, name).cosine(left, right)
            for name in self.strings
        }
        return {"same_part_of_speech": tags[left] == tags[right], **cosines}


class WordnetFeatures:
    """Whether two actions are synonyms, or one a hypernym of the other, in a `lexicon` that the
    `wn` library has installed, such as "omw-nl:1.4". With none named, there is no feature."""

    def __init__(self, lexicon: str | None = None) -> None:
        self.lexicon = lexicon

    def __call__(self, table: MentionTable, left: Tensor, right: Tensor) -> dict[str, Tensor]:
        if not (lexicon := self.lexicon):
            return {}
        # All at once, since only the thread that opened wn's database may read it.
        senses = table.column(
            ("senses", lexicon),
            lambda: {x: _senses(lexicon, x) for x in numbered_strings(table, "lemma")[0]},
        )
        ones, others, inverse = distinct_strings(table, "lemma", left, right)
        rows = []
        for one, other in zip(ones, others):
            (a, above_a), (b, above_b) = senses[one], senses[other]
            rows.append(
                (bool(a & b), bool(a & above_b or b & above_a)) if a and b else (np.nan,) * 2
            )
        found = torch.tensor(rows, dtype=torch.float, device=table.device).view(-1, 2)[inverse]
        return {"synonyms": found[:, 0], "hypernyms": found[:, 1]}


@cache
def _wordnet(lexicon: str) -> Any:
    import wn

    try:
        return wn.Wordnet(lexicon)
    except wn.Error:
        raise InputError(f"No wordnet '{lexicon}'. Run: python -m wn download {lexicon}") from None


@lru_cache(100_000)
def _senses(lexicon: str, lemma: str) -> tuple[frozenset[Any], frozenset[Any]]:
    own = frozenset(_wordnet(lexicon).synsets(lemma))
    return own, frozenset(above for sense in own for above in sense.closure("hypernym"))

"""The sentence, our unit of encoding, found without reading or setting the host's boundaries."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import simplemma
from spacy.tokens import Doc

from ..annotations import layout
from ..lang import stop_words
from ..offsets import Link, Offsets, enclosing

# A longer sentence is cut into parts, so that all of it fits the encoder.
MAX_WORDS = 100


@dataclass
class Sentence:
    """A run of words. White space is no word, so line ends do not change a result."""

    words: list[str]
    starts: list[int]
    # Character offsets in the document, for the kinds that were given or have been detected.
    spans: dict[str, list[Offsets]] = field(default_factory=dict)
    links: list[Link] = field(default_factory=list)
    # Arguments that came with a given action, by kind. Detected ones are added around them.
    given_arguments: dict[str, list[Offsets]] = field(default_factory=dict)
    # The tagger's own actions, and pooled vectors by name.
    detected: list[Offsets] = field(default_factory=list)
    vectors: dict[str, np.ndarray] = field(default_factory=dict)

    @property
    def offsets(self) -> Offsets:
        return self.offsets_of(0, len(self.words))

    def offsets_of(self, first: int, stop: int) -> Offsets:
        return self.starts[first], self.starts[stop - 1] + len(self.words[stop - 1])

    def word_range(self, offsets: Offsets) -> tuple[int, int]:
        """The words that a span touches: at least one, and none outside the sentence."""
        first = max(bisect_right(self.starts, offsets[0]) - 1, 0)
        return first, max(bisect_left(self.starts, offsets[1]), first + 1)

    def spaced(self) -> list[str]:
        """The words, each with a leading space where the text has any gap before it."""
        ends = [start + len(word) for start, word in zip(self.starts, self.words)]
        rest = zip(self.words[1:], self.starts[1:], ends)
        return [self.words[0], *(" " * (start > end) + word for word, start, end in rest)]


def split_sentences(doc: Doc) -> list[Sentence]:
    """The document's sentences, each with the spans that start in it."""
    text = layout.text_of(doc)
    tokens: Any = doc.to_array(["IDX", "LENGTH", "IS_SPACE"]).reshape(-1, 3).tolist()
    starts = [start for start, _, is_space in tokens if not is_space]
    words = [text[start : start + size] for start, size, is_space in tokens if not is_space]
    cuts = sorted({0, len(words), *_openings(text, words, starts, doc.lang_)})
    sentences = [
        Sentence(words[first:stop], starts[first:stop])
        for whole in zip(cuts, cuts[1:])
        for first, stop in _parts(words, *whole)
    ]
    by_offsets = {sentence.offsets: sentence for sentence in sentences}
    bounds = list(by_offsets)
    for kind in layout.KINDS:
        if layout.has_spans(doc, kind) and sentences:
            for sentence in sentences:
                sentence.spans[kind] = []
            for span in layout.read_spans(doc, kind):
                by_offsets[enclosing(span, bounds)].spans[kind].append(span)
    for link in layout.read_links(doc) if sentences else ():
        by_offsets[enclosing(link[0], bounds)].links.append(link)
    return sentences


def _openings(text: str, words: list[str], starts: list[int], lang: str) -> Iterator[int]:
    """The words that begin a sentence. A line break ends one, unless the line was wrapped."""
    common = stop_words(lang)

    def plainly_opens(word: str) -> bool:
        return word.istitle() and word.lower() in common

    lines = [0]
    for gap in re.finditer(r"(?:\r\n?|\n)(\s*)", text):
        at = bisect_left(starts, gap.end())
        if 0 < at < len(words):
            unfinished = words[at - 1] == "," or words[at - 1] in common
            wrapped = words[at][0].islower() or (unfinished and not plainly_opens(words[at]))
            if not wrapped or gap[1].strip(" \t"):
                lines.append(gap.end())
                yield at
    for position, stop in zip(lines, [*lines[1:], len(text)]):
        for sentence in simplemma.split_sentences(text[position:stop], lang):
            position = text.index(sentence, position)
            if 0 < (at := bisect_left(starts, position)) < len(words):
                # The tokenizer leaves the full stop on an abbreviation.
                abbreviated = words[at - 1].endswith(".") and words[at - 1][0].isalpha()
                if not abbreviated or plainly_opens(words[at]):
                    yield at
            position += len(sentence)


def _parts(words: list[str], first: int, stop: int) -> Iterator[tuple[int, int]]:
    while stop - first > MAX_WORDS:
        window = range(first + MAX_WORDS, first + MAX_WORDS // 2, -1)
        cut = next((at for at in window if words[at - 1] in ",;:."), window[0])
        yield first, cut
        first = cut
    yield first, stop

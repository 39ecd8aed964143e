"""The span tagger: finds actions, participants, times and locations."""

import re

import torch
from thinc.api import Model
from torch import Tensor, nn

from ..annotations.layout import KINDS
from .encoder import Encoder, WordBatch
from .heads import Head, wrap
from .sentences import Sentence

# Tag 0 is outside any span. Kind k opens with tag 2k + 1 and goes on with 2k + 2.
TAGS = 2 * len(KINDS) + 1
_OTHER_SCRIPT = re.compile(r"[\u0370-\u1dff\u2190-\U0010ffff]")


def build_tagger(
    encoder: Encoder, width: int = 128, depth: int = 1, dropout: float = 0.2
) -> Model[WordBatch, Tensor]:
    return wrap(SpanTagger(encoder, width, depth, dropout))


def span_tags(sentence: Sentence) -> list[int]:
    """A tag for each word. Of spans that overlap, the shorter keeps its words."""
    tags = [0] * len(sentence.words)
    ranges = [
        (*sentence.word_range(span), number)
        for number, kind in enumerate(KINDS)
        for span in sentence.spans.get(kind, ())
    ]
    for first, stop, number in sorted(ranges, key=lambda item: item[1] - item[0]):
        if not any(tags[first:stop]):
            tags[first:stop] = [2 * number + 1] + [2 * number + 2] * (stop - first - 1)
    return tags


def _action_thresholds(sentence: Sentence) -> list[float]:
    """Names and unknown scripts are where the tagger errs most outside its training texts. Each
    such error repeats through an article and would make a large event."""
    words = sentence.words
    headline = 2 * sum(word[0].isupper() for word in words) >= len(words)
    return [
        2.0
        if word == "%" or word.isdigit() or (not word.isascii() and _OTHER_SCRIPT.search(word))
        else 0.98
        if at and word[0].isupper() and words[at - 1][-1].isalnum() and not headline
        else 0.6
        for at, word in enumerate(words)
    ]


class SpanTagger(Head):
    def __init__(self, encoder: Encoder, width: int, depth: int, dropout: float) -> None:
        super().__init__(encoder, width, depth, dropout)
        self.output = nn.Linear(2 * width, TAGS)

    def forward(self, batch: WordBatch) -> Tensor:
        return self.output(self.read(batch))[batch.is_word]

    def targets(self, batch: WordBatch) -> list[int]:
        return [tag for sentence in batch.sentences for tag in span_tags(sentence)]

    def annotate(self, batch: WordBatch, scores: Tensor) -> None:
        """Replaces each sentence's spans. A word's kind is settled first, then its boundary."""
        chances = scores.softmax(dim=1)
        opens, continues = chances[:, 1::2], chances[:, 2::2]
        kinds = torch.cat([opens + continues, chances[:, :1]], dim=1)
        needed = torch.tensor([x for s in batch.sentences for x in _action_thresholds(s)]).to(kinds)
        kinds[:, 0] *= kinds[:, 0] >= needed
        decisions = zip(kinds.argmax(dim=1).tolist(), (continues > opens).tolist())
        for sentence in batch.sentences:
            sentence.spans = {kind: [] for kind in KINDS}
            previous = len(KINDS)
            for word, (number, goes_on) in zip(range(len(sentence.words)), decisions):
                if number < len(KINDS):
                    spans = sentence.spans[KINDS[number]]
                    start, end = sentence.offsets_of(word, word + 1)
                    if number == previous and goes_on[number]:
                        start = spans.pop()[0]
                    spans.append((start, end))
                previous = number

"""The span tagger: finds actions, participants, times and locations."""

import torch
from thinc.api import Model
from torch import Tensor, nn

from ..annotations.layout import KINDS
from .encoder import Encoder, WordBatch
from .heads import Head, wrap
from .sentences import Sentence

# Tag 0 is outside any span. Kind k opens with tag 2k + 1 and goes on with 2k + 2.
TAGS = 2 * len(KINDS) + 1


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


class SpanTagger(Head):
    def __init__(self, encoder: Encoder, width: int, depth: int, dropout: float) -> None:
        super().__init__(encoder, width, depth, dropout)
        self.output = nn.Linear(2 * width, TAGS)

    def forward(self, batch: WordBatch) -> Tensor:
        scores = self.output(self.read(batch))
        return torch.cat([rows[: len(s.words)] for rows, s in zip(scores, batch.sentences)])

    def targets(self, batch: WordBatch) -> list[int]:
        return [tag for sentence in batch.sentences for tag in span_tags(sentence)]

    def annotate(self, batch: WordBatch, scores: Tensor) -> None:
        """Replaces each sentence's spans. A word's kind is settled first, then its boundary."""
        chances = scores.softmax(dim=1)
        opens, continues = chances[:, 1::2], chances[:, 2::2]
        kinds = torch.cat([opens + continues, chances[:, :1]], dim=1).argmax(dim=1).tolist()
        decisions = zip(kinds, (continues > opens).tolist())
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

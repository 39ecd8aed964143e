"""The role linker: decides which spans of a sentence are the arguments of each action."""

from collections.abc import Iterator

import torch
from thinc.api import Model
from torch import Tensor, nn

from ..annotations.layout import ARGUMENT_KINDS
from ..offsets import Link
from .encoder import Encoder, WordBatch
from .heads import Head, wrap
from .sentences import Sentence
from .tagger import TAGS, span_tags

_REACH = 24


def build_linker(
    encoder: Encoder, width: int = 64, depth: int = 2, dropout: float = 0.15
) -> Model[WordBatch, Tensor]:
    return wrap(RoleLinker(encoder, width, depth, dropout))


def possible_links(sentence: Sentence) -> Iterator[Link]:
    arguments = [span for kind in ARGUMENT_KINDS for span in sentence.spans.get(kind, ())]
    for action in sentence.spans.get("action", ()):
        yield from ((action, argument) for argument in arguments if argument != action)


class RoleLinker(Head):
    def __init__(self, encoder: Encoder, width: int, depth: int, dropout: float) -> None:
        super().__init__(encoder, width, depth, dropout)
        self.tags = nn.Embedding(TAGS, 2 * width)
        self.distances = nn.Embedding(2 * _REACH + 1, 4 * width)
        nn.init.normal_(self.distances.weight, std=0.1)
        self.hidden = nn.Linear(12 * width, 4 * width)
        self.output = nn.Linear(4 * width, 2)

    def forward(self, batch: WordBatch) -> Tensor:
        device, size = batch.vectors.device, batch.vectors.shape[1]
        tags = [span_tags(s) + [0] * (size - len(s.words)) for s in batch.sentences]
        states = self.read(batch, self.tags(torch.tensor(tags, device=device)))
        pairs = [
            (row, sentence.word_range(action)[0], *sentence.word_range(argument))
            for row, sentence in enumerate(batch.sentences)
            for action, argument in possible_links(sentence)
        ]
        row, at, first, stop = torch.tensor(pairs, dtype=torch.long, device=device).view(-1, 4).T
        action, opening, closing = states[row, at], states[row, first], states[row, stop - 1]
        near = torch.where(first > at, first, stop - 1)
        sums = states.cumsum(dim=1)
        between = (sums[row, near] - sums[row, at]) / (near - at).abs().clamp(min=1)[:, None]
        parts = [action, opening, closing, action * opening, action * closing, between]
        distance = self.distances((near - at).clamp(-_REACH, _REACH) + _REACH)
        return self.output(nn.functional.gelu(self.hidden(torch.cat(parts, dim=1)) + distance))

    def targets(self, batch: WordBatch) -> list[int]:
        return [int(link in s.links) for s in batch.sentences for link in possible_links(s)]

    def annotate(self, batch: WordBatch, scores: Tensor) -> None:
        linked = iter(scores.argmax(dim=1).tolist())
        for sentence in batch.sentences:
            sentence.links = [link for link in possible_links(sentence) if next(linked)]

"""What large teachers make of unlabelled sentences, for a student encoder to imitate."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import reduce

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import normalize

from ..lang import action_lemma
from ..pipeline.encoder import Encoder, WordBatch
from ..pipeline.heads import Head
from ..pipeline.sentences import Sentence
from ..resolution.columns import expand

_SAMPLED_SENTENCES = 5000
# Gives a row for each word of a batch.
_Rows = Callable[[WordBatch], Tensor]


class Words:
    """Numbers the words of these sentences, so that any batch of them can find its own."""

    def __init__(self, sentences: Sequence[Sentence]) -> None:
        self.sentences = sentences
        bounds = np.cumsum([0, *(len(sentence.words) for sentence in sentences)])
        self._bounds = dict(zip(map(id, sentences), zip(bounds, bounds[1:])))

    def numbers(self, sentences: Sequence[Sentence]) -> Tensor:
        return torch.from_numpy(expand(*np.array([self._bounds[id(s)] for s in sentences]).T)[1])

    @torch.no_grad()
    def read(self, encoder: Encoder, rows: _Rows) -> Tensor:
        parts = [
            (self.numbers(batch.sentences), rows(batch).half())
            for batch in encoder.batches(self.sentences)
        ]
        numbers, values = map(torch.cat, zip(*parts))
        return values[numbers.argsort()]


@dataclass
class Lessons:
    words: Words
    # A row for each word: its chance of each tag, and what the readouts of these names should give.
    tags: Tensor
    last: Tensor
    middle: Tensor
    # Each action's lemma alone, and the mean of its `middle` wherever it stood.
    lemmas: Words
    lemma_means: Tensor


def action_chances(tags: Tensor) -> Tensor:
    return tags[:, 1:3].float().sum(dim=1)


def prepare_lessons(
    words: Words, lang: str, tagger: Head, last: Encoder, middle: Sequence[Encoder], width: int
) -> Lessons:
    """The sentences are in random order. `width` is that of the student's readouts."""
    sample = Words(words.sentences[:_SAMPLED_SENTENCES])
    tags = words.read(tagger.encoder, lambda batch: tagger(batch).softmax(dim=1))
    is_action = action_chances(tags) > 0.5
    examples = [sample.read(encoder, _layers).float() for encoder in middle]
    projections = _projections([rows[is_action[: len(rows)]] for rows in examples], width)
    senses = reduce(Tensor.add_, map(words.read, middle, projections))
    texts = np.array([word for sentence in words.sentences for word in sentence.words], object)
    lemmas = [action_lemma(x, (0, len(x)), lang) for x in texts[is_action.cpu().numpy()]]
    names, numbers = np.unique(lemmas, return_inverse=True)
    means = torch.zeros(len(names), width, device=senses.device)
    means.index_add_(0, torch.tensor(numbers, device=means.device), senses[is_action].float())
    alone = Words([Sentence([lemma], [0]) for lemma in names.tolist()])
    meanings = _narrowed(words.read(last, _layers), sample, width)
    return Lessons(words, tags, meanings, senses, alone, means)


def _narrowed(rows: Tensor, sample: Words, width: int) -> Tensor:
    """The directions that best keep the cosines both of words and of sentences."""
    lengths = [len(sentence.words) for sentence in sample.sentences]
    own = rows[: sum(lengths)].float()
    sentences = torch.stack([part.mean(dim=0) for part in own.split(lengths)])
    moments = sum(unit.T @ unit / len(unit) for unit in map(normalize, (own, sentences)))
    axes = torch.linalg.eigh(moments).eigenvectors[:, -width:]
    return torch.cat([(part.float() @ axes).half() for part in rows.split(2**16)])


def _layers(batch: WordBatch) -> Tensor:
    return batch.vectors[batch.is_word].flatten(1)


def _projections(samples: Sequence[Tensor], width: int) -> list[_Rows]:
    """One for each teacher. Their results add up to the principal components of all teachers'
    standardised dimensions."""
    scales = [torch.std_mean(rows, dim=0) for rows in samples]
    joined = torch.cat([(x - mean) / spread for x, (spread, mean) in zip(samples, scales)], dim=1)
    axes = torch.linalg.eigh(joined.T @ joined).eigenvectors[:, -width:]

    def projection(own: Tensor, spread: Tensor, mean: Tensor) -> _Rows:
        return lambda batch: ((_layers(batch) - mean) / spread) @ own

    parts = axes.split([rows.shape[1] for rows in samples])
    return [projection(own, *scale) for own, scale in zip(parts, scales)]

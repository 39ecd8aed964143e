"""The vectors that the Resolver compares, pooled from the one encoder pass."""

from collections.abc import Sequence

import numpy as np
import torch

from ..annotations.layout import ARGUMENT_KINDS
from ..quantize import quantize
from .encoder import Encoder, WordBatch
from .sentences import Sentence

_WINDOW = 4
_REMEMBERED_LEMMAS = 50_000
# Each vector's kind of span, its readout, and the words added on each side.
POOLED = {
    "sentence": ("sentence", "last", 0),
    "action": ("action", "last", 0),
    "action_middle": ("action", "middle", 0),
    "window": ("action", "last", _WINDOW),
    **{kind: (kind, "last", 0) for kind in ARGUMENT_KINDS},
}


def pool_vectors(batch: WordBatch, encoder: Encoder) -> None:
    """Gives each sentence its `vectors`, a row for each of its spans."""
    sums = torch.nn.functional.pad(batch.vectors[:, :, -2:].float().cumsum(1), (0, 0, 0, 0, 1, 0))
    for name, (kind, readout, margin) in POOLED.items():
        spans = [s.spans[kind] if kind != "sentence" else [s.offsets] for s in batch.sentences]
        ranges = [
            (row, max(first - margin, 0), min(stop + margin, len(sentence.words)))
            for row, (sentence, own) in enumerate(zip(batch.sentences, spans))
            for first, stop in map(sentence.word_range, own)
        ]
        row, first, stop = torch.tensor(ranges, dtype=torch.long, device=sums.device).view(-1, 3).T
        means = (sums[row, stop] - sums[row, first]) / (stop - first)[:, None, None]
        rows = quantize(encoder.read_out(means, readout)).cpu().numpy()
        at = 0
        for sentence, own in zip(batch.sentences, spans):
            sentence.vectors[name] = rows[at : (at := at + len(own))]


class LemmaVectors:
    """What an action means out of context. Each lemma is encoded once."""

    def __init__(self, encoder: Encoder) -> None:
        self.encoder = encoder
        self._known: dict[str, np.ndarray] = {}

    def __call__(self, lemmas: Sequence[str]) -> dict[str, np.ndarray]:
        if len(self._known) > _REMEMBERED_LEMMAS:
            self._known = {}
        known = self._known
        unseen = [Sentence([lemma], [0]) for lemma in sorted(set(lemmas) - known.keys())]
        for batch in self.encoder.batches(unseen):
            rows = quantize(self.encoder.read_out(batch.vectors[:, 0], "lemma")).cpu().numpy()
            known.update((sentence.words[0], row) for sentence, row in zip(batch.sentences, rows))
        return known

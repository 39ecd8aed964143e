"""From words to the encoder's word pieces, and from the pieces' vectors back to words."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

from .sentences import MAX_WORDS, Sentence

_MAX_PIECES = 512


@dataclass
class Pieces:
    sentence: Sentence
    ids: np.ndarray
    # Character offsets in the sentence's own text.
    piece_offsets: np.ndarray
    word_offsets: np.ndarray


def tokenize(tokenizer: Any, sentences: Sequence[Sentence]) -> list[Pieces]:
    spaced = [sentence.spaced() for sentence in sentences]
    encodings = tokenizer.encode_batch(["".join(words) for words in spaced])
    tokenized = []
    for sentence, words, encoding in zip(sentences, spaced, encodings):
        ends = np.cumsum([len(word) for word in words])
        starts = ends - [len(word) for word in sentence.words]
        ids, offsets = np.array(encoding.ids), np.array(encoding.offsets)
        if len(ids) > _MAX_PIECES:
            # Every word keeps its first pieces, so none is lost.
            word = np.searchsorted(ends, offsets[1:-1, 0], side="right")
            rank = np.arange(len(word)) - np.searchsorted(word, word)
            kept = np.r_[True, rank < _MAX_PIECES // MAX_WORDS, True]
            ids, offsets = ids[kept], offsets[kept]
        tokenized.append(Pieces(sentence, ids, offsets, np.stack([starts, ends], axis=1)))
    return tokenized


def word_means(batch: Sequence[Pieces], states: Tensor) -> Tensor:
    """From rows by sentence and piece, rows by sentence and word."""
    pieces = np.zeros((len(batch), 1, states.shape[1], 2), np.int32)
    words = np.zeros((len(batch), max(len(p.word_offsets) for p in batch), 1, 2), np.int32)
    for row, item in enumerate(batch):
        pieces[row, 0, : len(item.ids)] = item.piece_offsets
        words[row, : len(item.word_offsets), 0] = item.word_offsets
    overlap = (pieces[..., 0] < words[..., 1]) & (pieces[..., 1] > words[..., 0])
    # A word's pieces stand next to each other.
    sentence, _, piece = np.nonzero(overlap)
    counts = overlap.sum(axis=2).ravel()
    members, starts = (
        torch.tensor(x, device=states.device)
        for x in (sentence * states.shape[1] + piece, np.cumsum(counts) - counts)
    )
    means = nn.functional.embedding_bag(members, states.flatten(0, 1), starts, mode="mean")
    return means.view(len(batch), words.shape[1], -1)

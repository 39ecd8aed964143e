"""The transformer: sentences in, a vector for each word and chosen layer out."""

import os
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import torch
from spacy_transformers import TransformerModel
from spacy_transformers.span_getters import get_doc_spans
from torch import Tensor, nn
from transformers.utils import logging as transformers_logging

from ..devices import has_fast_bfloat16
from ..errors import ModelError
from .fusing import speed_up
from .hub import encoder_folder
from .sentences import MAX_WORDS, Sentence

_MAX_PIECES = 512
_BATCH_PIECES = 2048
_LENGTH_STEP = 4

if hasattr(os, "register_at_fork"):
    # A forked child that enters the thread pool it inherited hangs for good.
    os.register_at_fork(after_in_child=lambda: torch.set_num_threads(1))


@dataclass
class WordBatch:
    sentences: list[Sentence]
    # By sentence, word, layer and dimension. Rows past a sentence's end are zero.
    vectors: Tensor

    @cached_property
    def normalized(self) -> Tensor:
        """What each head starts from: a word's layers side by side, each on one scale."""
        return nn.functional.layer_norm(self.vectors, self.vectors.shape[-1:]).flatten(2)


@dataclass
class _Pieces:
    ids: np.ndarray
    # Character offsets in the sentence's own text.
    piece_offsets: np.ndarray
    word_offsets: np.ndarray


class Encoder:
    """A Hugging Face encoder, loaded on first use. Its own weights never change.

    With an `adapter_rank`, low-rank adapters on its linear layers train along with a head.
    """

    def __init__(
        self, name: str, layers: Sequence[int] = (0, 2, 4, 6), adapter_rank: int = 0
    ) -> None:
        self.name = name
        self.layers = list(layers)
        self.adapter_rank = adapter_rank
        # None follows Thinc's device.
        self.device: torch.device | None = None
        self.adapters = nn.ModuleList()
        self._remembered: dict[tuple[str, ...], Tensor] = {}

    @cached_property
    def _network(self) -> tuple[Any, nn.Module]:
        model = TransformerModel(str(encoder_folder(self.name)), get_doc_spans)
        try:
            with quiet_loading():
                model.initialize()
        except Exception as error:  # Each file's parser has an error class of its own.
            raise ModelError(
                f"The encoder '{self.name}' is damaged ({error}). Download or copy it again."
            ) from error
        transformer = model.transformer.eval().requires_grad_(False)
        if not self.adapter_rank:
            speed_up(transformer, self.device or transformer.device)
        else:
            for layer in list(transformer.encoder.modules()):
                if isinstance(layer, nn.Linear):
                    self.adapters.append(_adapt(layer, self.adapter_rank))
        tokenizer = model.tokenizer.backend_tokenizer
        tokenizer.no_truncation()
        tokenizer.no_padding()
        # A text that spells out "[SEP]" means those characters.
        tokenizer.encode_special_tokens = True
        return tokenizer, transformer

    @property
    def transformer(self) -> nn.Module:
        return self._network[1]

    @property
    def width(self) -> int:
        transformer: Any = self.transformer
        return transformer.config.hidden_size

    def batches(self, sentences: Sequence[Sentence]) -> Iterator[WordBatch]:
        """Sentences of like length together. Padding depends on a sentence's own length alone."""
        by_length = defaultdict(list)
        for sentence, pieces in zip(sentences, self._tokenize(sentences)):
            by_length[-(-len(pieces.ids) // _LENGTH_STEP) * _LENGTH_STEP].append((sentence, pieces))
        for length, group in sorted(by_length.items()):
            size = _BATCH_PIECES // length
            for start in range(0, len(group), size):
                members, tokenized = zip(*group[start : start + size])
                with torch.no_grad():
                    vectors = self._embed(tokenized, length)
                yield WordBatch(list(members), vectors)

    def training_batch(self, sentences: list[Sentence]) -> WordBatch:
        """With gradients for the adapters. Without adapters, each sentence is encoded once."""
        if self.adapter_rank:
            pieces = self._tokenize(sentences)
            return WordBatch(sentences, self._embed(pieces, max(len(p.ids) for p in pieces)))
        keys = [tuple(sentence.spaced()) for sentence in sentences]
        unseen = [s for s, key in zip(sentences, keys) if key not in self._remembered]
        for batch in self.batches(unseen):
            for sentence, rows in zip(batch.sentences, batch.vectors):
                self._remembered[tuple(sentence.spaced())] = rows[: len(sentence.words)].half()
        rows = nn.utils.rnn.pad_sequence([self._remembered[key] for key in keys], batch_first=True)
        return WordBatch(sentences, rows.float())

    def _tokenize(self, sentences: Sequence[Sentence]) -> list[_Pieces]:
        spaced = [sentence.spaced() for sentence in sentences]
        encodings = self._network[0].encode_batch(["".join(words) for words in spaced])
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
            tokenized.append(_Pieces(ids, offsets, np.stack([starts, ends], axis=1)))
        return tokenized

    def _embed(self, batch: Sequence[_Pieces], length: int) -> Tensor:
        transformer: Any = self.transformer
        ids = np.full((len(batch), length), transformer.config.pad_token_id or 0)
        mask = np.zeros_like(ids)
        pieces = np.zeros((len(batch), 1, length, 2), int)
        words = np.zeros((len(batch), max(len(p.word_offsets) for p in batch), 1, 2), int)
        for row, item in enumerate(batch):
            ids[row, : len(item.ids)] = item.ids
            mask[row, : len(item.ids)] = 1
            pieces[row, 0, : len(item.ids)] = item.piece_offsets
            words[row, : len(item.word_offsets), 0] = item.word_offsets
        overlap = (pieces[..., 0] < words[..., 1]) & (pieces[..., 1] > words[..., 0])
        device = transformer.device
        pooling = nn.functional.normalize(torch.tensor(overlap, device=device).float(), p=1, dim=2)
        reduced = bool(self.adapter_rank) and has_fast_bfloat16()
        with torch.autocast("cpu", torch.bfloat16, enabled=reduced):
            states = transformer(
                input_ids=torch.tensor(ids, device=device),
                attention_mask=torch.tensor(mask, device=device),
                output_hidden_states=True,
            ).hidden_states
        chosen = torch.cat([states[layer].to(transformer.dtype) for layer in self.layers], dim=2)
        return (pooling.to(chosen) @ chosen).unflatten(2, (len(self.layers), -1))

    def __getstate__(self) -> dict[str, Any]:
        loaded_again = () if self.adapter_rank else ("_network",)
        state = {key: value for key, value in vars(self).items() if key not in loaded_again}
        return {**state, "_remembered": {}}


def _adapt(layer: nn.Linear, rank: int) -> nn.Module:
    down = nn.Linear(layer.in_features, rank, bias=False)
    up = nn.Linear(rank, layer.out_features, bias=False)
    nn.init.zeros_(up.weight)
    adapter = nn.Sequential(down, up).to(layer.weight.device)
    layer.register_forward_hook(lambda _, inputs, output: output + adapter(inputs[0]))
    return adapter


@contextmanager
def quiet_loading() -> Iterator[None]:
    """No progress bar or load report inside a host application, whose settings come back."""
    verbosity = transformers_logging.get_verbosity()
    had_bars = transformers_logging.is_progress_bar_enabled()
    transformers_logging.set_verbosity_error()
    transformers_logging.disable_progress_bar()
    try:
        yield
    finally:
        transformers_logging.set_verbosity(verbosity)
        if had_bars:
            transformers_logging.enable_progress_bar()

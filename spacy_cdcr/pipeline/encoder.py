"""The transformer: sentences in, a vector for each word and chosen layer out."""

import os
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
import safetensors.torch
import torch
from spacy_transformers import TransformerModel
from spacy_transformers.span_getters import get_doc_spans
from torch import Tensor, nn
from transformers.utils import logging as transformers_logging

from ..batching import batches_of
from ..devices import fast_dtype
from ..errors import ModelError
from .adapters import attach_adapters, merge_adapters, read_out
from .fusing import FusedEncoder, can_fuse
from .hub import encoder_folder
from .sentences import MAX_WORDS, Sentence

_MAX_PIECES = 512
_BATCH_PIECES = {"cpu": 2048, "cuda": 32768}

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

    @cached_property
    def is_word(self) -> Tensor:
        """By sentence and position: False past the sentence's end."""
        lengths = torch.tensor([[len(sentence.words)] for sentence in self.sentences])
        return (torch.arange(self.vectors.shape[1]) < lengths).to(self.vectors.device)


@dataclass
class _Pieces:
    ids: np.ndarray
    # Character offsets in the sentence's own text.
    piece_offsets: np.ndarray
    word_offsets: np.ndarray


Tokenized = list[tuple[Sentence, _Pieces]]


class Encoder:
    """A Hugging Face encoder up to the last of `layers`, loaded on first use.

    `distilled` is what `cdcr distil` wrote for it. With an `adapter_rank`, new low-rank adapters
    train along with a head.
    """

    def __init__(
        self,
        name: str,
        layers: Sequence[int] = (0, 2, 4, 6),
        adapter_rank: int = 0,
        distilled: str | bytes | None = None,
    ) -> None:
        self.distilled = distilled
        self.name = name
        self.layers = list(layers)
        self.adapter_rank = adapter_rank
        # None follows Thinc's device.
        self.device: torch.device | None = None
        self.adapters = nn.ModuleDict()
        self._remembered: dict[tuple[str, ...], Tensor] = {}

    @cached_property
    def _network(self) -> tuple[Any, nn.Module, dict[str, Tensor]]:
        model = TransformerModel(str(encoder_folder(self.name)), get_doc_spans)
        try:
            with quiet_loading():
                model.initialize()
        except Exception as error:  # Each file's parser has an error class of its own.
            raise ModelError(
                f"The encoder '{self.name}' is damaged ({error}). Download or copy it again."
            ) from error
        transformer = model.transformer.eval().requires_grad_(False)
        del transformer.encoder.layer[max(self.layers) :]
        device = self.device or transformer.device
        transformer.to(device)
        if weights := safetensors.torch.load(data) if (data := self.distilled_bytes()) else {}:
            merge_adapters(transformer, weights)
        readouts = {k: v.to(device).float() for k, v in weights.items() if k.startswith("readouts")}
        if self.adapter_rank:
            self.adapters.update(attach_adapters(transformer, self.adapter_rank))
        else:
            transformer.to(fast_dtype(device))
        tokenizer = model.tokenizer.backend_tokenizer
        tokenizer.no_truncation()
        tokenizer.no_padding()
        # A text that spells out "[SEP]" means those characters.
        tokenizer.encode_special_tokens = True
        return tokenizer, transformer, readouts

    @property
    def transformer(self) -> nn.Module:
        return self._network[1]

    def distilled_bytes(self) -> bytes | None:
        given = self.distilled
        return Path(given).read_bytes() if isinstance(given, str) else given

    def read_out(self, vectors: Tensor, name: str) -> Tensor:
        return read_out(vectors.float(), name, self._network[2])

    @cached_property
    def width(self) -> int:
        """Of a readout."""
        transformer: Any = self.transformer
        row = torch.zeros(2, transformer.config.hidden_size, device=transformer.device)
        return len(self.read_out(row, "last"))

    @cached_property
    def _fused(self) -> FusedEncoder | None:
        usable = not self.adapter_rank and can_fuse(self.transformer)
        return FusedEncoder(self.transformer) if usable else None

    def batches(self, sentences: Sequence[Sentence]) -> Iterator[WordBatch]:
        transformer: Any = self.transformer
        for batch in self.plan(sentences, _BATCH_PIECES[transformer.device.type]):
            with torch.no_grad():
                embedded = self.embed(batch)
            yield embedded

    def plan(self, sentences: Sequence[Sentence], pieces: int) -> Iterator[Tokenized]:
        """Sentences of like length together."""
        ordered = sorted(self._tokenize(sentences), key=lambda both: len(both[1].ids))
        # A short sentence counts as longer, which bounds the padding beside a long one.
        return batches_of(ordered, lambda both: max(len(both[1].ids), 16), pieces)

    def training_batch(self, sentences: list[Sentence]) -> WordBatch:
        """With gradients for the adapters. Without adapters, each sentence is encoded once."""
        if self.adapter_rank:
            return self.embed(self._tokenize(sentences))
        keys = [tuple(sentence.spaced()) for sentence in sentences]
        unseen = [s for s, key in zip(sentences, keys) if key not in self._remembered]
        for batch in self.batches(unseen):
            for sentence, rows in zip(batch.sentences, batch.vectors):
                self._remembered[tuple(sentence.spaced())] = rows[: len(sentence.words)].half()
        rows = nn.utils.rnn.pad_sequence([self._remembered[key] for key in keys], batch_first=True)
        return WordBatch(sentences, rows.float())

    def _tokenize(self, sentences: Sequence[Sentence]) -> Tokenized:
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
            tokenized.append((sentence, _Pieces(ids, offsets, np.stack([starts, ends], axis=1))))
        return tokenized

    def embed(self, tokenized: Tokenized) -> WordBatch:
        batch = [pieces for _, pieces in tokenized]
        ids = [item.ids for item in batch]
        states = self._fused(ids, self.layers) if self._fused else self._padded_states(ids)
        pieces = np.zeros((len(batch), 1, states.shape[1], 2), np.int32)
        words = np.zeros((len(batch), max(len(p.word_offsets) for p in batch), 1, 2), np.int32)
        for row, item in enumerate(batch):
            pieces[row, 0, : len(item.ids)] = item.piece_offsets
            words[row, : len(item.word_offsets), 0] = item.word_offsets
        overlap = (pieces[..., 0] < words[..., 1]) & (pieces[..., 1] > words[..., 0])
        # A word is the mean of its pieces, which stand next to each other.
        sentence, _, piece = np.nonzero(overlap)
        counts = overlap.sum(axis=2).ravel()
        members, starts = (
            torch.tensor(x, device=states.device)
            for x in (sentence * states.shape[1] + piece, np.cumsum(counts) - counts)
        )
        means = nn.functional.embedding_bag(members, states.flatten(0, 1), starts, mode="mean")
        vectors = means.view(len(batch), words.shape[1], len(self.layers), -1)
        return WordBatch([sentence for sentence, _ in tokenized], vectors)

    def _padded_states(self, sentences: Sequence[np.ndarray]) -> Tensor:
        transformer: Any = self.transformer
        device, lengths = transformer.device, np.array([len(ids) for ids in sentences])
        filled = np.arange(lengths.max()) < lengths[:, None]
        padded = np.full(filled.shape, transformer.config.pad_token_id or 0)
        padded[filled] = np.concatenate(sentences)
        ids, mask = (torch.tensor(x, device=device).long() for x in (padded, filled))
        narrow = bool(self.adapter_rank) and fast_dtype(device) != torch.float32
        with torch.autocast(device.type, torch.bfloat16, narrow):
            states = transformer(ids, attention_mask=mask, output_hidden_states=True).hidden_states
        return torch.cat([states[layer].to(transformer.dtype) for layer in self.layers], dim=2)

    def __getstate__(self) -> dict[str, Any]:
        loaded_again = () if self.adapter_rank else ("_network", "_fused")
        state = {key: value for key, value in vars(self).items() if key not in loaded_again}
        return {**state, "_remembered": {}}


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

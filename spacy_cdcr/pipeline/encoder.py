"""The transformer: sentences in, a vector for each word and chosen layer out."""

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
from thinc.api import get_torch_default_device, use_ops
from torch import Tensor, nn
from transformers.utils import logging as transformers_logging

from ..batching import batches_of
from ..devices import fast_dtype
from ..errors import ModelError
from .adapters import attach_adapters, merge_adapters, read_out
from .fusing import FusedEncoder, can_fuse
from .hub import encoder_folder, without_hub_kernels
from .pieces import Pieces, tokenize, word_means
from .sentences import Sentence

_BATCH_PIECES = {"cpu": 2048, "cuda": 32768}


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
        self.name, self.distilled = name, distilled
        self.layers = list(layers)
        self.adapter_rank = adapter_rank
        # None follows Thinc's device.
        self.device: torch.device | None = None
        self.adapters = nn.ModuleDict()
        self._remembered: dict[tuple[str, ...], Tensor] = {}

    @cached_property
    def _network(self) -> tuple[Any, nn.Module, dict[str, Tensor]]:
        folder, device = encoder_folder(self.name), self.device or get_torch_default_device()
        try:
            # On the CPU, since a first pass on a GPU would fetch the hub's kernels.
            with quiet_loading(), use_ops("numpy"):
                model = TransformerModel(str(folder), get_doc_spans)
                model.initialize()
        except Exception as error:  # Each file's parser has an error class of its own.
            raise ModelError(
                f"The encoder '{self.name}' is damaged ({error}). Download or copy it again."
            ) from error
        transformer = without_hub_kernels(model.transformer).eval().requires_grad_(False)
        del transformer.encoder.layer[max(self.layers) :]
        transformer.to(device)
        weights = safetensors.torch.load(data) if (data := self.distilled_bytes()) else {}
        if weights:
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

    def plan(self, sentences: Sequence[Sentence], pieces: int) -> Iterator[list[Pieces]]:
        """Sentences of like length together."""
        ordered = sorted(tokenize(self._network[0], sentences), key=lambda item: len(item.ids))
        # A short sentence counts as longer, which bounds the padding beside a long one.
        return batches_of(ordered, lambda item: max(len(item.ids), 16), pieces)

    def training_batch(self, sentences: list[Sentence]) -> WordBatch:
        """With gradients for the adapters. Without adapters, each sentence is encoded once."""
        if self.adapter_rank:
            return self.embed(tokenize(self._network[0], sentences))
        keys = [tuple(sentence.spaced()) for sentence in sentences]
        unseen = [s for s, key in zip(sentences, keys) if key not in self._remembered]
        for batch in self.batches(unseen):
            for sentence, rows in zip(batch.sentences, batch.vectors):
                self._remembered[tuple(sentence.spaced())] = rows[: len(sentence.words)].half()
        rows = nn.utils.rnn.pad_sequence([self._remembered[key] for key in keys], batch_first=True)
        return WordBatch(sentences, rows.float())

    def embed(self, batch: Sequence[Pieces]) -> WordBatch:
        ids = [item.ids for item in batch]
        states = self._fused(ids, self.layers) if self._fused else self._padded_states(ids)
        vectors = word_means(batch, states).unflatten(2, (len(self.layers), -1))
        return WordBatch([item.sentence for item in batch], vectors)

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

"""What the span tagger and the role linker share: a reader of word vectors, and a Thinc wrapper."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from functools import lru_cache
from typing import Any

import safetensors.torch
import torch
from thinc.api import ArgsKwargs, Model, PyTorchWrapper_v3
from torch import Tensor, nn

from .encoder import Encoder, WordBatch

_SHAPES = 6


class Head(nn.Module, ABC):
    """A classifier over the encoder's output. `forward` gives a row of scores for each decision."""

    def __init__(self, encoder: Encoder, width: int, depth: int, dropout: float) -> None:
        super().__init__()
        self.encoder = encoder
        self.adapters = encoder.adapters
        self.dropout = dropout
        # The encoder's width is known only once it loads, and a factory loads nothing.
        self.project = nn.LazyLinear(2 * width)
        self.shapes = nn.Embedding(_SHAPES, 2 * width)
        nn.init.normal_(self.shapes.weight, std=0.1)
        self.lstms = nn.ModuleList(
            nn.LSTM(2 * width, width, batch_first=True) for _ in range(2 * depth)
        )

    @abstractmethod
    def targets(self, batch: WordBatch) -> list[int]:
        """The right class of each decision, from what the batch's sentences carry."""

    @abstractmethod
    def annotate(self, batch: WordBatch, scores: Tensor) -> None:
        """Write the decisions to the batch's sentences."""

    def drop(self, values: Tensor) -> Tensor:
        # Thinc flips `self.training` around each prediction, which threads would race on.
        return nn.functional.dropout(values, self.dropout, training=torch.is_grad_enabled())

    def read(self, batch: WordBatch, extra: Tensor | float = 0.0) -> Tensor:
        """Each word in its context, by a BiLSTM that padding cannot reach."""
        vectors, device = batch.vectors, batch.vectors.device
        size = vectors.shape[1]
        shapes = [[*map(_shape, s.words), *[0] * (size - len(s.words))] for s in batch.sentences]
        states = self.project(self.drop(batch.normalized).to(self.project.weight.dtype)).float()
        states = states + self.shapes(torch.tensor(shapes, device=device))
        states = nn.functional.gelu(states + extra)
        lengths = torch.tensor([[len(s.words)] for s in batch.sentences], device=device)
        steps = torch.arange(size, device=device)
        mirror = torch.where(steps < lengths, lengths - 1 - steps, steps)
        rows = torch.arange(len(vectors), device=device)[:, None]
        for ahead, back in zip(self.lstms[::2], self.lstms[1::2]):
            inputs = self.drop(states)
            both = [ahead(inputs)[0], back(inputs[rows, mirror])[0][rows, mirror]]
            states = states + torch.cat(both, dim=2)
        return self.drop(states)


@lru_cache(maxsize=100_000)
def _shape(word: str) -> int:
    """Capitals and digits, which an uncased encoder does not show."""
    tests = (word.islower(), word.istitle(), word.isupper(), word[0].isdigit(), word[0].isalpha())
    return (*tests, True).index(True)


def wrap(head: Head) -> Model[WordBatch, Tensor]:
    """The head as a Thinc model, saved as safetensors. Tensors stay on their own device."""
    return PyTorchWrapper_v3(
        head,
        convert_inputs=_pass_batch,
        convert_outputs=_pass_scores,
        serialize_model=head_to_bytes,
        deserialize_model=head_from_bytes,
    )


def unwrap(model: Model) -> Head:
    return model.shims[0]._model


def head_to_bytes(head: Head) -> bytes:
    weights = head.state_dict().items()
    return safetensors.torch.save({k: v.cpu() for k, v in weights if not nn.parameter.is_lazy(v)})


def head_from_bytes(head: Head, data: bytes, device: torch.device) -> Head:
    weights = safetensors.torch.load(data)
    if head.encoder.adapter_rank:
        head.encoder.transformer.to(device)  # Loading it creates the adapters.
    if "project.weight" in weights:
        head.load_state_dict(weights)
    return head.to(device)


def _pass_batch(model: Model, batch: WordBatch, is_train: bool) -> tuple[ArgsKwargs, Callable]:
    return ArgsKwargs((batch,), {}), lambda gradient: None


def _pass_scores(model: Model, result: tuple[Any, Tensor], is_train: bool) -> tuple[Any, Callable]:
    scores = result[1]
    return scores, lambda gradient: ArgsKwargs(((scores,),), {"grad_tensors": gradient})

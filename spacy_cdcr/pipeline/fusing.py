"""A frozen BERT-style encoder's forward pass over sentences laid end to end.

Only attention looks across pieces, so all else runs on one matrix with no padding in it. That makes
a single short document as cheap for each word as a large batch.
"""

import platform
from collections.abc import Callable, Sequence
from itertools import groupby
from typing import Any

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

# oneDNN compiles a kernel for each number of rows that it meets.
_ROW_STEP = 64


def can_fuse(transformer: Any) -> bool:
    config = transformer.config
    return config.model_type in ("bert", "roberta", "xlm-roberta") and config.hidden_act == "gelu"


def _linear(*layers: Any, gelu: bool = False) -> Callable[[Tensor], Tensor]:
    """These layers side by side. On x86 it is oneDNN's, as `torch.compile` would call it, without
    the wait for a compiler: weights are laid out once, and the activation is in the same pass."""
    weight, bias = (torch.cat([getattr(x, name) for x in layers]) for name in ("weight", "bias"))
    on_x86 = weight.is_cpu and platform.machine().lower() in ("x86_64", "amd64")
    if on_x86 and torch.backends.mkldnn.is_available():
        packed = torch.ops.mkldnn._reorder_linear_weight(weight, 2048)
        activation: tuple[Any, ...] = ("gelu", [], "none") if gelu else ("none", [], "")
        return lambda rows: torch.ops.mkldnn._linear_pointwise(rows, packed, bias, *activation)
    finish = functional.gelu if gelu else torch.nn.Identity()
    return lambda rows: finish(functional.linear(rows, weight, bias))


class _Layer:
    def __init__(self, layer: Any, heads: int) -> None:
        attention, self.heads = layer.attention, heads
        self.project = _linear(attention.self.query, attention.self.key, attention.self.value)
        self.mix, self.first_norm = _linear(attention.output.dense), attention.output.LayerNorm
        self.widen = _linear(layer.intermediate.dense, gelu=True)
        self.narrow, self.second_norm = _linear(layer.output.dense), layer.output.LayerNorm

    def __call__(self, rows: Tensor, runs: Sequence[tuple[int, int]]) -> Tensor:
        """`runs` are the count and the length of each run of equally long sentences."""
        attended, projected = [], self.project(rows)
        if rows.is_cuda:
            # Half precision would go to cuDNN, which compiles a kernel for each shape.
            projected = projected.float()
        for (count, length), part in zip(runs, projected.split([n * size for n, size in runs])):
            queries, keys, values = part.view(count, length, 3, self.heads, -1).permute(
                2, 0, 3, 1, 4
            )
            found = functional.scaled_dot_product_attention(queries, keys, values)
            attended.append(found.transpose(1, 2).reshape(count * length, -1))
        rows = self.first_norm(self.mix(torch.cat(attended).to(rows.dtype)).add_(rows))
        return self.second_norm(self.narrow(self.widen(rows)).add_(rows))


class FusedEncoder:
    def __init__(self, transformer: Any) -> None:
        self.embeddings, self.device = transformer.embeddings, transformer.device
        # RoBERTa counts positions from just after its padding index.
        self.first_position = getattr(self.embeddings, "padding_idx", -1) + 1
        heads = transformer.config.num_attention_heads
        self.layers = [_Layer(layer, heads) for layer in transformer.encoder.layer]

    def __call__(self, sentences: Sequence[np.ndarray], layers: Sequence[int]) -> Tensor:
        """From each sentence's piece ids, these layers side by side, by sentence and piece."""
        lengths = np.array([len(ids) for ids in sentences])
        filler = np.zeros(-lengths.sum() % _ROW_STEP or _ROW_STEP, int)
        runs = [
            *((len(list(same)), size) for size, same in groupby(lengths.tolist())),
            (1, len(filler)),
        ]
        ids = torch.tensor(np.concatenate([*sentences, filler]), device=self.device)[None]
        positions = np.concatenate([*map(np.arange, lengths), filler]) + self.first_position
        inputs = {
            "position_ids": torch.tensor(positions, device=self.device)[None],
            "token_type_ids": torch.zeros_like(ids),
        }
        states = [self.embeddings(input_ids=ids, **inputs)[0]]
        for layer in self.layers:
            states.append(layer(states[-1], runs))
        at = (np.cumsum(lengths) - lengths)[:, None] + np.minimum(
            np.arange(lengths.max()), lengths[:, None] - 1
        )
        return torch.cat([states[layer] for layer in layers], dim=1)[
            torch.tensor(at, device=self.device)
        ]

"""A small network over two mentions' vectors. It learns which meanings can be one event."""

from collections.abc import Sequence
from copy import deepcopy
from dataclasses import dataclass

import torch
from torch import Tensor, nn

from ...devices import fast_dtype
from ..table import MentionTable

VECTORS = ("action", "action_middle", "lemma", "window")
_BATCH = 512


def mention_inputs(table: MentionTable, mentions: Tensor) -> Tensor:
    parts = [table.vectors(name).unit(mentions) for name in VECTORS]
    return torch.cat(parts, dim=1) * parts[0].shape[1] ** 0.5


@dataclass
class HeadData:
    """Labelled pairs, as row numbers of `inputs`."""

    inputs: Tensor
    pairs: Tensor
    values: Tensor
    labels: Tensor
    weights: Tensor


class PairHead(nn.Module):
    centre: Tensor
    spread: Tensor

    def __init__(self, inputs: int, features: int, width: int = 64) -> None:
        super().__init__()
        self.project = nn.Linear(inputs, width)
        self.hidden = nn.Linear(2 * width + 2 * features, 2 * width)
        self.output = nn.Linear(2 * width, 1)
        self.register_buffer("centre", torch.zeros(features))
        self.register_buffer("spread", torch.ones(features))

    def forward(self, one: Tensor, other: Tensor, squashed: Tensor, unknown: Tensor) -> Tensor:
        """Log odds, from two projected mentions and what `_read` makes of the pair's features."""
        scaled = (squashed - self.centre).div_(self.spread).nan_to_num_().to(one.dtype)
        joined = torch.cat([one * other, (one - other).abs(), scaled, unknown], dim=1)
        hidden = nn.functional.dropout(self.hidden(joined).relu(), 0.2, self.training)
        return self.output(hidden)[:, 0]

    def embed(self, inputs: Tensor) -> Tensor:
        return self.project(inputs).tanh()

    def fit(self, data: HeadData, rows: Tensor, steps: int) -> "PairHead":
        squashed = _squashed(data.values[rows])
        self.centre = squashed.nanmean(dim=0).nan_to_num()
        self.spread = (squashed - self.centre).square().nanmean(dim=0).sqrt().nan_to_num() + 1e-2
        optimizer = torch.optim.AdamW(self.parameters(), weight_decay=0.1, fused=True)
        schedule = torch.optim.lr_scheduler.OneCycleLR(optimizer, 3e-3, total_steps=steps)
        drawn = rows[torch.multinomial(data.weights[rows], steps * _BATCH, replacement=True)]
        for batch in drawn.split(_BATCH):
            # One mask for the whole batch: drawing a mask for each row would take most of the time.
            mask = nn.functional.dropout(torch.ones_like(data.inputs[0]), 0.3)
            one, other = self.embed(data.inputs[data.pairs[batch].T] * mask)
            loss = nn.functional.binary_cross_entropy_with_logits(
                self(one, other, *_read(data.values[batch], one.dtype)), data.labels[batch]
            )
            optimizer.zero_grad()
            loss.backward()
            optimizer.step()
            schedule.step()
        return self.eval().requires_grad_(False)


class BoundHeads:
    """Heads applied to one table, with each mention projected once. Their log odds are averaged."""

    def __init__(self, heads: Sequence[PairHead], table: MentionTable) -> None:
        self.dtype = fast_dtype(table.device)
        self.heads = [deepcopy(head).to(table.device) for head in heads]
        for head in self.heads:
            nn.ModuleList([head.hidden, head.output]).to(self.dtype)
        blocks = torch.arange(len(table), device=table.device).split(4096)
        inputs = (mention_inputs(table, block) for block in blocks)
        kept = torch.half if self.dtype == torch.float else self.dtype
        self.points = torch.cat(
            [torch.stack([h.embed(x) for h in self.heads], dim=1).to(kept) for x in inputs]
        )

    def __call__(self, pairs: Tensor, values: Tensor) -> Tensor:
        results = []
        for chunk, rows in zip(pairs.split(2048), values.split(2048)):
            read = _read(rows, self.dtype)
            one, other = (self.points.index_select(0, side).to(self.dtype) for side in chunk.T)
            odds = [head(one[:, at], other[:, at], *read) for at, head in enumerate(self.heads)]
            results.append(torch.stack(odds).float().mean(dim=0))
        return torch.cat(results)


def _read(values: Tensor, dtype: torch.dtype) -> tuple[Tensor, Tensor]:
    return _squashed(values), values.isnan().to(dtype)


def _squashed(values: Tensor) -> Tensor:
    return values.sign() * values.abs().log1p()

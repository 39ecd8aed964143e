"""The default scorer. Trees discard the hopeless pairs, a pair head reads the rest, and a second
set of trees decides with both of those and the graph that they form."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
import safetensors.torch
import torch
from torch import Tensor, nn

from ...devices import release_memory
from ...threads import in_threads
from ..pairs import batches
from ..protocols import Example, Features, ScoredPairs
from ..table import MentionTable
from .graph import Graph
from .pair_head import BoundHeads, HeadData, PairHead, mention_inputs
from .trees import Trees


class _Opinions(NamedTuple):
    """Hopeful pairs, their features, the head's log odds, and the mean of its probability and the
    first trees'."""

    pairs: np.ndarray
    values: Tensor
    odds: Tensor
    chances: np.ndarray


class _Passes:
    """One table on its way through the cascade."""

    def __init__(self, table: MentionTable, heads: Sequence[PairHead], read: Tensor) -> None:
        self.table, self.heads, self.read = table, BoundHeads(heads, table), read

    def opinions(self, pairs: np.ndarray, values: Tensor, first: np.ndarray) -> _Opinions:
        odds = self.heads(self.table.tensor(pairs).long(), values[:, self.read].float())
        return _Opinions(pairs, values, odds, (odds.sigmoid().cpu().numpy() + first) / 2)

    def link(self, views: Sequence[_Opinions]) -> None:
        pairs, chances = map(np.concatenate, zip(*((x.pairs, x.chances) for x in views)))
        self.graph = Graph(self.table, pairs, chances)

    def added(self, view: _Opinions) -> dict[str, Tensor]:
        return {"pair_head": view.odds, **self.graph(view.pairs, view.chances)}

    def values(self, view: _Opinions) -> Tensor:
        """What the second trees read."""
        added = torch.stack(list(self.added(view).values()), dim=1)
        return torch.cat([view.values.float(), added], dim=1)


class CascadeScorer:
    def __init__(
        self, first: dict[str, Any], second: dict[str, Any], head_steps: int, cutoff: float
    ) -> None:
        self.first_settings, self.second_settings = first, second
        self.head_steps, self.cutoff = head_steps, cutoff
        self.first: Trees
        self.second: Trees
        self.heads: list[PairHead]

    def __call__(self, table: MentionTable, pairs: np.ndarray, features: Features) -> ScoredPairs:
        passes = _Passes(table, self.heads, _head_columns(self.first.booster.feature_names or []))
        trees, cutoff = self.first, self.cutoff

        def first_pass(pairs: np.ndarray) -> tuple[np.ndarray, np.ndarray, Tensor]:
            """Each pair's probability, and the hopeful pairs with their features."""
            chances = trees(values := features(table, pairs))
            hopeful = chances >= cutoff
            return chances, pairs[hopeful], _halved(values[table.tensor(hopeful)])

        def read(first: tuple[np.ndarray, np.ndarray, Tensor]) -> _Opinions:
            chances, hopeful, values = first
            return passes.opinions(hopeful, values, chances[chances >= cutoff])

        def score(pairs: np.ndarray, linking: bool = False) -> np.ndarray:
            firsts = table.map_pairs(first_pass, pairs)
            chances = np.concatenate([first[0] for first in firsts])
            views = in_threads(read, firsts, table.device)
            del firsts
            if linking:
                release_memory(pairs.nbytes)
                passes.link(views)
            final = in_threads(lambda x: self.second(passes.values(x)), views, table.device)
            chances[chances >= cutoff] = np.concatenate(final)
            del views
            release_memory(pairs.nbytes)
            return chances

        def contributions(pair: np.ndarray) -> dict[str, tuple[float, float]]:
            if len((view := read(first_pass(pair))).pairs):
                return self.second.contributions(passes.values(view))
            return trees.contributions(features(table, pair))

        return ScoredPairs(table, pairs, score(pairs, linking=True), score, contributions)

    def fit(self, examples: Sequence[Example], features: Features, seed: int) -> None:
        """What the second trees learn from is predicted by models that never saw its stories."""
        names = features.names(examples[0].table)
        values = [
            torch.cat([features(e.table, e.pairs[b]) for b in batches(len(e.pairs))])
            for e in examples
        ]
        folds = sorted({example.fold for example in examples})

        def first_trees(without: int | None) -> Trees:
            chosen = [
                (e, v, np.arange(len(v))) for e, v in zip(examples, values) if e.fold != without
            ]
            return Trees.fit(*_labelled(chosen), names, self.first_settings, seed)

        held_out = {fold: first_trees(fold) for fold in folds}
        self.first = first_trees(None)
        firsts = [held_out[e.fold](v) for e, v in zip(examples, values)]
        kept = [first >= self.cutoff for first in firsts]
        read = _head_columns(names)
        data, pair_folds = _head_data(examples, [v[:, read] for v in values], kept)
        with torch.random.fork_rng(devices=[]):
            torch.manual_seed(seed)
            sizes = data.inputs.shape[1], len(read)
            self.heads = [
                PairHead(*sizes)
                .to(data.inputs.device)
                .fit(data, (pair_folds != fold).nonzero()[:, 0], self.head_steps)
                for fold in folds
            ]
        rows = []
        for example, own, first, hopeful in zip(examples, values, firsts, kept):
            passes = _Passes(example.table, [self.heads[folds.index(example.fold)]], read)
            pairs, own = example.pairs[hopeful], _halved(own[example.table.tensor(hopeful)])
            passes.link([view := passes.opinions(pairs, own, first[hopeful])])
            rows.append((example, passes.values(view), hopeful))
        names = [*names, *passes.added(view)]
        self.second = Trees.fit(*_labelled(rows), names, self.second_settings, seed)

    def importance(self, names: Sequence[str]) -> dict[str, float]:
        """Of the first trees. The second lean on what the first pass made of the same features."""
        return self.first.importance()

    def to_files(self) -> dict[str, bytes]:
        return {
            "first_trees.ubj": self.first.to_bytes(),
            "second_trees.ubj": self.second.to_bytes(),
            "pair_heads.safetensors": safetensors.torch.save(
                nn.ModuleList(self.heads).cpu().state_dict()
            ),
        }

    def from_files(self, files: Mapping[str, bytes]) -> None:
        self.first = Trees.from_bytes(files["first_trees.ubj"])
        self.second = Trees.from_bytes(files["second_trees.ubj"])
        weights = safetensors.torch.load(files["pair_heads.safetensors"])
        width, inputs = weights["0.project.weight"].shape
        count = sum(name.endswith(".centre") for name in weights)
        # Building on the meta device draws nothing from the host's random numbers.
        with torch.device("meta"):
            self.heads = [PairHead(inputs, len(weights["0.centre"]), width) for _ in range(count)]
        nn.ModuleList(self.heads).eval().requires_grad_(False).load_state_dict(weights, assign=True)


def _halved(values: Tensor) -> Tensor:
    """A distance in a very long document would otherwise become infinite."""
    limits = torch.finfo(torch.half)
    return values.clamp(limits.min, limits.max).half()


def _head_columns(names: Sequence[str]) -> Tensor:
    """A network cannot be held to reading a gap one way only, so it reads none."""
    return torch.tensor([at for at, name in enumerate(names) if not name.endswith("_gap")])


def _labelled(
    rows: Sequence[tuple[Example, Tensor, np.ndarray]],
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Values, labels and weights. A row has an example, values, and the pairs that have them."""
    parts = []
    for example, values, has_values in rows:
        labels = example.labels[has_values]
        weights = np.ones(len(labels)) if example.weights is None else example.weights[has_values]
        parts.append([column[labels >= 0] for column in (values.cpu().numpy(), labels, weights)])
    found, labels, weights = map(np.concatenate, zip(*parts))
    return found, labels, weights


def _head_data(
    examples: Sequence[Example], values: Sequence[Tensor], kept: Sequence[np.ndarray]
) -> tuple[HeadData, Tensor]:
    inputs: list[Tensor] = []
    pairs, rows, folds = [], [], []
    for example, own, hopeful in zip(examples, values, kept):
        table, labels = example.table, np.where(hopeful, example.labels, -1)
        mentions, numbers = (
            table.tensor(example.pairs[labels >= 0]).long().unique(return_inverse=True)
        )
        pairs.append(numbers + sum(map(len, inputs)))
        inputs.append(mention_inputs(table, mentions))
        rows.append((example, own[table.tensor(hopeful)], hopeful))
        folds += [example.fold] * len(numbers)
    labelled = (table.tensor(column).float() for column in _labelled(rows))
    return HeadData(torch.cat(inputs), torch.cat(pairs), *labelled), table.tensor(folds)

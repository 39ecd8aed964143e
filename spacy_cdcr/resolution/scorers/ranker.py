"""The log-linear mention ranker of De Langhe et al. 2022, and its top-k vote.

Each mention picks an earlier one or starts a new event. The distribution over partitions is the
product of those choices, so nothing enumerates partitions.
"""

import heapq
from collections import Counter
from collections.abc import Mapping, Sequence

import numpy as np
import torch
from torch import Tensor

from ..hierarchical import components
from ..pairs import batches
from ..protocols import Candidates, Example, Features, ScoredPairs
from ..table import MentionTable
from .classifier import labelled_values
from .dense import Dense

_FILE = "ranker.safetensors"


def _log_sums(scores: Tensor, mention: Tensor, new: Tensor) -> Tensor:
    """For each mention, the log of the summed exponents of its pairs' scores and of `new`."""
    peak = new.scatter_reduce(0, mention, scores.detach(), "amax").detach()
    return peak + (new - peak).exp().index_add(0, mention, (scores - peak[mention]).exp()).log()


class MentionRanker:
    """`costs` weigh a false anaphor, a false new event and a wrong antecedent in the task-specific
    loss. With all three at 0, the loss is the plain likelihood."""

    def __init__(self, l1: float, costs: Sequence[float] = (0, 0, 0), steps: int = 150) -> None:
        self.l1, self.costs, self.steps = l1, costs, steps
        self.model: Dense

    def fit(self, examples: Sequence[Example], features: Features, seed: int) -> None:
        values, labels = labelled_values(examples, features)
        self.model = Dense.standardising(values)
        inputs, right = torch.from_numpy(self.model.inputs(values)), torch.from_numpy(labels == 1)
        bases = np.cumsum([0, *(len(example.table) for example in examples)])
        later = [e.pairs[e.labels >= 0, 1] + base for e, base in zip(examples, bases)]
        mention = torch.from_numpy(np.concatenate(later)).long()
        anaphoric = torch.zeros(bases[-1]).index_fill_(0, mention[right], 1)
        false_anaphor, false_new, wrong_link = self.costs
        cost = ~right * torch.where(anaphoric[mention] > 0, wrong_link, false_anaphor)
        weights, bias = (
            torch.zeros(inputs.shape[1], requires_grad=True),
            torch.tensor(-3.0, requires_grad=True),
        )
        optimizer = torch.optim.Adam([weights, bias], lr=0.1)
        for _ in range(self.steps):
            scores = inputs @ weights + bias
            every = _log_sums(scores + cost, mention, false_new * anaphoric)
            gold = _log_sums(scores[right], mention[right], -1e4 * anaphoric)
            optimizer.zero_grad()
            ((every - gold).mean() + self.l1 * weights.abs().sum()).backward()
            optimizer.step()
        self.model.arrays.update(
            weights0=weights.detach().numpy()[:, None], bias0=bias.detach().numpy()[None]
        )

    def __call__(self, table: MentionTable, pairs: np.ndarray, features: Features) -> ScoredPairs:
        """A pair's probability is that of the later mention picking the earlier."""

        def odds(pairs: np.ndarray) -> Tensor:
            parts = [
                self.model.odds(features(table, pairs[b]).cpu().numpy())
                for b in batches(len(pairs))
            ]
            return torch.from_numpy(np.concatenate(parts)).float()

        scores, later = odds(pairs), torch.from_numpy(pairs[:, 1]).long()
        totals = _log_sums(scores, later, torch.zeros(len(table)))

        def more(pairs: np.ndarray) -> np.ndarray:
            return (odds(pairs) - totals[pairs[:, 1]]).sigmoid().numpy()

        return ScoredPairs(table, pairs, (scores - totals[later]).exp().numpy(), more)

    def importance(self, names: Sequence[str]) -> dict[str, float]:
        return dict(zip(names, self.model.importance().tolist()))

    def to_files(self) -> dict[str, bytes]:
        return {_FILE: self.model.to_bytes()}

    def from_files(self, files: Mapping[str, bytes]) -> None:
        self.model = Dense.from_bytes(files[_FILE])


class AntecedentVote:
    """The chains that most of the `k` likeliest partitions give, for each set of mentions that
    candidates connect. It has no threshold."""

    def __init__(self, k: int) -> None:
        self.k = k

    def __call__(
        self, scored: ScoredPairs, candidates: Candidates | None, threshold: float
    ) -> tuple[np.ndarray, ScoredPairs]:
        count, pairs = len(scored.table), scored.pairs
        new = 1 - np.bincount(pairs[:, 1], scored.probabilities, count)
        mention, choice = np.r_[np.arange(count), pairs[:, 1]], np.r_[np.arange(count), pairs[:, 0]]
        costs = -np.log(np.r_[new, scored.probabilities].clip(1e-12))
        order = np.lexsort((costs, mention))
        options = [
            own[: self.k]
            for own in np.split(order, np.searchsorted(mention[order], np.arange(1, count)))
        ]
        labels, groups = np.arange(count), components(count, pairs)
        for group in range(groups.max() + 1):
            members = np.flatnonzero(groups == group)
            votes: Counter[tuple[int, ...]] = Counter()
            for ranks in best_choices([costs[options[m]] for m in members], self.k):
                for member, rank in zip(members, ranks):
                    picked = choice[options[member][rank]]
                    labels[member] = member if picked == member else labels[picked]
                votes[tuple(labels[members])] += 1
            labels[members] = votes.most_common(1)[0][0]
        return np.unique(labels, return_inverse=True)[1], scored


def best_choices(costs: Sequence[np.ndarray], k: int) -> list[tuple[int, ...]]:
    """The k cheapest ways to take one from each of these rising lists, cheapest first."""
    found: list[tuple[int, ...]] = []
    queue = [(0.0, 0, (0,) * len(costs))]
    while queue and len(found) < k:
        total, last, ranks = heapq.heappop(queue)
        found.append(ranks)
        # Changing only from the last change onwards reaches each combination once.
        steps = [
            (own[r + 1] - own[r], at)
            for at, (own, r) in enumerate(zip(costs, ranks))
            if at >= last and r + 1 < len(own)
        ]
        for extra, at in heapq.nsmallest(k, steps):
            heapq.heappush(
                queue, (total + extra, at, (*ranks[:at], ranks[at] + 1, *ranks[at + 1 :]))
            )
    return found

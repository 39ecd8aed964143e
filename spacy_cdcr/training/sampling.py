"""The papers' ways of choosing training pairs."""

from collections.abc import Iterator, Sequence
from math import ceil

import numpy as np
import torch

from ..resolution.pairs import distinct_pairs
from ..resolution.protocols import Example
from ..resolution.system import System
from .corpus import Corpus, gold_events, stories

LINK_TYPES = ("within-document", "within-subtopic", "cross-subtopic", "cross-topic")


def mention_groups(corpus: Corpus) -> np.ndarray:
    """Three rows of numbers: each mention's document, subtopic and topic."""
    levels = range(len(corpus)), stories(corpus), [item.gold.topic for item in corpus]
    numbers = [np.unique([str(name) for name in level], return_inverse=True)[1] for level in levels]
    return np.repeat(numbers, [len(item.article.lemmas) for item in corpus], axis=1)


def link_types(groups: np.ndarray, pairs: np.ndarray) -> np.ndarray:
    """Positions in LINK_TYPES."""
    return np.select([row[pairs[:, 0]] == row[pairs[:, 1]] for row in groups], [0, 1, 2], 3)


def coreferring_pairs_wanted(sizes: np.ndarray, c: float) -> list[int]:
    """Equations H.1 to H.3: all pairs of a small event, down to `c` a mention for the largest."""
    shares = {size: sizes[sizes <= size].sum() / sizes.sum() for size in set(sizes.tolist())}
    return [ceil((m - 1) * min(c + m ** (1 - shares[m]) - 1, m / 2)) for m in sizes.tolist()]


class SampledPairs:
    """Bugert et al. 2021, Appendix H. Each link type gets up to `k` pairs that do not corefer for
    each that does, and no fewer than the narrower type before it."""

    def __init__(self, c: float, k: float) -> None:
        self.c, self.k = c, k

    def __call__(
        self, corpora: Sequence[Corpus], system: System, device: torch.device, seed: int
    ) -> Iterator[Example]:
        for corpus in filter(None, corpora):
            gold = [item.gold_only() for item in corpus]
            events = gold_events(gold)
            pairs = self.sample(events, mention_groups(gold), seed)
            table = system.table([item.article for item in gold], device)
            yield Example(table, pairs, np.equal(*events[pairs.T]).astype(np.int8))

    def sample(self, events: np.ndarray, groups: np.ndarray, seed: int) -> np.ndarray:
        random, chosen = np.random.default_rng(seed), []
        for event, wanted in enumerate(coreferring_pairs_wanted(np.bincount(events), self.c)):
            members = np.flatnonzero(events == event)
            chosen.append(
                random.permutation(members[np.array(np.triu_indices(len(members), 1)).T])[:wanted]
            )
        counts = np.bincount(link_types(groups, np.vstack(chosen)), minlength=len(LINK_TYPES))
        for kind, wanted in enumerate(np.maximum.accumulate(np.ceil(self.k * counts)).astype(int)):
            group = groups[kind] if kind < len(groups) else np.zeros(len(events), int)
            pairs = _pairs_within(
                group,
                max(10 * wanted, 1_000_000 if kind < 3 else 0),
                np.random.default_rng([seed, kind]),
            )
            chosen.append(
                pairs[(link_types(groups, pairs) == kind) & np.not_equal(*events[pairs.T])][:wanted]
            )
        return distinct_pairs(*np.vstack(chosen).T)


def _pairs_within(group: np.ndarray, most: int, random: np.random.Generator) -> np.ndarray:
    """Distinct pairs of the same group in random order: all of them, or up to `most`."""
    order, sizes = np.argsort(group, kind="stable"), np.bincount(group)
    partners = np.cumsum(sizes)[group[order]] - np.arange(len(group)) - 1
    ends = np.cumsum(partners)
    drawn = random.choice(ends[-1], min(most, ends[-1]), replace=False)
    first = np.searchsorted(ends, drawn, "right")
    return np.stack([order[first], order[first + ends[first] - drawn]], axis=1)


class TopicPairs:
    """De Langhe et al. 2022: the system's own candidates within each topic."""

    def __call__(
        self, corpora: Sequence[Corpus], system: System, device: torch.device, seed: int
    ) -> Iterator[Example]:
        for corpus in corpora:
            for topic in dict.fromkeys(item.gold.topic for item in corpus):
                gold = [item.gold_only() for item in corpus if item.gold.topic == topic]
                if len(events := gold_events(gold)) > 1:
                    table = system.table([item.article for item in gold], device)
                    pairs = system.unrestricted_candidates(table, np.arange(len(table)))
                    yield Example(table, pairs, np.equal(*events[pairs.T]).astype(np.int8))

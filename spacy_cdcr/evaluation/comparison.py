"""Systems side by side, within and across documents, as in De Langhe et al. 2022, Table 3."""

from collections import Counter
from collections.abc import Hashable, Iterator, Sequence
from dataclasses import dataclass, field
from math import comb

import numpy as np
import torch

from ..resolution.preclustering import WithinGroups, each_document
from ..resolution.system import System
from ..training.corpus import Corpus
from ..training.fitting import trial
from .metrics import coreference_scores, ratio, with_f
from .study import Row


def held_out_parts(corpus: Corpus, *, by_topic: bool) -> Iterator[tuple[Corpus, Corpus]]:
    """What may be trained on, and beside it the gold mentions to score."""
    topics = [item.gold.topic if by_topic else None for item in corpus]
    for topic in sorted(set(topics), key=str):
        rest = [item for item, own in zip(corpus, topics) if own != topic]
        yield rest, [item.gold_only() for item, own in zip(corpus, topics) if own == topic]


@dataclass
class Predictions:
    """A value for each mention of every held-out part, which are scored as one collection."""

    docs: list[Hashable] = field(default_factory=list)
    gold: list[Hashable] = field(default_factory=list)
    within: list[Hashable] = field(default_factory=list)
    across: list[Hashable] = field(default_factory=list)

    def add(self, test: Corpus, within: Sequence[Hashable], across: Sequence[Hashable]) -> None:
        part = len(self.docs)
        self.docs += [(part, at) for at, item in enumerate(test) for _ in item.events]
        self.gold += [event for item in test for event in item.events]
        self.within += [(part, label) for label in within]
        self.across += [(part, label) for label in across]

    def add_system(self, system: System, test: Corpus, device: torch.device) -> None:
        """Within documents, the same trained system sees only pairs of one document."""
        threshold, scored = system.settings["threshold"], trial(system, test, device)[0]
        inside = WithinGroups(system.unrestricted_candidates, each_document)
        table = scored.table
        alone = system.scorer(table, inside(table, np.arange(len(table))), system.features)
        within = system.clusterer(alone, inside, threshold)[0]
        self.add(test, within.tolist(), system.cluster(scored, threshold)[0].tolist())

    def add_lemmas(self, test: Corpus, *, across: bool) -> None:
        within = [(at, lemma) for at, item in enumerate(test) for lemma in item.article.lemmas]
        self.add(test, within, [lemma for _, lemma in within] if across else within)

    def row(self) -> Row:
        row: Row = {}
        sides = {
            "within": (zip(self.docs, self.gold), zip(self.docs, self.within)),
            "across": (self.gold, self.across),
        }
        for name, both in sides.items():
            scores = coreference_scores(*(dict(enumerate(x)) for x in both), singletons=False)
            row |= {f"{name}_conll": scores["conll"], f"{name}_lea": scores["lea"]["f"]}
        whole = coreference_scores(dict(enumerate(self.gold)), dict(enumerate(self.across)))
        hits = self._links_across(self.gold, self.across)
        pairs = with_f(*(ratio(hits, self._links_across(x)) for x in (self.across, self.gold)))
        row |= {"conll_with_singletons": whole["conll"], "cross_document_pair_f": pairs["f"]}
        return {name: 100 * value for name, value in row.items()}

    def _links_across(self, *labels: Sequence[Hashable]) -> int:
        def links(*columns: Sequence[Hashable]) -> int:
            return sum(comb(size, 2) for size in Counter(zip(*columns)).values())

        return links(*labels) - links(self.docs, *labels)

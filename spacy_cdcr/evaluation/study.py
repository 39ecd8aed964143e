"""What the analyses work on: a model, test corpora, and for some their train and dev splits."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
from spacy.util import load_config_from_str

from ..errors import InputError
from ..formats.records import Record
from ..resolution.resolver import Resolver
from ..resolution.system import System
from ..training.corpus import Corpus, annotate_corpus
from ..training.fitting import train_system, trial
from ..training.memory import RememberingSystem
from .metrics import label_scores

Row = dict[str, Any]


@dataclass
class Study:
    resolver: Resolver
    # Records by corpus name.
    test_records: Mapping[str, Sequence[Record]]
    train_records: Mapping[str, Sequence[Record]]
    dev_records: Mapping[str, Sequence[Record]]
    # Named sets of the first corpus's topics.
    subsets: Mapping[str, Sequence[str]]
    seeds: int
    cache: Path | None
    tables: dict[Any, Any] = field(default_factory=dict)

    def annotate(self, records: Sequence[Record], *, add_detected: bool = False) -> Corpus:
        annotator = self.resolver.annotator.with_settings(add_detected=add_detected)
        return annotate_corpus(records, annotator, self.cache, self.resolver.nlp)

    @cached_property
    def tests(self) -> dict[str, Corpus]:
        return {name: self.annotate(records) for name, records in self.test_records.items()}

    @cached_property
    def splits(self) -> dict[str, tuple[Corpus, Corpus]]:
        """Train and dev, annotated as the model's own training was."""
        if not self.train_records.keys() == self.dev_records.keys() == self.test_records.keys():
            raise InputError("This analysis needs a --train and a --dev for each test corpus.")
        dense = self.resolver.system.config["training"]["add_detected"]
        return {
            name: (
                self.annotate(train, add_detected=dense),
                self.annotate(self.dev_records[name], add_detected=dense),
            )
            for name, train in self.train_records.items()
        }

    def system(self) -> System:
        """A copy of the model's own, which remembers feature values across analyses."""
        system = RememberingSystem(self.resolver.system.config.copy(), self.tables)
        system.scorer, system.term_weights = (
            self.resolver.system.scorer,
            self.resolver.system.term_weights,
        )
        system.settings["threshold"] = self.resolver.threshold
        return system

    def retrained(
        self, train: Sequence[Corpus], dev: Sequence[Corpus], changes: Mapping[str, Any]
    ) -> System:
        """The model's config with these changes, trained afresh."""
        system = RememberingSystem(
            load_config_from_str(self.resolver.system.config.to_str(), dict(changes)), self.tables
        )
        train_system(system, train, dev, self.resolver.device)
        return system

    def scores(self, system: System, corpus: Corpus) -> Row:
        scored, gold = trial(system, corpus, self.resolver.device)
        return score_row(gold, system.cluster(scored, system.settings["threshold"])[0])


def score_row(gold: np.ndarray, labels: np.ndarray) -> Row:
    scores = label_scores(gold, labels)
    return {"conll": 100 * scores["conll"], **{f"lea_{x}": 100 * scores["lea"][x] for x in "prf"}}

"""A resolver config with its parts built: a collection's articles in, event numbers out."""

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any

import numpy as np
import torch
from spacy import registry
from thinc.api import Config, ConfigValidationError

from ..errors import InputError, ModelError
from .confidence import UNCALIBRATED, confidences
from .features import FeatureSet
from .preclustering import PRECLUSTERERS, WithinGroups
from .protocols import Candidates, Clusterer, Features, ScoredPairs, Scorer
from .table import MentionTable
from .terms import TermWeights

if TYPE_CHECKING:
    from .articles import Article

CONFIG = "resolver.cfg"
_WEIGHTS = "term_weights.json"


class System:
    def __init__(self, config: Config) -> None:
        self.config = config
        parts = build(config, "resolver")
        self.unrestricted_candidates: Candidates = parts["candidates"]
        self.candidates = self.unrestricted_candidates
        if (name := parts.get("precluster")) is not None:
            if name not in PRECLUSTERERS:
                raise InputError(f"`precluster` is one of {', '.join(PRECLUSTERERS)}, not {name}.")
            self.candidates = WithinGroups(self.candidates, PRECLUSTERERS[name])
        self.features: Features = FeatureSet(parts["features"], parts.get("only_features"))
        self.scorer: Scorer = parts["scorer"]
        self.clusterer: Clusterer = parts["clusterer"]
        # None fits the weights to each collection.
        self.term_weights: TermWeights | None = None

    @property
    def settings(self) -> dict[str, Any]:
        return self.config["resolver"]

    def table(self, articles: Sequence["Article"], device: torch.device) -> MentionTable:
        weights = self.term_weights or TermWeights.fit([[a.terms.tolist() for a in articles]])
        return MentionTable(articles, weights, device)

    def score(self, table: MentionTable) -> ScoredPairs:
        return self.scorer(table, self.candidates(table, np.arange(len(table))), self.features)

    def cluster(self, scored: ScoredPairs, threshold: float) -> tuple[np.ndarray, ScoredPairs]:
        return self.clusterer(scored, self.candidates, threshold)

    def confidences(self, scored: ScoredPairs, labels: np.ndarray) -> np.ndarray:
        return confidences(scored, labels, self.settings.get("confidence", UNCALIBRATED))

    def to_files(self) -> dict[str, bytes]:
        weights = {_WEIGHTS: self.term_weights.to_bytes()} if self.term_weights else {}
        return {CONFIG: self.config.to_bytes(), **weights, **self.scorer.to_files()}

    @classmethod
    def from_files(cls, files: Mapping[str, bytes]) -> "System":
        if CONFIG not in files:
            raise ModelError("This model only annotates. Give it a resolver with `cdcr train`.")
        system = cls(Config().from_bytes(files[CONFIG]))
        system.scorer.from_files(files)
        if _WEIGHTS in files:
            system.term_weights = TermWeights.from_bytes(files[_WEIGHTS])
        return system


def build(config: Config, section: str) -> dict[str, Any]:
    try:
        _check_registries(config[section])
        return registry.resolve(Config({section: config[section]}))[section]
    except (ConfigValidationError, ValueError, KeyError) as error:
        cause = " ".join(str(error).split())[:300]
        raise InputError(
            f"The config's [{section}] cannot be built: {cause} If it names code of your own, "
            "pass that file with --code, or import it first."
        ) from error


def _check_registries(section: Mapping[str, Any]) -> None:
    """A model's config may build resolver parts, and nothing else that spaCy has registered."""
    for key, value in section.items():
        if key.startswith("@") and (key != "@misc" or value.startswith("spacy")):
            raise ValueError(f"{key} = {value} is not a resolver part.")
        if isinstance(value, Mapping):
            _check_registries(value)

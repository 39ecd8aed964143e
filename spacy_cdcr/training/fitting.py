"""Training a resolver: the scorer on train, then its threshold and confidences on dev."""

from collections import defaultdict
from collections.abc import Sequence

import numpy as np
import torch
from sklearn.linear_model import LogisticRegression

from ..errors import InputError
from ..evaluation.metrics import label_scores, placed_rightly
from ..resolution.confidence import UNCALIBRATED, evidence
from ..resolution.protocols import ScoredPairs
from ..resolution.system import System, build
from ..resolution.terms import TermWeights
from .corpus import Corpus, gold_events, stories

# A term in fewer stories counts as rare, as the names of a new story will.
_LEAST_STORIES = 3

# A scored collection and each mention's gold event.
Trial = tuple[ScoredPairs, np.ndarray]


def fit_scorer(system: System, train: Sequence[Corpus], device: torch.device) -> System:
    settings = build(system.config, "training")
    if settings["ship_term_weights"]:
        system.term_weights = TermWeights.fit(
            [_story_terms(corpus) for corpus in train], _LEAST_STORIES
        )
    examples = list(settings["examples"](train, system, device, settings["seed"]))
    if not all(any((example.labels == label).any() for example in examples) for label in (0, 1)):
        raise InputError(
            "Training needs pairs of mentions that are one event, and pairs that are not."
        )
    system.scorer.fit(examples, system.features, settings["seed"])
    return system


def train_system(
    system: System, train: Sequence[Corpus], dev: Sequence[Corpus], device: torch.device
) -> float | None:
    """Gives the mean CoNLL F1 on dev. Without dev, the config's threshold stays."""
    fit_scorer(system, train, device)
    return fit_threshold(system, dev, device) if dev else None


def fit_threshold(system: System, dev: Sequence[Corpus], device: torch.device) -> float:
    """With gold mentions alone, and among any detected ones."""
    config = system.config
    views = [[item.gold_only() for item in corpus] for corpus in dev]
    views += dev if config["training"]["add_detected"] else []
    trials = [trial(system, view, device) for view in views]
    scores = {
        t: np.mean([conll_f1(system, one, t) for one in trials])
        for t in config["training"]["thresholds"]
    }
    best = system.settings["threshold"] = max(scores, key=scores.__getitem__)
    system.settings["confidence"] = _calibration(system, trials, best)
    return float(scores[best])


def trial(system: System, corpus: Corpus, device: torch.device) -> Trial:
    return system.score(system.table([item.article for item in corpus], device)), gold_events(
        corpus
    )


def conll_f1(system: System, trial: Trial, threshold: float) -> float:
    scored, gold = trial
    return label_scores(gold, system.cluster(scored, threshold)[0])["conll"]


def _story_terms(corpus: Corpus) -> list[set[int]]:
    terms = defaultdict(set)
    for item, story in zip(corpus, stories(corpus)):
        terms[story].update(item.article.terms.tolist())
    return list(terms.values())


def _calibration(system: System, trials: Sequence[Trial], threshold: float) -> list[list[float]]:
    rows, outcomes = [], []
    for scored, gold in trials:
        if (gold >= 0).all():
            labels, scored = system.cluster(scored, threshold)
            rows.append(evidence(scored, labels))
            outcomes.append(placed_rightly(gold.tolist(), labels.tolist()))
    values, right = np.vstack(rows), np.concatenate(outcomes)
    weights = [list(row) for row in UNCALIBRATED]
    for grouped in (0, 1):
        own = (values[:, -1] > 0) == grouped
        if len(set(right[own])) == 2:
            fitted = LogisticRegression(fit_intercept=False).fit(values[own], right[own])
            weights[grouped] = fitted.coef_[0].round(4).tolist()
    return weights

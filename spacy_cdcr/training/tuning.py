"""Choosing features and hyperparameters, as in Bugert et al. 2021, section 5.4 and Appendix G."""

import hashlib
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any

import numpy as np
import optuna
import torch
from sklearn.ensemble import RandomForestClassifier
from sklearn.feature_selection import RFECV
from sklearn.metrics import f1_score
from thinc.api import Config

from ..evaluation.metrics import label_scores
from ..resolution.scorers.classifier import labelled_values
from ..resolution.system import build
from ..resolution.table import MentionTable
from .corpus import Corpus, split_folds
from .fitting import Trial, fit_scorer, trial
from .memory import RememberingSystem

_SELECTION_PAIRS = 20_000


class Tuner:
    """Follows the config's [tuning] section. `storage` is an Optuna database address: trials in it
    count against the budget, so a stopped search goes on where it was."""

    def __init__(
        self,
        config: Config,
        train: Sequence[Corpus],
        device: torch.device,
        storage: str | None = None,
    ) -> None:
        self.config, self.settings = config.copy(), config["tuning"]
        self.train = [[item.gold_only() for item in corpus] for corpus in train]
        self.device, self.storage, self.seed = device, storage, config["training"]["seed"]
        self.tables: dict[Any, MentionTable] = {}

    def tune(self, dev: Sequence[Corpus], seconds: float) -> Config:
        """Four fifths of the time go to the scorer, and the rest to the clusterer."""
        optuna.logging.set_verbosity(optuna.logging.WARNING)
        if self.settings["select_features"]:
            self.config["resolver"]["only_features"] = self.select_features(dev or self.train)
        kinds = self.settings["scorers"]
        first = [{"kind": kind} for kind in kinds]
        best = self._search("scorer", self._score_classifier, 0.8 * seconds, first)
        self.config = self._with_scorer(best)
        held_out = list(self._cross_validate(self.config))

        def lea(chosen: optuna.trial.BaseTrial) -> float:
            system = self._system(self._with_clusterer(chosen))
            found = [
                (gold, system.cluster(scored, system.settings["threshold"])[0])
                for scored, gold in held_out
            ]
            return float(np.mean([label_scores(*both)["lea"]["f"] for both in found]))

        clusterer = self.config["resolver"]["clusterer"]
        start = {key: clusterer[key] for key in self.settings["clusterer"]}
        first = [{**start, "threshold": threshold} for threshold in (0.5, 0.3, 0.7)]
        return self._with_clusterer(self._search("clusterer", lea, 0.2 * seconds, first))

    def select_features(self, corpora: Sequence[Corpus]) -> list[str]:
        """Recursive elimination with a random forest, judged by cross-validated F1."""
        system = self._system(self.config)
        examples = list(
            build(self.config, "training")["examples"](corpora, system, self.device, self.seed)
        )
        values, labels = labelled_values(examples, system.features)
        # Pairs are sorted by mention, and unshuffled folds so keep most mentions apart.
        kept = slice(None, None, len(labels) // _SELECTION_PAIRS + 1)
        forest = RandomForestClassifier(30, min_samples_leaf=5, n_jobs=-1, random_state=self.seed)
        selector = RFECV(forest, step=0.1, min_features_to_select=5, cv=3, scoring="f1")
        support = selector.fit(np.nan_to_num(values[kept], nan=-1), labels[kept]).support_
        return [name for name, on in zip(system.features.names(examples[0].table), support) if on]

    def _system(self, config: Config) -> RememberingSystem:
        return RememberingSystem(config, self.tables)

    def _cross_validate(self, config: Config) -> Iterator[Trial]:
        for repeat in range(self.settings["repeats"]):
            folds = [
                split_folds(corpus, self.settings["folds"], self.seed + repeat)
                for corpus in self.train
            ]
            for fold in range(self.settings["folds"]):
                rest = [part for own in folds for at, part in enumerate(own) if at != fold and part]
                if tests := [own[fold] for own in folds if own[fold]]:
                    system = fit_scorer(self._system(config), rest, self.device)
                    yield from (trial(system, test, self.device) for test in tests)

    def _score_classifier(self, chosen: optuna.trial.BaseTrial) -> float:
        held_out = self._cross_validate(self._with_scorer(chosen))
        scores = [
            f1_score(np.equal(*gold[s.pairs.T]), s.probabilities >= 0.5, zero_division=0)
            for s, gold in held_out
            if len(s.pairs)
        ]
        return float(np.mean(scores))

    def _with_scorer(self, chosen: optuna.trial.BaseTrial) -> Config:
        config, spaces = self.config.copy(), self.settings["scorers"]
        kind = str(chosen.suggest_categorical("kind", list(spaces)))
        config["resolver"]["scorer"].update(
            kind=kind, settings=_suggest(chosen, spaces[kind], f"{kind} ")
        )
        return config

    def _with_clusterer(self, chosen: optuna.trial.BaseTrial) -> Config:
        config = self.config.copy()
        config["resolver"]["clusterer"].update(_suggest(chosen, self.settings["clusterer"], ""))
        config["resolver"]["threshold"] = round(chosen.suggest_float("threshold", 0.05, 0.95), 3)
        config["training"]["thresholds"] = [config["resolver"]["threshold"]]
        return config

    def _search(
        self,
        step: str,
        objective: Callable[[Any], float],
        seconds: float,
        first: Sequence[dict[str, Any]],
    ) -> optuna.trial.BaseTrial:
        data = [item.article.identity for corpus in self.train for item in corpus]
        name = (
            f"{step} {hashlib.sha256(repr([self.config.to_str(), data]).encode()).hexdigest()[:12]}"
        )
        study = optuna.create_study(
            storage=self.storage, study_name=name, direction="maximize", load_if_exists=True
        )
        done = [t for t in study.trials if t.state == optuna.trial.TrialState.COMPLETE]
        study.sampler = optuna.samplers.TPESampler(seed=self.seed + len(study.trials))
        for parameters in first:
            study.enqueue_trial(parameters, skip_if_exists=True)
        left = seconds - sum(t.duration.total_seconds() for t in done if t.duration)
        if left > 0 or not done:
            study.optimize(objective, timeout=max(left, 0.01))
        return optuna.trial.FixedTrial(study.best_params)


def _suggest(
    chosen: optuna.trial.BaseTrial, space: Mapping[str, Any], prefix: str
) -> dict[str, Any]:
    """Two numbers are a range on a log scale, any other list is choices, and the rest is fixed."""

    def one(name: str, options: Any) -> Any:
        if not isinstance(options, list):
            return options
        if len(options) != 2 or isinstance(options[0], str):
            return chosen.suggest_categorical(name, options)
        suggest: Any = chosen.suggest_int if isinstance(options[0], int) else chosen.suggest_float
        return suggest(name, *options, log=True)

    return {key: one(prefix + key, options) for key, options in space.items()}

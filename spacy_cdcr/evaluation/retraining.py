"""Analyses that train the model's config again, or tune a baseline."""

from collections.abc import Iterator, Sequence
from itertools import combinations, product

import numpy as np

from ..errors import InputError
from ..training.corpus import Corpus, gold_events
from ..training.fitting import trial
from .baselines import BASELINES
from .links import link_rows
from .study import Row, Study, score_row

GRID_C = [2.0**power for power in range(-3, 6)]
GRID_K = [1, 2, 4, 8, 12, 16, 24, 32, 48]


def baselines(study: Study) -> Iterator[Row]:
    for name, test in study.tests.items():
        train = [item.gold_only() for item in study.splits[name][0]]
        for system, run in BASELINES.items():
            if system != "lemma-time" or any(item.article.published for item in test):
                labels, cut = run(train, test)
                yield {
                    "corpus": name,
                    "system": system,
                    "cut": cut,
                    **score_row(gold_events(test), labels),
                }


def seeds(study: Study) -> Iterator[Row]:
    """Each seed's scores, then their mean and standard deviation."""
    train, dev = zip(*study.splits.values())
    systems = [study.retrained(train, dev, {"training.seed": seed}) for seed in range(study.seeds)]
    for name, test in study.tests.items():
        rows = [study.scores(system, test) for system in systems]
        yield from ({"corpus": name, "seed": seed, **row} for seed, row in enumerate(rows))
        for label, summary in (("mean", np.mean), ("sd", np.std)):
            yield {
                "corpus": name,
                "seed": label,
                **{x: summary([row[x] for row in rows]) for x in rows[0]},
            }


def transfer(study: Study) -> Iterator[Row]:
    """Trained on each combination of corpora, and on each subset of the first with each other
    corpus. All features are used, since a selection suits one corpus."""
    splits, (first, *others) = dict(study.splits), study.splits
    mixes: list[Sequence[str]] = [
        m for n in range(len(splits)) for m in combinations(splits, n + 1)
    ]
    for name, topics in study.subsets.items():
        train, dev = (
            [item for item in part if item.gold.topic in topics] for part in splits[first]
        )
        if not train:
            raise InputError(f"No training document of {first} is in the topics of '{name}'.")
        splits[name] = train, dev
        mixes += [(name,), *((name, other) for other in others)]
    changes = {
        "resolver.only_features": None,
        "training.thresholds": [0.2, 0.3, 0.4, 0.5, 0.6, 0.7],
    }
    for mix in mixes:
        trains, devs = ([splits[name][at] for name in mix if splits[name][at]] for at in (0, 1))
        system = study.retrained(trains, devs, changes)
        for name, test in study.tests.items():
            yield {"trained_on": " + ".join(mix), "corpus": name, **study.scores(system, test)}


def grid(study: Study) -> Iterator[Row]:
    """Pair scores on the first corpus's dev split for each c and k of the pair sampling, averaged
    over seeds and over the link types that it has."""
    train, dev = next(iter(study.splits.values()))
    gold: Corpus = [item.gold_only() for item in dev]
    for c, k in product(GRID_C, GRID_K):
        rows = []
        for seed in range(study.seeds):
            sampling = {"@misc": "cdcr.SampledPairs.v1", "c": c, "k": k}
            system = study.retrained(
                [train], [], {"training.examples": sampling, "training.seed": seed}
            )
            rows += [
                r
                for r in link_rows(gold, trial(system, gold, study.resolver.device))
                if r["gold_links"]
            ]
        yield {"c": c, "k": k, **{x: np.mean([row[x] for row in rows]) for x in "prf"}}

"""Analyses of a corpus's links and of the scorer's decisions on them, by link type."""

from collections.abc import Iterator

import numpy as np

from ..events.mentions import mentions_of
from ..training.corpus import Corpus, gold_events
from ..training.fitting import Trial, trial
from ..training.sampling import LINK_TYPES, link_types, mention_groups
from .metrics import ratio, with_f
from .study import Row, Study

_ERRORS_SHOWN = 5


def _gold_links(events: np.ndarray) -> np.ndarray:
    members = (np.flatnonzero(events == event) for event in range(events.max() + 1))
    return np.vstack([own[np.array(np.triu_indices(len(own), 1)).T] for own in members])


def _link_counts(corpus: Corpus) -> list[int]:
    kinds = link_types(mention_groups(corpus), _gold_links(gold_events(corpus)))
    return np.bincount(kinds, minlength=len(LINK_TYPES)).tolist()


def _all_splits(study: Study) -> dict[str, Corpus]:
    """Each corpus whole, where its train and dev splits were given."""
    others = study.splits if study.train_records else {}
    return {
        name: [item.gold_only() for part in (test, *others.get(name, ())) for item in part]
        for name, test in study.tests.items()
    }


def statistics(study: Study) -> Iterator[Row]:
    for name, corpus in _all_splits(study).items():
        sizes = np.bincount(gold_events(corpus))
        yield {
            "corpus": name,
            "topics": len({item.gold.topic for item in corpus}),
            "subtopics": len({item.gold.subtopic for item in corpus}),
            "documents": len(corpus),
            "sentences": sum(len(item.article.spans["sentence"]) for item in corpus),
            "mentions": int(sizes.sum()),
            "events": len(sizes),
            "singletons": int((sizes == 1).sum()),
            **{f"{kind} links": n for kind, n in zip(LINK_TYPES, _link_counts(corpus))},
        }


def event_sizes(study: Study) -> Iterator[Row]:
    for name, corpus in _all_splits(study).items():
        for size, count in zip(*np.unique(np.bincount(gold_events(corpus)), return_counts=True)):
            yield {"corpus": name, "mentions": int(size), "events": int(count)}


def link_rows(corpus: Corpus, tried: Trial) -> Iterator[Row]:
    """A pair is linked at a probability of 0.5. One that was no candidate is not linked."""
    scored, gold = tried
    linked = scored.pairs[scored.probabilities >= 0.5]
    kinds, right = link_types(mention_groups(corpus), linked), np.equal(*gold[linked.T])
    for at, (kind, total) in enumerate(zip(LINK_TYPES, _link_counts(corpus))):
        hits, found = right[kinds == at].sum(), int((kinds == at).sum())
        scores = {
            x: 100 * value for x, value in with_f(ratio(hits, found), ratio(hits, total)).items()
        }
        yield {"link_type": kind, "gold_links": total, "found_links": found, **scores}


def links(study: Study) -> Iterator[Row]:
    for name, corpus in study.tests.items():
        for row in link_rows(corpus, trial(study.system(), corpus, study.resolver.device)):
            yield {"corpus": name, **row}


def errors(study: Study) -> Iterator[Row]:
    random = np.random.default_rng(0)
    for name, corpus in study.tests.items():
        scored, gold = trial(study.system(), corpus, study.resolver.device)
        mentions = mentions_of(scored.table.articles)
        linked, right = (
            {(a, b) for a, b in pairs.tolist()}
            for pairs in (scored.pairs[scored.probabilities >= 0.5], _gold_links(gold))
        )
        for error, wrong in (
            ("false positive", linked - right),
            ("false negative", right - linked),
        ):
            pairs = random.permutation(np.array(sorted(wrong), int).reshape(-1, 2))
            kinds = link_types(mention_groups(corpus), pairs)
            for at, kind in enumerate(LINK_TYPES):
                for one, other in pairs[kinds == at][:_ERRORS_SHOWN]:
                    a, b = mentions[one], mentions[other]
                    sides = {
                        "action_a": a.text,
                        "sentence_a": a.sentence,
                        "action_b": b.text,
                        "sentence_b": b.sentence,
                    }
                    yield {"corpus": name, "link_type": kind, "error": error, **sides}

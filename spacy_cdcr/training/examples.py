"""Training collections that vary in all the ways that users' collections do."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np
import torch

from ..offsets import starts_in
from ..resolution.features.position import light_actions
from ..resolution.protocols import Example
from ..resolution.system import System
from ..resolution.table import MentionTable
from .corpus import Corpus, gold_events, split_folds, stories

_GUESSES_KEPT = 0.5
_UNLIKE_ACTIONS = 0.5
_EASY_KEPT = 0.2


class VariedCollections:
    """Each fold with gold mentions alone and among detected ones, whole and with two or three
    articles a story, and with and without dates.

    `cosines` are those at which the encoder's vectors of two sentences are related, alike and all
    but the same.
    """

    def __init__(self, folds: int, cosines: Sequence[float] = (0.55, 0.7, 0.85)) -> None:
        self.folds, self.cosines = folds, cosines

    def __call__(
        self, corpora: Sequence[Corpus], system: System, device: torch.device, seed: int
    ) -> Iterator[Example]:
        random = np.random.default_rng(seed)
        for corpus in corpora:
            for fold, whole in enumerate(split_folds(corpus, self.folds, seed)):
                views = [
                    (whole, False),
                    (whole, True),
                    *((_few(whole, random), dense) for dense in (False, True)),
                ]
                for number, (items, dense) in enumerate(views):
                    items = [item if dense else item.gold_only() for item in items]
                    items = [item.without_date() if (number + fold) % 2 else item for item in items]
                    if sum(len(item.events) for item in items) > 1:
                        table = system.table([item.article for item in items], device)
                        pairs = system.candidates(table, np.arange(len(table)))
                        labels = _labels(items, table, pairs, self.cosines, random)
                        yield _thinned(Example(table, pairs, labels, fold), random)


def _thinned(example: Example, random: np.random.Generator) -> Example:
    """Most negative pairs are of unlike actions. A few of those, weighted up, teach as much."""
    left, right = example.table.tensor(example.pairs).long().T
    unlike = example.table.vectors("lemma").cosine(left, right).cpu().numpy() < _UNLIKE_ACTIONS
    easy = (example.labels == 0) & unlike
    dropped = easy & (random.random(len(easy)) > _EASY_KEPT)
    return replace(
        example,
        labels=np.where(dropped, -1, example.labels),
        weights=np.where(easy, 1 / _EASY_KEPT, 1),
    )


def _few(corpus: Corpus, random: np.random.Generator) -> Corpus:
    by_story = defaultdict(list)
    for item, story in zip(corpus, stories(corpus)):
        by_story[story].append(item)
    return [
        own[at]
        for own in by_story.values()
        for at in random.permutation(len(own))[: random.integers(2, 4)]
    ]


def _labels(
    corpus: Corpus,
    table: MentionTable,
    pairs: np.ndarray,
    cosines: Sequence[float],
    random: np.random.Generator,
) -> np.ndarray:
    events = gold_events(corpus)[pairs.T]
    checked = np.array(
        [
            item.gold.checked is None or starts_in(action, item.gold.checked)
            for item in corpus
            for action in item.article.actions
        ]
    )
    same_lemma = np.equal(*table.lemma_terms[pairs.T])
    labels = np.where((events >= 0).all(axis=0), events[0] == events[1], -1).astype(np.int8)
    # The other action was seen and not linked. With the same lemma, it may have been missed.
    labels[((events >= 0).sum(axis=0) == 1) & checked[pairs.T].all(axis=0) & ~same_lemma] = 0
    guessed = (events < 0).all(axis=0) & (
        random.random(len(pairs)) < np.where(same_lemma, _GUESSES_KEPT, 0.05)
    )
    labels[guessed] = _guesses(corpus, table, pairs[guessed], cosines)
    return labels


def _guesses(
    corpus: Corpus, table: MentionTable, pairs: np.ndarray, cosines: Sequence[float]
) -> np.ndarray:
    """Labels by rule, for detected mentions that nobody labelled. Gold mentions are mostly of an
    article's main event, and alone they teach that one word in one story is one event."""
    related, alike, same = cosines
    left, right = table.tensor(pairs).long().T

    def found(part: str, whole: str) -> np.ndarray:
        ways = (
            table.bags(part).found_in(table.bags(whole), *way)
            for way in ((left, right), (right, left))
        )
        return torch.maximum(*ways).cpu().numpy()

    sentence, window = (
        table.vectors(name).cosine(left, right).cpu().numpy() for name in ("sentence", "window")
    )
    story = np.unique([str(name) for name in stories(corpus)], return_inverse=True)[1]
    docs = table.doc[pairs.T]
    light = light_actions(table)[pairs.T].any(axis=0)
    apart = [
        np.not_equal(*story[docs]),
        light & (sentence < alike),
        (found("action", "lead") == 0) & (sentence < related),
        found("participant_names", "sentence") == 0,
    ]
    copied = (
        (np.minimum(sentence, window) > same)
        & (docs[0] != docs[1])
        & np.equal(*table.lemma_terms[pairs.T])
    )
    return np.select([np.any(apart, axis=0), copied], [0, 1], -1)

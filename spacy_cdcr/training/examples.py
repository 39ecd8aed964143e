"""Training collections that vary in all the ways that users' collections do."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

import numpy as np
import torch

from ..offsets import starts_in
from ..resolution.features.position import light_actions
from ..resolution.protocols import Example
from ..resolution.system import System
from ..resolution.table import MentionTable
from .corpus import Corpus, gold_events, split_folds, stories

# Cosines of sentence vectors.
_UNLIKE_SENTENCES = 0.65
_SAME_SENTENCE = 0.9
_GUESSES_KEPT = 0.1


class VariedCollections:
    """Each fold with gold mentions alone and among detected ones, whole and with two or three
    articles a story, and with and without dates."""

    def __init__(self, folds: int) -> None:
        self.folds = folds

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
                        yield Example(table, pairs, _labels(items, table, pairs, random), fold)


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
    corpus: Corpus, table: MentionTable, pairs: np.ndarray, random: np.random.Generator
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
    # Nobody labelled most of "said". Two are one event where the sentence is a copy, and not
    # where the sentences are unlike.
    guessed = np.flatnonzero((events < 0).all(axis=0) & (random.random(len(pairs)) < _GUESSES_KEPT))
    left, right = table.tensor(pairs[guessed]).long().T
    sentence, window = (
        table.vectors(name).cosine(left, right).cpu().numpy() for name in ("sentence", "window")
    )
    labels[
        guessed[light_actions(table)[pairs[guessed].T].any(axis=0) & (sentence < _UNLIKE_SENTENCES)]
    ] = 0
    story = np.unique([str(name) for name in stories(corpus)], return_inverse=True)[1]
    docs = table.doc[pairs[guessed].T]
    copied = (
        (np.minimum(sentence, window) > _SAME_SENTENCE)
        & np.equal(*story[docs])
        & (docs[0] != docs[1])
    )
    labels[guessed[copied & same_lemma[guessed]]] = 1
    return labels

"""The mention table: a collection as arrays, with a row for each mention."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, Any, TypeVar

import numpy as np
import torch
from torch import Tensor

from ..annotations.layout import ARGUMENT_KINDS
from ..devices import release_memory
from ..threads import in_threads
from ..workers import Workers
from .columns import Bags, Vectors, expand, ranks, sum_rows
from .pairs import batches
from .terms import TermWeights, term_id

if TYPE_CHECKING:
    from .articles import Article

T = TypeVar("T")
LEAD_SENTENCES = 3
_LEAD_WORDS = 60
_BAG_SIZES = {"document": 128, "context": 48, "lead": 40, "sentence": 24, "window": 10, "lemma": 1}
_WINDOW = 5
_NEARBY_ACTIONS = 3


class MentionTable:
    """Columns are built when first asked for. Words and spans are numbered across all articles."""

    def __init__(
        self, articles: Sequence["Article"], weights: TermWeights, device: torch.device
    ) -> None:
        self.articles, self.weights, self.device = articles, weights, device
        # A cluster for the features of pairs, in place of this machine's cores.
        self.workers: Workers | None = None
        self._columns: dict[Any, Any] = {}
        self.word_bounds = np.cumsum([0, *(len(article.terms) for article in articles)])
        self.terms = self._joined(lambda article: article.terms)
        self.doc = self.docs_of("action")
        self.doc_tensor = self.tensor(self.doc)
        self.first, self.stop = self.word_ranges("action")
        self.sentence = self.sentences_of(self.first)
        self.lemmas = [lemma for article in articles for lemma in article.lemmas]
        self.lemma_terms = np.array([term_id(lemma) for lemma in self.lemmas], int)
        self.texts = [a.text[start:end] for a in articles for start, end in a.actions]

    def __len__(self) -> int:
        return len(self.doc)

    def map_pairs(
        self, function: Callable[[np.ndarray], T], pairs: np.ndarray, *, local: bool = False
    ) -> list[T]:
        """A result for each batch. The first runs alone, which builds the columns for the rest."""
        first, *rest = (pairs[batch] for batch in batches(len(pairs)))
        done = function(first)
        if self.workers and rest and not local:
            return [done, *self.workers(function, rest)]
        return [done, *in_threads(function, rest, self.device)]

    def column(self, name: Any, build: Callable[[], T]) -> T:
        """Keeps what a feature derives from the table, so that it is built once."""
        if name not in self._columns:
            self._columns[name] = build()
        return self._columns[name]

    def values(self, name: str, build: Callable[[], Any]) -> Tensor:
        """A kept column of numbers, on the table's device."""
        return self.column(name, lambda: self.tensor(build()))

    def tensor(self, values: Any) -> Tensor:
        # Ray hands over arrays that cannot be written, which PyTorch will not share in silence.
        return torch.as_tensor(np.require(values, requirements="W"), device=self.device)

    def _joined(self, part: Callable[["Article"], np.ndarray]) -> np.ndarray:
        return np.concatenate([part(article) for article in self.articles])

    def docs_of(self, kind: str) -> np.ndarray:
        sizes = [len(article.spans[kind]) for article in self.articles]
        return np.repeat(np.arange(len(sizes)), sizes)

    def word_ranges(self, kind: str) -> tuple[np.ndarray, np.ndarray]:
        def build() -> tuple[np.ndarray, np.ndarray]:
            first = self._joined(
                lambda a: np.searchsorted(a.word_starts, a.spans[kind][:, 0], "right")
            )
            stop = self._joined(lambda a: np.searchsorted(a.word_starts, a.spans[kind][:, 1]))
            first, base = np.maximum(first - 1, 0), self.word_bounds[self.docs_of(kind)]
            return base + first, base + np.maximum(stop, first + 1)

        return self.column(("words", kind), build)

    def sentences_of(self, words: np.ndarray) -> np.ndarray:
        return np.searchsorted(self.word_ranges("sentence")[0], words, "right") - 1

    def links(self, kind: str) -> tuple[np.ndarray, np.ndarray]:
        """Mentions in rising order, and beside each one of its arguments."""
        sizes = [(0, 0), *((len(a.lemmas), len(a.spans[kind])) for a in self.articles)]
        rows = np.vstack(
            [a.links[kind] + base for a, base in zip(self.articles, np.cumsum(sizes, 0))]
        )
        return rows[:, 0], rows[:, 1]

    def bags(self, name: str) -> Bags:
        """`document`, `lead`, `context`, `sentence`, `window`, `action` or a kind of argument,
        with `_names` or `_numbers` for those words only; `lemma`; `nearby_actions`."""
        return self.column(("bags", name), lambda: self._build_bags(name))

    def _build_bags(self, name: str) -> Bags:
        region, _, only = name.partition("_")
        size = _BAG_SIZES.get(region, 8)
        if name == "lemma":
            rows, terms = np.arange(len(self)), self.lemma_terms
        elif name == "nearby_actions":
            rows, terms = self._nearby_actions()
        else:
            rows, words = self._region(region)
            terms = self.terms[words]
            if only:
                flags = self._joined(lambda a: a.is_name if only == "names" else a.is_number)
                terms, size = terms * flags[words], size // 3
            elif region in ("document", "lead"):
                sizes = [len(article.title_terms) for article in self.articles]
                rows = np.r_[rows, np.repeat(np.arange(len(sizes)), sizes)]
                terms = np.r_[terms, self._joined(lambda article: article.title_terms)]
        owner, count = None, len(self)
        if region in ("document", "lead"):
            owner, count = self.doc_tensor, len(self.articles)
        elif region in ("sentence", "context"):
            owner, count = self.tensor(self.sentence), len(self.word_ranges("sentence")[0])

        def weigh(terms: np.ndarray, counts: np.ndarray) -> np.ndarray:
            return self.weights(terms) * (1 + np.log(counts))

        bags = Bags.collect(rows[terms > 0], terms[terms > 0], weigh, (count, size), self.device)
        return replace(bags, owner=owner)

    def context_ranges(self) -> tuple[np.ndarray, np.ndarray]:
        """For each sentence, the words from two sentences before it to two after."""
        (first, stop), docs = self.word_ranges("sentence"), self.docs_of("sentence")
        at = np.arange(len(docs))
        low, high = np.searchsorted(docs, docs), np.searchsorted(docs, docs, "right") - 1
        return first[np.maximum(at - 2, low)], stop[np.minimum(at + 2, high)]

    def _region(self, region: str) -> tuple[np.ndarray, np.ndarray]:
        """Rows, and beside each one of its words."""
        first, stop = self.word_bounds[:-1], self.word_bounds[1:]
        if region == "document":
            return expand(first, stop)
        if region == "lead":
            return expand(first, np.minimum(stop, first + _LEAD_WORDS))
        if region == "context":
            return expand(*self.context_ranges())
        if region == "window":
            first, stop = (bound[self.sentence] for bound in self.word_ranges("sentence"))
            rows, words = expand(
                np.maximum(first, self.first - _WINDOW), np.minimum(stop, self.stop + _WINDOW)
            )
            outside = (words < self.first[rows]) | (words >= self.stop[rows])
            return rows[outside], words[outside]
        if region in ARGUMENT_KINDS:
            mentions, arguments = self.links(region)
            rows, words = expand(*(bound[arguments] for bound in self.word_ranges(region)))
            return mentions[rows], words
        return expand(*self.word_ranges(region))

    def _nearby_actions(self) -> tuple[np.ndarray, np.ndarray]:
        positions = self.word_ranges("detected")[0]
        before, after = (
            np.searchsorted(positions, self.first),
            np.searchsorted(positions, self.stop),
        )
        rows, at = expand(
            np.maximum(before - _NEARBY_ACTIONS, 0),
            np.minimum(after + _NEARBY_ACTIONS, len(positions)),
        )
        kept = (self.docs_of("detected")[at] == self.doc[rows]) & (
            (at < before[rows]) | (at >= after[rows])
        )
        return rows[kept], self._joined(lambda a: a.detected_terms)[at[kept]]

    def vectors(self, name: str) -> Vectors:
        """`document`, `lead`, `opening`, `sentence`, `window`, `action`, `action_middle`, `lemma`,
        or the mean of a mention's arguments of one kind."""
        return self.column(("vectors", name), lambda: self._build_vectors(name))

    def stored_vectors(self, name: str) -> Tensor:
        """The articles' rows become views of the result, so the vectors are in memory once."""
        joined = self._joined(lambda article: article.vectors[name])
        ends = np.cumsum([len(article.vectors[name]) for article in self.articles])
        for article, rows in zip(self.articles, np.split(joined, ends)):
            article.vectors[name] = rows
        release_memory(joined.nbytes)
        return self.tensor(joined)

    def _build_vectors(self, name: str) -> Vectors:
        if counted := {"document": np.inf, "lead": LEAD_SENTENCES, "opening": 1}.get(name):
            docs, (first, stop) = self.docs_of("sentence"), self.word_ranges("sentence")
            members = np.flatnonzero(ranks(docs) < counted)
            sentences, sizes = self.vectors("sentence").values, (stop - first)[members]
            sums = sum_rows(sentences, sizes, docs[members], members, len(self.articles))
            return Vectors(sums, self.doc_tensor)
        if name in ARGUMENT_KINDS:
            mentions, arguments = self.links(name)
            # Most mentions have none of a kind, and those share an empty last row.
            having, rows = np.unique(mentions, return_inverse=True)
            owner = np.full(len(self), len(having))
            owner[having] = np.arange(len(having))
            sums = sum_rows(
                self.stored_vectors(name), np.ones(len(rows)), rows, arguments, len(having) + 1
            )
            return Vectors(sums, self.tensor(owner))
        return Vectors(
            self.stored_vectors(name), self.tensor(self.sentence) if name == "sentence" else None
        )

"""A collection with its pairs scored, which is cheap to cluster again."""

import weakref
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np
from spacy.tokens import Doc

from ..errors import InputError
from ..events.mentions import EventMention, mentions_of
from ..formats.corrections import Correction, MentionKey
from .articles import Article
from .protocols import ScoredPairs


@dataclass
class ScoredCollection:
    """What `score_pairs` gives. Iterating yields two mentions and their probability; of exact
    copies of a document, one stands for all."""

    copies: list[list[Article]]
    corrections: Sequence[Correction] = ()
    scored: ScoredPairs | None = None
    # The Docs that the caller still holds, which are told their events.
    docs: list[tuple[Article, "weakref.ref[Doc]"]] = field(default_factory=list)

    def __len__(self) -> int:
        return len(self.scored.pairs) if self.scored else 0

    def __iter__(self) -> Iterator[tuple[EventMention, EventMention, float]]:
        if self.scored:
            mentions = mentions_of(self.scored.table.articles)
            for (one, other), chance in zip(self.scored.pairs, self.scored.probabilities):
                yield mentions[one], mentions[other], float(chance)

    @cached_property
    def _first_rows(self) -> dict[str | None, tuple[Article, int]]:
        bases = np.cumsum([0, *(len(group[0].lemmas) for group in self.copies)]).tolist()
        return {a.id: (a, base) for group, base in zip(self.copies, bases) for a in group}

    def find(self, key: MentionKey) -> tuple[EventMention, int]:
        """The mention that starts at a character, or else covers it, and its row in the table."""
        name, at = key
        # mentions.csv puts an apostrophe before an id that a spreadsheet would run.
        if not (
            found := self._first_rows.get(name) or self._first_rows.get(name.removeprefix("'"))
        ):
            raise InputError(f"No document with mentions has the id '{name}'.")
        article, base = found
        covering = [
            (start != at, n) for n, (start, end) in enumerate(article.actions) if start <= at < end
        ]
        if not covering:
            starts = sorted((start for start, _ in article.actions), key=lambda x: abs(x - at))[:3]
            raise InputError(
                f"'{name}' has no mention at character {at}. The nearest start at {starts}."
            )
        return EventMention(article, min(covering)[1]), base + min(covering)[1]

    def corrected_pairs(self, *, must: bool) -> np.ndarray:
        rows = []
        for correction in (c for c in self.corrections if c.must == must):
            try:
                rows.append([self.find(key)[1] for key in (correction.one, correction.other)])
                if rows[-1][0] == rows[-1][1] and not must:
                    raise InputError("it keeps a mention apart from itself.")
            except InputError as error:
                raise InputError(f"Corrections, row {correction.row}: {error}") from None
        return np.array(rows, int).reshape(-1, 2)

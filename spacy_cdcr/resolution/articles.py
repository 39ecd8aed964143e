"""The article: all that resolving needs of one annotated Doc, in plain arrays."""

import hashlib
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
from spacy.tokens import Doc

from ..annotations import layout
from ..annotations.view import ground, read_mentions
from ..grounding.gazetteer import Place
from ..grounding.intervals import Interval
from ..lang import action_lemma
from ..offsets import Offsets
from ..pipeline.vectors import POOLED
from .terms import term_id, word_term

_ACTION_VECTORS = ("lemma", *(name for name, (kind, *_) in POOLED.items() if kind == "action"))
_NONE: Mapping[str, Any] = {}


@dataclass
class Article:
    id: str | None
    text: str
    lang: str
    published: str | None
    title: str | None
    source: str | None
    url: str | None
    # Of the words and title, whatever the white space.
    content_hash: str
    # A value for each word.
    word_starts: np.ndarray
    terms: np.ndarray
    is_name: np.ndarray
    is_number: np.ndarray
    title_terms: np.ndarray
    # Rows of character offsets: the four kinds, "sentence", and the tagger's "detected" actions.
    spans: dict[str, np.ndarray]
    detected_terms: np.ndarray
    # For each kind of argument, rows of an action's number and an argument's.
    links: dict[str, np.ndarray]
    vectors: dict[str, np.ndarray]
    # A value for each action.
    lemmas: list[str]
    dates: list[Interval | None]
    places: list[Place | None]
    # What the user gave with each action: `extent`, `prominence`, `realis`, `sentiment`.
    attributes: list[Mapping[str, Any]]
    # A value for each time span and each location span.
    named_dates: list[Interval | None]
    named_places: list[Place | None]
    # What the host's entity linker found: character offsets and `kb_id_`.
    entities: list[tuple[int, int, str]]

    # The same for an article and its near-duplicates, once their collection is known.
    original: str = ""

    @cached_property
    def actions(self) -> list[Offsets]:
        return [(start, end) for start, end in self.spans["action"].tolist()]

    @cached_property
    def sentences(self) -> list[Offsets]:
        return [(start, end) for start, end in self.spans["sentence"].tolist()]

    @cached_property
    def identity(self) -> tuple[str, str, bytes]:
        """Equal for copies. Sorting by it makes a result independent of order and of ids."""
        spans = [np.searchsorted(self.word_starts, self.spans[kind]) for kind in layout.KINDS]
        parts = [
            *(words.tobytes() for words in spans),
            repr([self.lemmas, self.entities, *filter(None, self.attributes)]).encode(),
        ]
        return self.content_hash, self.published or "", hashlib.sha256(b"|".join(parts)).digest()

    def with_actions(self, kept: Sequence[int]) -> "Article":
        """As if only these actions, by number and in order, had been given."""
        rows = np.array(kept, int)
        links = {kind: pairs[np.isin(pairs[:, 0], rows)] for kind, pairs in self.links.items()}
        for pairs in links.values():
            pairs[:, 0] = np.searchsorted(rows, pairs[:, 0])
        return replace(
            self,
            spans={**self.spans, "action": self.spans["action"][rows]},
            links=links,
            vectors={**self.vectors, **{n: self.vectors[n][rows] for n in _ACTION_VECTORS}},
            lemmas=[self.lemmas[row] for row in kept],
            dates=[self.dates[row] for row in kept],
            places=[self.places[row] for row in kept],
            attributes=[self.attributes[row] for row in kept],
        )


def read_article(doc: Doc) -> Article:
    """From a Doc that the annotator has just passed."""
    view, lang, encoding = doc._.cdcr, doc.lang_, layout.read_encoding(doc)
    offsets = layout.read_all_spans(doc)
    grounding = ground(doc, offsets)
    text, mentions = grounding.text, read_mentions(doc, offsets, lambda: grounding)
    tokens = doc.to_array(["IDX", "LENGTH", "IS_SPACE", "LIKE_NUM"]).reshape(-1, 4).astype(int)
    starts, sizes, _, is_number = tokens[tokens[:, 2] == 0].T
    words = [text[start:end] for start, end in zip(starts.tolist(), (starts + sizes).tolist())]
    terms = np.array(
        [word_term(w, lang, n) for w, n in zip(words, (is_number > 0).tolist())], np.int32
    )
    offsets["detected"] = list(encoding.detected)
    spans = {kind: _pairs(rows) for kind, rows in offsets.items()}
    links = {}
    for kind in layout.ARGUMENT_KINDS:
        numbers = {span: number for number, span in enumerate(offsets[kind])}
        rows = [(at, numbers[span]) for at, m in enumerate(mentions) for span in m.arguments[kind]]
        links[kind] = _pairs(rows)
    given = layout.read_given(doc)
    title_words = re.findall(r"\w+(?:[.,]\d+)*", view.title or "")
    return Article(
        id=view.id,
        text=text,
        lang=lang,
        published=view.published,
        title=view.title,
        source=view.source,
        url=view.url,
        content_hash=hashlib.sha256("\0".join([*title_words, "", *words]).encode()).hexdigest(),
        word_starts=starts.astype(np.int32),
        terms=terms,
        is_name=_names(words, terms, np.isin(starts, spans["sentence"][:, 0])),
        is_number=is_number > 0,
        title_terms=np.array([word_term(w, lang, w[0].isdigit()) for w in title_words], np.int32),
        spans=spans,
        detected_terms=np.array(
            [term_id(action_lemma(text, span, lang)) for span in encoding.detected], np.int32
        ),
        links=links,
        vectors=dict(encoding.vectors),
        lemmas=[action_lemma(text, span, lang) for span in offsets["action"]],
        dates=[mention.date for mention in mentions],
        places=[mention.place for mention in mentions],
        attributes=[given.get(action, _NONE) for action in offsets["action"]],
        named_dates=[grounding.date([span]) for span in offsets["time"]],
        named_places=[grounding.places.get(span) for span in offsets["location"]],
        entities=[
            (e.start_char, e.end_char, e.kb_id_) for e in doc.ents if e.kb_id_ not in ("", "NIL")
        ],
    )


def _pairs(rows: Sequence[tuple[int, int]]) -> np.ndarray:
    return np.array(rows, np.int32).reshape(-1, 2)


def _names(words: list[str], terms: np.ndarray, opens_sentence: np.ndarray) -> np.ndarray:
    """A term that the text capitalises inside a sentence and never writes in lower case."""
    capital = np.array([word[0].isupper() for word in words], bool)
    return np.isin(terms, np.setdiff1d(terms[capital & ~opens_sentence], [0, *terms[~capital]]))

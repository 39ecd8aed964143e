"""Why two mentions are one event or not, in plain words."""

import math
import re
from dataclasses import dataclass, field

import numpy as np

from ..events.mentions import EventMention
from .linkage import AverageLinkage
from .protocols import Clusterer, ScoredPairs

_PARTS = {
    "action": "actions",
    "action_middle": "actions' grammar and sense",
    "lemma": "actions' dictionary forms",
    "text": "actions",
    "window": "words around the actions",
    "sentence": "sentences",
    "context": "nearby sentences",
    "lead": "articles' leads",
    "opening": "articles' first sentences",
    "document": "articles",
    "participant": "participants",
    "time": "time expressions",
    "location": "locations",
    "nearby_actions": "nearby actions",
}
_WORDS = {
    "first_pass": "the first pass's probability",
    "pair_head": "the network's view of the two actions",
    "document_link": "the best link between the two articles",
    "best_link": "a mention's best link to any other",
    "share_of_best": "this link against a mention's best",
    "share_of_best_in_document": "this link against a mention's best in the other's article",
    "links": "how many links a mention has",
    "same_document": "same article",
    "same_text": "same action word",
    "same_lemma": "same dictionary form",
    "sentence_distance": "sentences between them",
    "word_distance": "words between them",
    "sentence_number": "how far down its article a mention is",
    "action_words": "words in the action",
    "action_repeats": "how often an article uses the action",
    "light_action": "a reporting or light verb",
    "publication_gap": "days between the publications",
    "date_gap": "days between the mentions' dates",
    "story_date_gap": "days between the articles' main dates",
    "place_gap": "kilometres between the mentions' places",
    "story_place_gap": "kilometres between the articles' main places",
}
_PATTERNS = [
    (r"neighbours_(\w+)_(?:cosine|terms)", "likeness of linked mentions' {}"),
    (r"(\w+)_cosine", "likeness in meaning of the {}"),
    (r"(\w+)_terms", "shared words of the {}"),
    (r"(\w+)_in_(\w+)", "words of the {} found across the {}"),
    (r"(\w+)_to_(\w+)", "likeness of the {} to the {}"),
    (
        r"(\w+)_(?:levenshtein|jaro_winkler|prefix|words|dice|mlipns)",
        "likeness in spelling of the {}",
    ),
]


def in_words(name: str) -> str:
    """A user's own feature goes by its name."""
    if both := re.fullmatch(r"(.+)_(min|max)", name):
        return f"{in_words(both[1])} ({'lower' if both[2] == 'min' else 'higher'} of two)"
    if name in _WORDS:
        return _WORDS[name]
    for pattern, words in _PATTERNS:
        if match := re.fullmatch(pattern, name):
            return words.format(*map(_part, match.groups()))
    return name.replace("_", " ")


def _part(name: str) -> str:
    region, _, only = name.rpartition("_")
    if only in ("names", "numbers"):
        return f"{only} in the {_part(region)}"
    return _PARTS.get(name, name.replace("_", " "))


@dataclass
class Contribution:
    feature: str
    description: str
    # NaN where unknown.
    value: float
    # Added to the log odds that the two are one event.
    log_odds: float


@dataclass
class Explanation:
    """`probability` is None for two mentions that were never candidates."""

    one: EventMention
    other: EventMention
    same_event: bool
    probability: float | None = None
    # Largest first. With the model's base rate, which is among them, they sum to its log odds.
    contributions: list[Contribution] = field(default_factory=list)
    conflicts: list[str] = field(default_factory=list)

    def text(self, most: int | None = 12) -> str:
        lines = [
            f'{m.doc_id}:{m.start_char} "{m.text}" in: {m.sentence}' for m in (self.one, self.other)
        ]
        lines.append(
            "They are in the same event." if self.same_event else "They are in different events."
        )
        if self.probability is None:
            lines.append(
                "They were never candidates: neither is among the other's nearest mentions."
            )
        else:
            lines.append(f"The probability that this pair is one event is {self.probability:.3f}.")
        lines += [f"A conflict counts against them: {conflict}." for conflict in self.conflicts]
        for part in self.contributions[:most]:
            value = (
                ""
                if part.feature == "base"
                else ": unknown"
                if math.isnan(part.value)
                else f": {part.value:.3g}"
            )
            lines.append(f"{part.log_odds:+7.2f}  {part.description}{value}")
        if rest := self.contributions[most:] if most else []:
            lines.append(
                f"{sum(part.log_odds for part in rest):+7.2f}  {len(rest)} smaller features"
            )
        return "\n".join(lines)

    def __str__(self) -> str:
        return self.text()


def explain_pair(
    explanation: Explanation, scored: ScoredPairs, clusterer: Clusterer, pair: np.ndarray
) -> Explanation:
    explanation.probability = float(scored.score_more(pair)[0])
    if isinstance(clusterer, AverageLinkage):
        conflicts = clusterer.conflicts(scored.table, pair)
        explanation.conflicts = [name for name, has in conflicts.items() if has[0]]
    parts = scored.contributions(pair) if scored.contributions else {}
    found = (
        Contribution(n, "the base rate" if n == "base" else in_words(n), *p)
        for n, p in parts.items()
    )
    explanation.contributions = sorted(found, key=lambda part: -abs(part.log_odds))
    return explanation

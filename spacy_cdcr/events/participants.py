"""An event's participants, with their spellings merged."""

import re
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field

from rapidfuzz import fuzz

from ..lang import language_data, lemma, stop_words
from .mentions import EventMention

_MOST_SPELLINGS = 60
_LONGEST = 8


@dataclass
class Participant:
    name: str
    mentions: int = 0
    spellings: list[str] = field(default_factory=list)


def named_participants(mention: EventMention) -> list[tuple[int, str]]:
    """The start and text of each that is no pronoun, without a possessive ending."""
    pronouns = language_data(mention.article.lang)["pronouns"]
    found = ((at, re.sub(r"['’]s?$", "", text)) for at, text in mention.arguments("participant"))
    return [
        (at, t)
        for at, t in found
        if (t.lower() not in pronouns or t.isupper() and t[1:]) and 0 < len(t.split()) <= _LONGEST
    ]


def merge_participants(mentions: Iterable[EventMention]) -> list[Participant]:
    """A spelling joins a longer one that has all its words, or that differs by a slip: "Solheim"
    and "Ingrid Solhiem" are "Ingrid Solheim". One that fits two, like a shared surname, stays."""
    counts = Counter((text, m.article.lang) for m in mentions for _, text in named_participants(m))
    words = {key: _words(*key) for key, _ in counts.most_common(_MOST_SPELLINGS)}
    groups: list[tuple[frozenset[str], Participant]] = []
    for key in sorted(words, key=lambda key: -len(words[key])):
        own = words[key]
        fitting = [group for full, group in groups if own <= full or _slip(own, full)]
        exact = [group for full, group in groups if own == full]
        if not exact and len(fitting) != 1:
            groups.append((own, Participant(key[0])))
            exact = [groups[-1][1]]
        group = (exact or fitting)[0]
        group.mentions += counts[key]
        group.spellings.append(key[0])
    return sorted((group for _, group in groups), key=lambda group: -group.mentions)


def _words(text: str, lang: str) -> frozenset[str]:
    words = re.findall(r"\w+", text.replace(".", "").lower())
    kept = [word for word in words if word not in stop_words(lang)] or words or [text]
    return frozenset(lemma(word, lang) for word in kept)


def _slip(one: frozenset[str], other: frozenset[str]) -> bool:
    a, b = (" ".join(sorted(words)) for words in (one, other))
    return len(a) > 7 and not any(map(str.isdigit, a + b)) and fuzz.ratio(a, b) >= 90

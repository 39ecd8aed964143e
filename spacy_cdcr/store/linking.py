"""Linking new articles to stored events, by resolving them with the likest stored articles."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from itertools import zip_longest

import numpy as np

from ..events.mentions import EventMention
from ..resolution.articles import Article
from ..resolution.linkage import AverageLinkage
from ..resolution.resolver import Resolver
from .database import Database

_INDEXED_TERMS = 40
_RELATED_EACH = 30
_LEAST_LIKENESS = 0.03
# Related documents are read until they hold this many mentions, and one more for each new one.
_SPARE_MENTIONS = 2000


def index_terms(articles: Sequence[Article], resolver: Resolver) -> list[dict[int, float]]:
    """Each article's weightiest terms."""
    bags = resolver.system.table(articles, resolver.device).bags("document")
    weights, at = bags.weights.topk(_INDEXED_TERMS)
    rows = zip(bags.terms.gather(1, at).tolist(), weights.tolist())
    return [{term: weight for term, weight in zip(*row) if weight > 0} for row in rows]


def related_documents(
    database: Database, terms: Sequence[Mapping[int, float]], new_mentions: int
) -> list[str]:
    """Each new article's likest stored one, then each one's second, and so on."""
    ranked = (
        [
            name
            for name, x in database.related(own).most_common(_RELATED_EACH)
            if x >= _LEAST_LIKENESS
        ]
        for own in terms
    )
    chosen, room = [], _SPARE_MENTIONS + new_mentions
    for rank, names in enumerate(zip_longest(*ranked)):
        for name in dict.fromkeys(filter(None, names)):
            if name not in chosen and (room > 0 or not rank):
                chosen.append(name)
                room -= database.size(name)
    return chosen


@dataclass
class Group:
    """Mentions that are one event: new ones, and stored ones with their present event ids."""

    new: list[EventMention] = field(default_factory=list)
    stored: list[EventMention] = field(default_factory=list)


def link(
    new: Sequence[Article], stored: Sequence[Article], database: Database, resolver: Resolver
) -> list[Group]:
    """Stored events may grow and merge, and are never split."""
    collection = resolver.score_articles([*new, *stored])
    if not collection.scored:
        return []
    known = {a.id: [event for event, _ in database.mentions(a.id or "")] for a in stored}
    numbers: dict[object, int] = {}
    start = []
    for copies in collection.copies:
        events = next((known[a.id] for a in copies if a.id in known), None)
        for at in range(len(copies[0].lemmas)):
            start.append(
                numbers.setdefault(events[at] if events else (copies[0].id, at), len(numbers))
            )
    system = resolver.system
    clusterer = (
        system.clusterer if isinstance(system.clusterer, AverageLinkage) else AverageLinkage()
    )
    labels, scored = clusterer(
        collection.scored, system.candidates, resolver.threshold, np.array(start)
    )
    sure = system.confidences(scored, labels)
    groups: dict[int, Group] = defaultdict(Group)
    values = zip(labels.tolist(), sure.round(3).tolist())
    for copies in collection.copies:
        for at, (label, confidence) in zip(range(len(copies[0].lemmas)), values):
            for article in copies:
                if article.id in known:
                    groups[label].stored.append(
                        EventMention(article, at, known[article.id][at], confidence)
                    )
                else:
                    groups[label].new.append(EventMention(article, at, None, confidence))
    return list(groups.values())

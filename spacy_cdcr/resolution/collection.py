"""A collection in its canonical form, which neither the order nor the ids of documents affect."""

from collections import defaultdict
from collections.abc import Collection, Sequence

from ..errors import InputError
from .articles import Article


def name_articles(articles: Sequence[Article]) -> None:
    """Gives each article that lacks an id one from its content. Copies are numbered."""
    taken: set[str] = set()
    for article in articles:
        if article.id in taken and (article.id or "").startswith(article.content_hash[:12]):
            article.id = None  # Copies that were named in separate runs.
        if article.id in taken:
            raise InputError(f"Two documents have the id '{article.id}'. Give each its own.")
        if article.id is not None:
            taken.add(article.id)
    copies: dict[str, int] = defaultdict(int)
    unnamed = (article for article in articles if article.id is None)
    for article in sorted(unnamed, key=lambda a: (a.identity, a.url or "", a.source or "", a.text)):
        while article.id is None or article.id in taken:
            stem = article.content_hash[:12]
            copies[stem] += 1
            article.id = stem if copies[stem] == 1 else f"{stem}-{copies[stem]}"
        taken.add(article.id)


def group_copies(articles: Sequence[Article], apart: Collection[str] = ()) -> list[list[Article]]:
    """The articles that have mentions, with exact copies together: those are resolved once.
    The ids in `apart` join no copy."""
    groups = defaultdict(list)
    for article in articles:
        if article.lemmas:
            groups[article.identity, article.id if article.id in apart else ""].append(article)
    return [sorted(groups[key], key=lambda article: article.id or "") for key in sorted(groups)]

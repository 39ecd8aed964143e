"""`report.html`: one file that needs no network."""

import base64
import hashlib
import json
from collections.abc import Sequence
from pathlib import Path
from string import Template
from typing import Any

from ..events.cards import Event, source_of
from ..resolution.articles import Article

# These keep the page quick, however large the collection.
MOST_EVENTS = 5000
MOST_MENTIONS = 100
MOST_CHARACTERS = 6_000_000
_FOLDER = Path(__file__).parent


def write_report(path: Path, events: Sequence[Event], documents: int) -> None:
    script, style, page = (
        (_FOLDER / f"report.{x}").read_text("utf-8") for x in ("js", "css", "html")
    )
    # With "<" escaped, no text can close the element that holds the data.
    data = json.dumps(_data(events, documents), separators=(",", ":")).replace("<", "\\u003c")
    digest = base64.b64encode(hashlib.sha256(script.encode()).digest()).decode()
    html = Template(page).substitute(script=script, style=style, data=data, digest=digest)
    path.write_text(html, encoding="utf-8", newline="\n")


def _data(events: Sequence[Event], documents: int) -> dict[str, Any]:
    shown = events[:MOST_EVENTS]
    numbers: dict[str, int] = {}
    articles: list[dict[str, Any]] = []
    room, cards = MOST_CHARACTERS, []
    for event in shown:
        mentions = []
        # One from each article first, so that a cut list still shows who reported it.
        firsts = {m.doc_id: m for m in reversed(event.mentions)}
        chosen = set(
            list(dict.fromkeys([event.best_mention, *reversed(firsts.values()), *event.mentions]))[
                :MOST_MENTIONS
            ]
        )
        for m in (m for m in event.mentions if m in chosen):
            if m.doc_id not in numbers:
                numbers[m.doc_id] = len(articles)
                fits = len(m.article.text) <= room
                room -= len(m.article.text) * fits
                articles.append(_article(m.article, fits))
            start, end = m.sentence_offsets
            own = articles[numbers[m.doc_id]]["text"] is None
            sentence = m.article.text[start:end] if own else None
            mentions.append(
                [numbers[m.doc_id], m.start_char, m.end_char, start, end, m.confidence, sentence]
            )
        cards.append(event.card() | {"mentions": mentions, "size": len(event.mentions)})
    total = {
        "documents": documents,
        "events": len(events),
        "mentions": sum(len(e.mentions) for e in events),
    }
    return {"total": total, "events": cards, "articles": articles}


def _article(article: Article, with_text: bool) -> dict[str, Any]:
    return {
        "id": article.id,
        "title": article.title or " ".join(article.text[:90].split()) + "…",
        "source": source_of(article),
        "published": article.published,
        "url": article.url,
        "text": article.text if with_text else None,
    }

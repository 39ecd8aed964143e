"""A mention in a few words of its own sentence."""

import re

from ..lang import stop_words
from .mentions import EventMention
from .participants import named_participants

_BREAK = re.compile(r'[;:()"“”—!?]|[,.](?!\w)')
_WORDS_BETWEEN = 3
_WORDS_AFTER = 6


def phrase(mention: EventMention) -> str:
    """From the participant before the action to the one after it. With none after, the next few
    words of the clause."""
    text, start, end = mention.article.text, mention.start_char, mention.end_char
    named, words = named_participants(mention), mention.text
    if before := [(at, name) for at, name in named if at + len(name) <= start]:
        at, name = before[-1]
        between = text[at + len(name) : start]
        words = name + (between if _short(between) else ": ") + words
    after = next(((at, name) for at, name in named if at >= end), None)
    if after and _short(text[end : after[0]]):
        words += text[end : after[0]] + after[1]
    else:
        clause = _BREAK.split(text[end : min(mention.sentence_offsets[1], end + 200)], 1)[0]
        rest = re.findall(r"\s*\S+", clause)[:_WORDS_AFTER]
        while rest and rest[-1].strip().lower() in stop_words(mention.article.lang):
            rest.pop()
        words += "".join(rest)
    return " ".join(words.split())


def _short(between: str) -> bool:
    return len(between.split()) <= _WORDS_BETWEEN and not _BREAK.search(between)

"""Stretches of text as character offsets, the one way in which all parts name a span."""

from bisect import bisect_right
from collections.abc import Iterable, Sequence

Offsets = tuple[int, int]
# An action and one of its arguments.
Link = tuple[Offsets, Offsets]


def overlaps(span: Offsets, others: Iterable[Offsets]) -> bool:
    return any(span[0] < end and start < span[1] for start, end in others)


def enclosing(span: Offsets, sentences: Sequence[Offsets]) -> Offsets:
    """The sentence that a span starts in, or where there are none, the span itself."""
    at = bisect_right(sentences, span[0], key=lambda sentence: sentence[0])
    return sentences[max(at - 1, 0)] if sentences else span


def starts_in(span: Offsets, stretches: Iterable[Offsets]) -> bool:
    return any(start <= span[0] < end for start, end in stretches)

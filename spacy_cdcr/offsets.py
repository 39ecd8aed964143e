"""Stretches of text as character offsets, the one way in which all parts name a span."""

from collections.abc import Iterable

Offsets = tuple[int, int]
# An action and one of its arguments.
Link = tuple[Offsets, Offsets]


def overlaps(span: Offsets, others: Iterable[Offsets]) -> bool:
    return any(span[0] < end and start < span[1] for start, end in others)


def starts_in(span: Offsets, stretches: Iterable[Offsets]) -> bool:
    return any(start <= span[0] < end for start, end in stretches)

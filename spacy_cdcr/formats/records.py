"""The record: one article as every reader yields it."""

from dataclasses import dataclass, field
from typing import Any

from ..offsets import Link, Offsets


@dataclass
class Gold:
    """Labels for training and scoring. Nothing here reaches a prediction."""

    topic: str | None = None
    subtopic: str | None = None
    events: dict[Offsets, str] = field(default_factory=dict)
    # Spans by kind: action, participant, time, location.
    spans: dict[str, list[Offsets]] = field(default_factory=dict)
    links: list[Link] = field(default_factory=list)
    # Stretches of text in which `spans` and `links` are complete.
    labelled: list[Offsets] = field(default_factory=list)
    # Stretches in which a mention missing from `events` corefers with none that is listed.
    # None means the whole text.
    checked: list[Offsets] | None = None


@dataclass
class Record:
    text: str
    id: str | None = None
    date: str | None = None
    title: str | None = None
    url: str | None = None
    source: str | None = None
    # None asks for detection; a list, even an empty one, means "these only".
    mentions: list[Offsets] | None = None
    # What a mention may bring: `participants`, `times`, `locations`, `extent` and attributes.
    details: dict[Offsets, dict[str, Any]] = field(default_factory=dict)
    gold: Gold = field(default_factory=Gold)

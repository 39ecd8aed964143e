"""Cross-document event coreference for spaCy."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from .errors import CdcrError, InputError, ModelError

if TYPE_CHECKING:
    from .events.cards import Event
    from .events.mentions import EventMention
    from .events.ranking import Events
    from .report.displacy import render
    from .resolution.resolver import Resolver
    from .store.collection import Store

__all__ = [
    "CdcrError",
    "Event",
    "EventMention",
    "Events",
    "InputError",
    "ModelError",
    "Resolver",
    "Store",
    "render",
]

# spaCy imports this package in every application that has it installed, so names load on use.
_HOMES = {
    "Event": ".events.cards",
    "EventMention": ".events.mentions",
    "Events": ".events.ranking",
    "Resolver": ".resolution.resolver",
    "Store": ".store.collection",
    "render": ".report.displacy",
}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(_HOMES[name], __name__), name)

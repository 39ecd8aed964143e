"""Cross-document event coreference for spaCy."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from .errors import CdcrError, InputError, ModelError

if TYPE_CHECKING:
    from .resolution.events import Event, EventMention
    from .resolution.resolver import Resolver

__all__ = ["CdcrError", "Event", "EventMention", "InputError", "ModelError", "Resolver"]

# spaCy imports this package in every application that has it installed, so names load on use.
_HOMES = {
    "Event": ".resolution.events",
    "EventMention": ".resolution.events",
    "Resolver": ".resolution.resolver",
}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(_HOMES[name], __name__), name)

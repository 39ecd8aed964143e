"""Packing span groups quickly."""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache

import srsly


@contextmanager
def quick_packing() -> Iterator[None]:
    """srsly searches all installed entry points for its codecs each time it packs or unpacks
    anything, which spaCy does for every span group. Inside this block it searches once."""
    registries = srsly.msgpack_encoders, srsly.msgpack_decoders
    slow = [registry for registry in registries if "get_all" not in vars(registry)]
    for registry in slow:
        vars(registry)["get_all"] = cache(registry.get_all)
    try:
        yield
    finally:
        for registry in slow:
            vars(registry).pop("get_all", None)

"""Batches by total size."""

from collections.abc import Callable, Iterable, Iterator
from typing import TypeVar

T = TypeVar("T")


def batches_of(items: Iterable[T], size: Callable[[T], float], limit: float) -> Iterator[list[T]]:
    """A batch ends with the item that brings it to the limit."""
    batch: list[T] = []
    total = 0.0
    for item in items:
        batch.append(item)
        total += size(item)
        if total >= limit:
            yield batch
            batch, total = [], 0.0
    if batch:
        yield batch

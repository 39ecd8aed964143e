"""Where batches of work run: in this process, or on the workers of a Ray cluster."""

import logging
import os
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from typing import Any, Protocol, TypeVar

from .errors import CdcrError

T = TypeVar("T")
R = TypeVar("R")
# What a worker keeps between tasks: the last function, with the model or table bound to it.
_held: dict[str, Any] = {}


class Workers(Protocol):
    def __call__(self, function: Callable[[T], R], items: Iterable[T]) -> Iterator[R]:
        """Like `map`."""


def in_process(function: Callable[[T], R], items: Iterable[T]) -> Iterator[R]:
    return map(function, items)


class RayWorkers:
    """Ray runs a task again when its worker dies. `address` is a cluster's, or "local"."""

    def __init__(self, address: str, *, gpu: bool = False) -> None:
        # Ray would otherwise report usage over the network.
        os.environ.setdefault("RAY_USAGE_STATS_ENABLED", "0")
        import ray

        self.started = not ray.is_initialized()
        try:
            if self.started:
                local: dict[str, Any] = (
                    {"include_dashboard": False, "_node_ip_address": "127.0.0.1"}
                    if address == "local"
                    else {}
                )
                ray.init(address, logging_level=logging.ERROR, **local)
        except (ConnectionError, ValueError) as error:
            raise CdcrError(f"No Ray cluster answers at {address}: {error}") from None
        self.task = ray.remote(num_gpus=int(gpu), max_retries=5)(_run)

    def __call__(self, function: Callable[[T], R], items: Iterable[T]) -> Iterator[R]:
        import ray

        # In a list, Ray passes the reference and not its value.
        shared = [ray.put(function)]
        running: deque[Any] = deque()
        for item in items:
            running.append(self.task.remote(shared, item))
            if len(running) > 2 * ray.cluster_resources().get("CPU", 1):
                yield ray.get(running.popleft())
        yield from map(ray.get, running)

    def close(self) -> None:
        import ray

        if self.started:
            ray.shutdown()


def _run(shared: list[Any], item: Any) -> Any:
    import ray

    if (key := shared[0].hex()) not in _held:
        _held.clear()
        _held[key] = ray.get(shared[0])
    return _held[key](item)

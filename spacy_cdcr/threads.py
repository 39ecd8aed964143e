"""Batches of array work side by side on the CPU's cores.

Libraries would split each small operation over the cores, and spend much of its time handing data
from one core's cache to another's.
"""

from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

import torch
from threadpoolctl import ThreadpoolController

T = TypeVar("T")
R = TypeVar("R")
# Each thread holds a batch in memory, and needs the interpreter between operations.
_MOST_THREADS = 8
_CPU = torch.device("cpu")


def in_threads(
    function: Callable[[T], R], items: Iterable[T], device: torch.device = _CPU
) -> list[R]:
    """Like `map`, on as many cores as PyTorch may use."""
    items, cores = list(items), torch.get_num_threads()
    threads = min(cores, len(items), _MOST_THREADS)
    if threads < 2 or device.type != "cpu":
        return list(map(function, items))
    openmp = ThreadpoolController().select(user_api="openmp")

    def take_a_share() -> None:
        torch.get_num_threads()  # PyTorch sets a new thread's limit when first asked.
        openmp.limit(limits=cores // threads)

    # Where the limit is the process's and not the thread's, leaving puts it back.
    with openmp.limit(), ThreadPoolExecutor(threads, initializer=take_a_share) as pool:
        return list(pool.map(function, items))

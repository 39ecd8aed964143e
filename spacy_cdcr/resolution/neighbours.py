"""Nearest neighbours by dot product: exact on a GPU or in a small collection, else by cells."""

from collections.abc import Callable
from math import isqrt
from typing import Any

import numpy as np
import torch
from torch import Tensor

EXACT_UP_TO = 12_000
_BLOCK = 1024
_CELL_SIZE = 256
_CELLS_SEARCHED = 8
_SAMPLED_A_CELL = 20

Points = Callable[[Tensor], Tensor]


def nearest(points: Points, count: int, k: int) -> np.ndarray:
    """For each point the numbers of its `k` nearest and of itself. -1 fills a short row."""
    if count <= EXACT_UP_TO or points(torch.arange(1)).is_cuda:
        everything = torch.cat([points(torch.as_tensor(b)) for b in _blocks(np.arange(count))])
        found = [
            (rows @ everything.T).topk(min(k + 1, count)).indices
            for rows in everything.split(_BLOCK)
        ]
        return torch.cat(found).cpu().numpy()
    return _by_cells(lambda rows: points(torch.as_tensor(rows)).numpy(), count, k)


def _by_cells(points: Callable[[np.ndarray], np.ndarray], count: int, k: int) -> np.ndarray:
    import faiss
    from faiss.contrib.ivf_tools import add_preassigned, search_preassigned

    # Comparing each point with each cell would be quadratic if cells did not grow.
    cell_size = max(_CELL_SIZE, isqrt(count) // 3)
    sample = points(np.arange(0, count, cell_size // _SAMPLED_A_CELL))
    index: Any = faiss.index_factory(
        sample.shape[1], f"IVF{count // cell_size},SQ8", faiss.METRIC_INNER_PRODUCT
    )
    index.cp.niter, index.cp.min_points_per_centroid, index.nprobe = 6, 1, _CELLS_SEARCHED
    index.train(sample)
    likeness, cells = (np.empty((count, _CELLS_SEARCHED), kind) for kind in (np.float32, np.int64))
    for rows in _blocks(np.arange(count)):
        likeness[rows], cells[rows] = index.quantizer.search(own := points(rows), _CELLS_SEARCHED)
        add_preassigned(index, own, cells[rows, 0])
    found = np.empty((count, k + 1), np.int32)
    # Points of one cell search the same cells, which then stay in the processor's cache.
    for rows in _blocks(np.argsort(cells[:, 0], kind="stable")):
        found[rows] = search_preassigned(index, points(rows), k + 1, cells[rows], likeness[rows])[1]
    return found


def _blocks(rows: np.ndarray) -> list[np.ndarray]:
    return np.split(rows, range(8 * _BLOCK, len(rows), 8 * _BLOCK))

"""Nearest neighbours by dot product: exact where that is quick, else from a FAISS index."""

from collections.abc import Callable
from math import ceil, isqrt
from typing import Any

import numpy as np
import torch
from torch import Tensor

# Exact search keeps 3 kB of each point on the device.
EXACT_UP_TO = {"cpu": 12_000, "cuda": 400_000}
_QUERIES = 256
_BLOCK = 1024
_CODES = 192
_CELL_SIZE = 256
_POINTS_SCANNED = 2560
_LEAST_CELLS = 5
_SAMPLED_A_CELL = 20

Points = Callable[[Tensor], Tensor]


def nearest(points: Points, count: int, k: int) -> np.ndarray:
    """For each point the numbers of its `k` nearest and of itself. -1 fills a short row."""
    blocks = torch.arange(count).split(_BLOCK)
    if count <= EXACT_UP_TO[points(torch.arange(1)).device.type]:
        everything = torch.cat([points(rows) for rows in blocks])
        best = [
            (rows @ everything.T).topk(min(k + 1, count)).indices
            for rows in everything.split(_QUERIES)
        ]
        return torch.cat(best).cpu().numpy()

    index = _trained_index(points, count)
    for rows in blocks:
        index.add(points(rows).cpu().numpy())
    found = (index.search(points(rows).cpu().numpy(), k + 1)[1] for rows in blocks)
    return np.concatenate([rows.astype(np.int32) for rows in found])


def _trained_index(points: Points, count: int) -> Any:
    """It scans a few cells in 4-bit codes, and ranks the best of those again in 8 bits."""
    import faiss

    # Comparing each point with each cell would be quadratic if cells did not grow.
    cell_size = max(_CELL_SIZE, isqrt(count) // 2)
    sample = points(torch.arange(0, count, cell_size // _SAMPLED_A_CELL)).cpu().numpy()
    width = sample.shape[1]
    codes = f"PQ{max(n for n in range(1, _CODES + 1) if width % n == 0)}x4fs"
    recipe = f"IVF{count // cell_size}({codes}),{codes},Refine(SQ8)"
    index: Any = faiss.index_factory(width, recipe, faiss.METRIC_INNER_PRODUCT)
    scan: Any = faiss.downcast_index(index.base_index)
    index.k_factor, scan.nprobe = 3, max(ceil(_POINTS_SCANNED / cell_size), _LEAST_CELLS)
    centres: Any = faiss.downcast_index(scan.quantizer)
    for kmeans in (scan.cp, scan.pq.cp, centres.pq.cp):
        kmeans.niter, kmeans.min_points_per_centroid, kmeans.max_points_per_centroid = 6, 1, 64
    index.train(sample)
    return index

"""Nearest neighbours by dot product: exact on a GPU or in a small collection, else by cells."""

from collections.abc import Callable

import numpy as np
import torch
from torch import Tensor

EXACT_UP_TO = 12_000
_BLOCK = 1024
_CELL_SIZE = 256
_CELLS_SEARCHED = 8

Points = Callable[[Tensor], Tensor]


def nearest(points: Points, count: int, k: int) -> np.ndarray:
    """For each point the numbers of its `k` nearest and of itself. -1 fills a short row."""
    blocks = torch.arange(count).split(8 * _BLOCK)
    if count <= EXACT_UP_TO or points(blocks[0][:1]).is_cuda:
        everything = torch.cat([points(block) for block in blocks])
        found = [
            (rows @ everything.T).topk(min(k + 1, count)).indices
            for rows in everything.split(_BLOCK)
        ]
        return torch.cat(found).cpu().numpy()
    import faiss

    cells = count // _CELL_SIZE
    sample = points(torch.arange(0, count, _CELL_SIZE // 40)).cpu().numpy()
    index = faiss.index_factory(sample.shape[1], f"IVF{cells},SQ8", faiss.METRIC_INNER_PRODUCT)
    index.train(sample)
    for block in blocks:
        index.add(points(block).cpu().numpy())
    faiss.extract_index_ivf(index).nprobe = _CELLS_SEARCHED
    return np.vstack(
        [index.search(points(block).cpu().numpy(), k + 1)[1].astype(np.int32) for block in blocks]
    )

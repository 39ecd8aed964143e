"""Vectors as they are stored: directions in 8 bits."""

import torch
from torch import Tensor


def quantize(vectors: Tensor) -> Tensor:
    """Each row has its own scale, so it does not depend on its batch."""
    peak = vectors.abs().amax(dim=-1, keepdim=True).clamp(min=1e-9)
    return (vectors * (127 / peak)).round().to(torch.int8)

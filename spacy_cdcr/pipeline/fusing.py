"""Making a frozen encoder fast on its device."""

import platform
from typing import Any

import torch
from torch import Tensor, nn

from ..devices import fast_dtype


class _PackedLinear(nn.Module):
    """oneDNN's linear layer, as `torch.compile` would call it, without the wait for a compiler.
    Its weights are laid out once, and it applies the activation in the same pass."""

    def __init__(self, linear: nn.Linear, activation: str = "none") -> None:
        super().__init__()
        self.packed = torch.ops.mkldnn._reorder_linear_weight(linear.weight.detach(), 2048)
        self.bias, self.activation = linear.bias, activation

    def forward(self, inputs: Tensor) -> Tensor:
        variant = "none" if self.activation == "gelu" else ""
        return torch.ops.mkldnn._linear_pointwise(
            inputs, self.packed, self.bias, self.activation, [], variant
        )


def speed_up(transformer: Any, device: torch.device) -> None:
    transformer.to(device, fast_dtype(device))
    on_x86 = device.type == "cpu" and platform.machine().lower() in ("x86_64", "amd64")
    if not (on_x86 and torch.backends.mkldnn.is_available() and hasattr(transformer, "encoder")):
        return
    for block in list(transformer.encoder.modules()):
        if hasattr(block, "intermediate_act_fn") and transformer.config.hidden_act == "gelu":
            block.dense, block.intermediate_act_fn = (
                _PackedLinear(block.dense, "gelu"),
                nn.Identity(),
            )
        for name, layer in list(block.named_children()):
            if isinstance(layer, nn.Linear):
                setattr(block, name, _PackedLinear(layer))

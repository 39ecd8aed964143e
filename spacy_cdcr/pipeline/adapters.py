"""What we train inside a base encoder: low-rank updates of its linear layers, and readouts."""

from collections.abc import Iterator, Mapping

import torch
from torch import Tensor, nn

from ..errors import ModelError

# The layer, counted from the last one kept, that stands in for a readout that was not trained.
READOUTS = {"last": -1, "middle": -2, "lemma": -1}


def _linear_layers(transformer: nn.Module) -> Iterator[tuple[str, nn.Linear]]:
    for name, layer in list(transformer.get_submodule("encoder").named_modules()):
        if isinstance(layer, nn.Linear):
            yield name.replace(".", "/"), layer


def attach_adapters(transformer: nn.Module, rank: int) -> dict[str, nn.Module]:
    """They start as no change."""
    return {name: _attach(layer, rank) for name, layer in _linear_layers(transformer)}


def _attach(layer: nn.Linear, rank: int) -> nn.Module:
    down = nn.Linear(layer.in_features, rank, bias=False)
    up = nn.Linear(rank, layer.out_features, bias=False)
    nn.init.zeros_(up.weight)
    adapter = nn.Sequential(down, up).to(layer.weight.device)
    layer.register_forward_hook(lambda _, inputs, output: output + adapter(inputs[0]))
    return adapter


def merge_adapters(transformer: nn.Module, weights: Mapping[str, Tensor]) -> None:
    """Trained adapters become part of their layers, and so cost no time."""
    layers = {f"adapters.{name}": layer for name, layer in _linear_layers(transformer)}
    inputs = {key: value.shape[1] for key, value in weights.items() if key.endswith(".0.weight")}
    if inputs != {f"{name}.0.weight": layer.in_features for name, layer in layers.items()}:
        raise ModelError(
            "The distilled weights are for another encoder or other layers. Name those that "
            "`cdcr distil` was given."
        )
    for name, layer in layers.items():
        down, up = (weights[f"{name}.{at}.weight"].to(layer.weight) for at in (0, 1))
        layer.weight.data = torch.addmm(layer.weight.data, up, down)


def read_out(vectors: Tensor, name: str, weights: Mapping[str, Tensor]) -> Tensor:
    """One vector from each row of layers. It is linear, so words may be pooled first."""
    if not weights:
        return vectors[..., READOUTS[name], :]
    weight, bias = (weights[f"readouts.{name}.{part}"] for part in ("weight", "bias"))
    return nn.functional.linear(vectors[..., -2:, :].flatten(-2), weight, bias)

"""The GPU or, where there is none, a stand-in that computes on the CPU.

The stand-in refuses what CUDA refuses: tensors of two devices in one operation, and NumPy's view
of a GPU tensor. It says nothing of CUDA's kernels, memory or speed.
"""

import pytest
import torch
from torch import Tensor
from torch.overrides import TorchFunctionMode
from torch.utils._pytree import tree_leaves

CUDA = torch.device("cuda", 0)
MAY_MIX = {"copy_", "__set__", "_has_compatible_shallow_copy_type"}
INDEXING = {"__getitem__", "__setitem__"}


def tensors(values):
    return [value for value in tree_leaves(values) if isinstance(value, Tensor)]


def storage(tensor):
    with torch._C.DisableTorchFunction():
        return None if tensor.is_mkldnn else tensor.untyped_storage()


def on_gpu(tensor):
    return hasattr(storage(tensor), "on_gpu")


def placed(result, gpu):
    if gpu:
        for tensor in tensors(result):
            storage(tensor).on_gpu = True
    return result


def moved(tensor, gpu):
    if on_gpu(tensor) == gpu:
        return tensor
    if torch.nn.parameter.is_lazy(tensor):
        return placed(tensor.data.clone(), gpu)
    return placed(tensor.clone(), gpu)


class StandIn(TorchFunctionMode):
    """A tensor is on the GPU if its storage is marked, so views and parameters follow."""

    def __torch_function__(self, function, types, args=(), kwargs=None):
        name, kwargs = function.__name__, kwargs or {}
        if name == "__get__":
            gpu, name = on_gpu(args[0]), function.__self__.__name__
            answers = {"device": CUDA, "is_cuda": True, "is_cpu": False} if gpu else {}
            return answers[name] if name in answers else placed(function(*args), gpu)
        if name == "cpu":
            return moved(args[0], False)
        if name == "to":
            copy = kwargs.pop("copy", False)
            device, dtype, *_ = torch._C._nn._parse_to(*args[1:], **kwargs)
            gpu = any(map(on_gpu, tensors(args[1:]))) or (
                device.type == "cuda" if device else on_gpu(args[0])
            )
            result = moved(args[0], gpu)
            return placed(result.to(dtype or result.dtype, copy=copy), gpu)
        if kwargs.get("device") and name != "_parse_to":
            gpu = torch.device(kwargs["device"]).type == "cuda"
            result = function(*args, **kwargs | ({"device": "cpu"} if gpu else {}))
            return moved(result, gpu)
        given = tensors([args, kwargs])
        gpu = any(map(on_gpu, given))
        if gpu and name in ("numpy", "__array__"):
            raise TypeError("can't convert cuda:0 device type tensor to numpy.")
        if name in MAY_MIX:
            return function(*args, **kwargs)
        if name in INDEXING and on_gpu(args[0]):
            given = tensors(args[2:])
        if gpu and any(tensor.dim() and not on_gpu(tensor) for tensor in given):
            raise RuntimeError(f"{name}: expected all tensors to be on the same device.")
        return placed(function(*args, **kwargs), gpu)


@pytest.fixture
def gpu(monkeypatch):
    if torch.cuda.is_available():
        yield
        return
    monkeypatch.setattr(torch.cuda, "device_count", lambda: 1)
    monkeypatch.setattr(torch.cuda, "current_device", lambda: 0)
    monkeypatch.setattr(torch.cuda, "is_bf16_supported", lambda: False)
    with StandIn():
        yield

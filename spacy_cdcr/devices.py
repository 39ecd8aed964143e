"""Where the arithmetic runs."""

import ctypes
import gc
import os
import platform

import torch

from .errors import InputError


def _after_fork() -> None:
    # A child that enters the thread pool it inherited hangs for good.
    torch.set_num_threads(1)
    if torch.cuda._is_in_bad_fork():
        # XGBoost aborts a child that collects trees which the parent left on the GPU.
        gc.freeze()


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_after_fork)


def choose_device(name: str) -> torch.device:
    """`auto` is the GPU where this process can use one."""
    forked = torch.cuda._is_in_bad_fork()
    if name == "auto":
        name = "cuda" if not forked and torch.cuda.is_available() else "cpu"
    kind, _, index = name.partition(":")
    if kind not in ("cpu", "cuda") or not (index or "0").isdigit():
        raise InputError(f"Unknown device '{name}'. Use auto, cpu, cuda or cuda:N.")
    if kind == "cuda" and forked:
        raise InputError(
            f"A forked process cannot use the device '{name}'. Use n_process=1, cpu or auto."
        )
    if kind == "cuda" and int(index or 0) >= torch.cuda.device_count():
        raise InputError(f"PyTorch finds no GPU for the device '{name}'. Use cpu or auto.")
    return torch.device(name)


def release_memory(freed_bytes: int) -> None:
    """glibc keeps freed blocks that arrays of other sizes cannot use, so the process would grow."""
    if freed_bytes > 2**24 and platform.libc_ver()[0] == "glibc":
        ctypes.CDLL(None).malloc_trim(0)


def fast_dtype(device: torch.device) -> torch.dtype:
    """The narrowest floats that the device computes with natively."""
    if device.type == "cuda":
        return torch.float16
    return torch.bfloat16 if has_fast_bfloat16() else torch.float32


def has_fast_bfloat16() -> bool:
    """Without these instructions a CPU emulates bfloat16, slower than 32-bit floats."""
    return torch.cpu._is_avx512_bf16_supported()

"""The floating-point type that a device computes in."""

from collections.abc import Iterator
from contextlib import contextmanager

import torch
from torch.nn.attention import SDPBackend, sdpa_kernel

from robertnlp_allennlp.errors import UserError

PRECISIONS = {"fp32": torch.float32, "bf16": torch.bfloat16, "fp16": torch.float16}


def choose_precision(device: torch.device, name: str = "auto") -> torch.dtype:
    """For `auto`: bf16 where the hardware has instructions for it, and fp16 on older GPUs."""
    if name != "auto":
        if name not in PRECISIONS:
            raise UserError(f"unknown precision {name!r}; choose auto, {', '.join(PRECISIONS)}")
        return PRECISIONS[name]
    if device.type == "cuda":
        major, _ = torch.cuda.get_device_capability(device)
        return torch.bfloat16 if major >= 8 else torch.float16
    if device.type == "cpu" and torch.cpu.get_capabilities().get("avx512_bf16"):
        return torch.bfloat16
    return torch.float32


@contextmanager
def computing_in(precision: torch.dtype, device: torch.device) -> Iterator[None]:
    reduced = precision != torch.float32
    # cuDNN's attention is left out: it compiles a plan for each shape, and each batch has its own.
    kernels = [SDPBackend.FLASH_ATTENTION, SDPBackend.EFFICIENT_ATTENTION, SDPBackend.MATH]
    with torch.autocast(device.type, precision if reduced else None, reduced), sdpa_kernel(kernels):
        yield

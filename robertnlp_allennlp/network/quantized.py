"""Layers with 8-bit weights, which exist to be exported: they are written in ONNX operators."""

import torch
from torch import Tensor, nn
from torch.onnx.ops import symbolic

# Without VNNI, x86 adds two products of bytes in 16 bits, which only 7-bit weights can't overflow.
WEIGHT_LEVELS = 63
INPUT_LEVELS = 127
SMALLEST_QUANTIZED = 16_384  # weights; a smaller layer gains nothing


def _quantize_rows(weight: Tensor, levels: int) -> tuple[Tensor, Tensor]:
    scale = weight.abs().amax(1).clamp(min=1e-12) / levels
    return (weight / scale[:, None]).round().to(torch.int8), scale


class QuantizedLinear(nn.Module):
    """Each input row has its own scale, so no sentence's result depends on its batch neighbours.

    ONNX Runtime's own dynamic quantization takes one scale for the whole batch.
    """

    weight: Tensor
    scale: Tensor
    bias: Tensor

    def __init__(self, linear: nn.Linear) -> None:
        super().__init__()
        weight, scale = _quantize_rows(linear.weight.detach(), WEIGHT_LEVELS)
        self.register_buffer("weight", weight.T.contiguous())
        self.register_buffer("scale", scale)
        self.register_buffer("bias", linear.bias.detach())

    def forward(self, rows: Tensor) -> Tensor:
        peak = torch.maximum(rows.amax(1, keepdim=True), -rows.amin(1, keepdim=True)) + 1e-12
        step, zero = torch.tensor(1 / INPUT_LEVELS), torch.tensor(128, dtype=torch.uint8)
        bytes_ = symbolic(
            "QuantizeLinear", (rows * (1 / peak), step, zero), dtype=torch.uint8, shape=rows.shape
        )
        product = symbolic(
            "com.microsoft::MatMulIntegerToFloat",
            (bytes_, self.weight, step, self.scale, zero),
            dtype=torch.float32,
            shape=(rows.shape[0], len(self.bias)),
            version=1,
        )
        return product * peak + self.bias


class QuantizedEmbedding(nn.Module):
    rows: Tensor
    scale: Tensor

    def __init__(self, table: Tensor) -> None:
        super().__init__()
        rows, scale = _quantize_rows(table.detach(), INPUT_LEVELS)
        self.register_buffer("rows", rows)
        self.register_buffer("scale", scale[:, None])

    def forward(self, ids: Tensor) -> Tensor:
        return self.rows.index_select(0, ids).float() * self.scale.index_select(0, ids)


def quantize(module: nn.Module) -> None:
    """Replace, in place, every large linear layer and embedding below `module`."""
    for name, child in module.named_children():
        if isinstance(child, nn.Linear) and child.weight.numel() >= SMALLEST_QUANTIZED:
            setattr(module, name, QuantizedLinear(child))
        elif isinstance(child, nn.Embedding) and child.weight.numel() >= SMALLEST_QUANTIZED:
            setattr(module, name, QuantizedEmbedding(child.weight))
        else:
            quantize(child)

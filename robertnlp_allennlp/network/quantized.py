"""Layers with 8-bit or 4-bit weights, which exist to be exported as ONNX operators."""

from collections import defaultdict
from collections.abc import Mapping
from typing import Any

import torch
from torch import Tensor, nn
from torch.onnx.ops import symbolic

from robertnlp_allennlp.network.encoder import Encoder

LEVELS = 127
ZERO = 128  # the unsigned byte that stands for an input of 0
SMALLEST_QUANTIZED = 16_384  # weights; a smaller layer gains nothing
# With their negatives, the 16 levels that round a standard normal value best (Max, 1960).
_NORMAL_LEVELS = (0.1284, 0.3881, 0.6568, 0.9424, 1.2562, 1.6180, 2.0690, 2.7326)


def _quantize_rows(weight: Tensor, peak: Tensor) -> tuple[Tensor, Tensor]:
    scale = peak.clamp(min=1e-12) / LEVELS
    return (weight / scale[:, None]).round().to(torch.int8), scale


def _safe_peak(weight: Tensor) -> Tensor:
    """Without VNNI, x86 adds neighbouring products in 16 bits, so two weights share one range."""
    pairs = nn.functional.pad(weight, (0, weight.shape[1] % 2)).unflatten(1, (-1, 2)).sum(2)
    return torch.maximum(weight.abs().amax(1), pairs.abs().amax(1))


class QuantizedLinear(nn.Module):
    """Each input row has its own scale, so no sentence's result depends on its batch neighbours.

    ONNX Runtime's own dynamic quantization takes one scale for the whole batch.
    """

    weight: Tensor
    scale: Tensor
    bias: Tensor

    def __init__(self, linear: nn.Linear) -> None:
        super().__init__()
        weight, scale = _quantize_rows(linear.weight.detach(), _safe_peak(linear.weight.detach()))
        self.register_buffer("weight", weight.T.contiguous())
        self.register_buffer("scale", scale)
        self.register_buffer("bias", linear.bias.detach())

    def forward(self, rows: Tensor) -> Tensor:
        steps = torch.maximum(rows.amax(1), -rows.amin(1)) * (1 / LEVELS) + 1e-12
        zeros = torch.full_like(steps, ZERO, dtype=torch.uint8)
        bytes_ = symbolic(
            "QuantizeLinear", (rows, steps, zeros), {"axis": 0}, dtype=torch.uint8, shape=rows.shape
        )
        one, zero = torch.tensor(1.0), torch.tensor(ZERO, dtype=torch.uint8)
        product = symbolic(
            "com.microsoft::MatMulIntegerToFloat",
            (bytes_, self.weight, one, self.scale, zero),
            dtype=torch.float32,
            shape=(rows.shape[0], len(self.bias)),
            version=1,
        )
        return product * steps[:, None] + self.bias


class QuantizedEmbedding(nn.Module):
    rows: Tensor
    scale: Tensor

    def __init__(self, table: Tensor) -> None:
        super().__init__()
        rows, scale = _quantize_rows(table.detach(), table.detach().abs().amax(1))
        self.register_buffer("rows", rows)
        self.register_buffer("scale", scale[:, None])

    def forward(self, ids: Tensor) -> Tensor:
        return self.rows.index_select(0, ids).float() * self.scale.index_select(0, ids)


class FourBitEmbedding(nn.Module):
    """Two values in a byte. With each column's `centre` and `spread` taken out, a row is about
    normally distributed, so its values are rounded to the levels that suit that best.
    """

    packed: Tensor
    scale: Tensor
    centre: Tensor
    spread: Tensor
    levels: Tensor

    def __init__(self, table: Tensor) -> None:
        super().__init__()
        centre, spread = table.detach().mean(0), table.detach().std(0).clamp(min=1e-12)
        rows = (table.detach() - centre) / spread
        scale = rows.square().mean(1, keepdim=True).sqrt().clamp(min=1e-12)
        levels = torch.tensor(sorted(sign * level for sign in (-1, 1) for level in _NORMAL_LEVELS))
        codes = torch.bucketize(rows / scale, (levels[1:] + levels[:-1]) / 2).to(torch.uint8)
        self.register_buffer("packed", codes[:, 0::2] * len(levels) + codes[:, 1::2])
        self.register_buffer("scale", scale)
        self.register_buffer("centre", centre)
        self.register_buffer("spread", spread)
        self.register_buffer("levels", torch.cartesian_prod(levels, levels))

    def forward(self, ids: Tensor) -> Tensor:
        packed, scale = self.packed.index_select(0, ids), self.scale.index_select(0, ids)
        return _unpacked(packed, scale, self.centre, self.spread, self.levels)


def _unpacked(
    packed: Tensor, scale: Tensor, centre: Tensor, spread: Tensor, levels: Tensor
) -> Tensor:
    return nn.functional.embedding(packed.long(), levels).flatten(1) * scale * spread + centre


class Evened(nn.Module):
    """The same function as `linear`, with the range of its input's largest features moved in part
    to its weights. A layer norm makes a few features so large that the rest would get few levels.
    """

    factors: Tensor

    def __init__(self, linear: nn.Linear, norm: nn.LayerNorm) -> None:
        super().__init__()
        inputs = (2 * norm.weight.abs() + norm.bias.abs()).detach().clamp(min=1e-3)
        weights = linear.weight.detach().abs().amax(0).clamp(min=1e-4)
        self.register_buffer("factors", (weights / inputs).sqrt())
        linear.weight = nn.Parameter(linear.weight.detach() / self.factors)
        self.linear = linear

    def forward(self, rows: Tensor) -> Tensor:
        return self.linear(rows * self.factors)


def even_out(encoder: Encoder) -> None:
    """Wrap, in place, each of the encoder's linear layers that reads a layer norm's output."""
    layer: Any
    norm = encoder.norm
    for layer in encoder.layers:
        layer.query_key_value = Evened(layer.query_key_value, norm)
        layer.widen = Evened(layer.widen, layer.attention_norm)
        norm = layer.output_norm


def quantize(module: nn.Module) -> None:
    """Replace, in place, every large linear layer and embedding below `module`."""
    for name, child in module.named_children():
        if isinstance(child, nn.Linear) and child.weight.numel() >= SMALLEST_QUANTIZED:
            setattr(module, name, QuantizedLinear(child))
        elif isinstance(child, nn.Embedding) and child.weight.numel() >= SMALLEST_QUANTIZED:
            setattr(module, name, QuantizedEmbedding(child.weight))
        else:
            quantize(child)


def dequantized(state: Mapping[str, Tensor]) -> dict[str, Tensor]:
    """The state of a plain network, from that of one with any of the layers here."""
    modules: dict[str, dict[str, Tensor]] = defaultdict(dict)
    for name, tensor in state.items():
        module, dot, own = name.rpartition(".")
        modules[module + dot][own] = tensor
    for module, parts in modules.items():
        if "packed" in parts:
            modules[module] = {"weight": _unpacked(**parts)}
        elif "rows" in parts:
            modules[module] = {"weight": parts["rows"] * parts["scale"]}
        elif "scale" in parts:
            modules[module] = {
                "weight": (parts["weight"] * parts["scale"]).T,
                "bias": parts["bias"],
            }
    for module in [module for module, parts in modules.items() if "factors" in parts]:
        linear = modules.pop(f"{module}linear.")
        modules[module] = linear | {"weight": linear["weight"] * modules[module]["factors"]}
    return {
        module + own: tensor for module, parts in modules.items() for own, tensor in parts.items()
    }

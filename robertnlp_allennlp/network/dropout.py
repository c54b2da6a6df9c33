"""Dropout with cheap masks."""

import torch
from torch import Tensor, nn


class Dropout(nn.Module):
    """PyTorch draws one number for each element, on one CPU thread. This draws one for four."""

    def __init__(self, rate: float) -> None:
        super().__init__()
        if not 0 <= rate < 1:
            raise ValueError(f"a dropout rate is at least 0 and below 1, not {rate}")
        self.rate = rate

    def forward(self, values: Tensor) -> Tensor:
        if not self.training or not self.rate:
            return values
        if values.device.type != "cpu":
            return nn.functional.dropout(values, self.rate)
        bits = torch.empty(values.numel() // 4 + 1, dtype=torch.int64).random_(-(2**63), None)
        draws = bits.view(torch.int16)[: values.numel()].view(values.shape)
        kept = draws >= int(self.rate * 2**16) - 2**15
        return values * kept.to(values.dtype).mul_(1 / (1 - self.rate))

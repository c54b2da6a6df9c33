"""A learned mix of the encoder's layers."""

import torch
from torch import Tensor, nn


class LayerMix(nn.Module):
    """`sum(softmax(w)[k] * layers[k])`. In training, each layer is left out at the given rate."""

    def __init__(self, *, layers: int, dropout: float) -> None:
        super().__init__()
        self.weights = nn.Parameter(torch.zeros(layers))
        self.dropout = dropout

    def forward(self, layers: list[Tensor], index: Tensor) -> Tensor:
        """Layers shaped (piece, width) to the mix at `index`, shaped (index, width)."""
        weights: Tensor = self.weights
        if self.training and self.dropout:
            dropped = torch.rand_like(weights) < self.dropout
            weights = weights.masked_fill(dropped & ~dropped.all(), -torch.inf)
        chosen = torch.stack(layers).index_select(1, index)
        return (weights.softmax(0) @ chosen.flatten(1)).view_as(chosen[0])

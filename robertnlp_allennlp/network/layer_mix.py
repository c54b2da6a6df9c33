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
        shares = weights.softmax(0)
        total = layers[0] * shares[0]
        for number in range(1, len(layers)):  # a running sum stays in the processor's cache
            total = total + layers[number] * shares[number]
        return total.index_select(0, index)

"""The biaffine classifier over pairs of nodes: equations 1 to 4 of the paper."""

import torch
from torch import Tensor, nn
from torch.nn import functional

from robertnlp_allennlp.network.dropout import Dropout
from robertnlp_allennlp.network.encoder import take_rows


def feedforward(input_width: int, width: int, dropout: float) -> nn.Sequential:
    return nn.Sequential(nn.Linear(input_width, width), nn.GELU(), Dropout(dropout))


class Biaffine(nn.Module):
    """`s[i, j] = h[i] U d[j] + W (h[i] ⊕ d[j]) + b` for each class.

    `pairing` maps `d[j]` to a vector for each class, whose product with `h[i] ⊕ 1` is the score.
    Its weight and bias hold `U`, `W` and `b`, class by class.
    """

    def __init__(self, *, input_width: int, width: int, classes: int, dropout: float) -> None:
        super().__init__()
        self.classes = classes
        self.as_head = feedforward(input_width, width, dropout)
        self.as_dependent = feedforward(input_width, width, dropout)
        self.pairing = nn.Linear(width, classes * (width + 1))
        nn.init.zeros_(self.pairing.weight)
        nn.init.zeros_(self.pairing.bias)

    def set_prior(self, index: int, logit: float) -> None:
        with torch.no_grad():
            self.pairing.bias.view(self.classes, -1)[index, -1] = logit

    def forward(self, vectors: Tensor, nodes: Tensor) -> Tensor:
        """Logits shaped (sentence, head, dependent, class).

        vectors: (vector, width). nodes: (sentence, node), the vector of each node, or -1.
        """
        heads = take_rows(functional.pad(self.as_head(vectors), (0, 1), value=1.0), nodes)
        dependents = take_rows(self.pairing(self.as_dependent(vectors)), nodes)
        dependents = dependents.reshape(nodes.shape[0], -1, heads.shape[-1])
        return (heads @ dependents.transpose(1, 2)).unflatten(-1, (-1, self.classes))

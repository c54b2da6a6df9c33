"""The segmenter's head: a decision for each character."""

import torch
from torch import Tensor, nn
from torch.nn import functional

from robertnlp_allennlp.decoding.inventory import Inventory
from robertnlp_allennlp.model.settings import NetworkSettings
from robertnlp_allennlp.network.dropout import Dropout
from robertnlp_allennlp.segmentation.boundaries import FIRST_EDIT
from robertnlp_allennlp.segmentation.characters import GAP, SHAPES

CONVOLUTIONS = 3
DROPOUT = 0.1


class SegmenterHead(nn.Module):
    """Each character gets its own embedding and its wordpiece's vector, then sees its neighbours.

    The passages of a batch lie in one row, with `GAP` empty places between them. Those stay zero,
    and a convolution reaches no further, so no passage sees another.
    """

    def __init__(self, input_width: int, settings: NetworkSettings, inventory: Inventory) -> None:
        super().__init__()
        width = settings.segmenter_width
        self.from_pieces = nn.Linear(input_width, width)
        self.characters = nn.Embedding(len(inventory.characters), width)
        self.shapes = nn.Embedding(SHAPES, width)
        for table in (self.characters, self.shapes):
            nn.init.normal_(table.weight, std=0.5)
        self.norms = nn.ModuleList(nn.LayerNorm(width) for _ in range(CONVOLUTIONS))
        self.convolutions = nn.ModuleList(
            nn.Linear((2 * GAP + 1) * width, width) for _ in range(CONVOLUTIONS)
        )
        self.dropout = Dropout(DROPOUT)
        self.boundaries = nn.Linear(width, FIRST_EDIT)
        self.edits = nn.Linear(width, len(inventory.edits))

    def forward(self, pieces: Tensor, characters: Tensor, shapes: Tensor, owners: Tensor) -> Tensor:
        """Logits shaped (character, decision).

        pieces: (piece, width). The others: (character,). `owners` is the piece of each character,
        or -1 in a gap.
        """
        hidden = self.from_pieces(self.dropout(pieces)).index_select(0, owners.clamp(min=0))
        hidden = hidden + self.characters(characters) + self.shapes(shapes)
        present, length = (owners >= 0)[:, None], owners.shape[0]
        for norm, convolution in zip(self.norms, self.convolutions, strict=True):
            padded = functional.pad(self.dropout(norm(hidden)) * present, (0, 0, GAP, GAP))
            window = torch.cat([padded[at : at + length] for at in range(2 * GAP + 1)], 1)
            hidden = hidden + functional.relu(convolution(window))
        hidden = self.dropout(hidden)
        return torch.cat([self.boundaries(hidden), self.edits(hidden)], 1)

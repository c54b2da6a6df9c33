"""A BERT-style encoder that does no work on padding.

The wordpieces of a batch lie in one flat list. Only attention sees them as padded rows.
"""

from typing import NamedTuple

import torch
from torch import Tensor, nn
from torch.nn import functional

from robertnlp_allennlp.model.settings import MOST_CAPITALS, EncoderShape, NetworkSettings
from robertnlp_allennlp.network.dropout import Dropout


def take_rows(values: Tensor, index: Tensor) -> Tensor:
    """`values[index]`, where the padding index -1 takes row 0, with a quick backward pass."""
    return values.index_select(0, index.flatten().clamp(min=0)).unflatten(0, index.shape)


class AttentionLayout(NamedTuple):
    """Where each attention head's share of each piece goes, so that one gather pads and transposes.

    padded: for queries, keys and values, the share at each (row, head, position).
    flat: (piece * head,), the place of each share in such a padded array.
    mask: (row, 1, 1, position), which is added to the attention's scores.
    """

    padded: list[Tensor]
    flat: Tensor
    mask: Tensor

    @classmethod
    def of(cls, grid: Tensor, places: Tensor, heads: int) -> "AttentionLayout":
        numbers = torch.arange(heads, device=grid.device)
        queries = grid.clamp(min=0)[:, None] * (3 * heads) + numbers[:, None]
        order = torch.arange(queries.numel(), device=grid.device).view_as(queries)
        return cls(
            padded=[queries, queries + heads, queries + 2 * heads],
            flat=order.transpose(1, 2).reshape(-1, heads).index_select(0, places).flatten(),
            mask=torch.where(grid >= 0, 0.0, -1e4)[:, None, None, :],
        )


class EncoderLayer(nn.Module):
    def __init__(self, shape: EncoderShape, settings: NetworkSettings) -> None:
        super().__init__()
        self.heads = shape.heads
        self.attention_dropout = Dropout(settings.attention_dropout)
        self.query_key_value = nn.Linear(shape.width, 3 * shape.width)
        self.attention_output = nn.Linear(shape.width, shape.width)
        self.attention_norm = nn.LayerNorm(shape.width, shape.epsilon)
        self.widen = nn.Linear(shape.width, shape.inner_width)
        self.narrow = nn.Linear(shape.inner_width, shape.width)
        self.output_norm = nn.LayerNorm(shape.width, shape.epsilon)
        self.dropout = Dropout(settings.hidden_dropout)

    def forward(self, hidden: Tensor, layout: AttentionLayout) -> Tensor:
        size = hidden.shape[1] // self.heads
        shares = self.query_key_value(hidden).reshape(-1, size)
        if self.training:  # one gather has one backward pass, though splitting it copies in ONNX
            query, key, value = take_rows(shares, torch.stack(layout.padded)).unbind()
        else:
            query, key, value = (functional.embedding(index, shares) for index in layout.padded)
        if hidden.is_cuda:
            rate = self.attention_dropout.rate * self.training
            attended = functional.scaled_dot_product_attention(query, key, value, layout.mask, rate)
        else:  # that call has slow dropout on a CPU, and is exported with needless copies
            scores = query @ key.transpose(2, 3) * size**-0.5 + layout.mask
            attended = self.attention_dropout(scores.softmax(-1)) @ value
        attended = attended.reshape(-1, size).index_select(0, layout.flat).view(-1, hidden.shape[1])
        hidden = self.attention_norm(hidden + self.dropout(self.attention_output(attended)))
        inner = functional.gelu(self.widen(hidden))
        return self.output_norm(hidden + self.dropout(self.narrow(inner)))


class Encoder(nn.Module):
    """Adds learned vectors to every wordpiece: for its capitals, and for the annotation style."""

    def __init__(self, shape: EncoderShape, settings: NetworkSettings, *, styles: int) -> None:
        super().__init__()
        self.heads = shape.heads
        self.pieces: nn.Module = _table(shape.vocabulary, shape.width)
        self.positions = _table(shape.positions, shape.width)
        self.capitals, self.styles = (
            nn.Embedding.from_pretrained(torch.zeros(rows, shape.width), freeze=False)
            for rows in (MOST_CAPITALS + 1, styles)
        )
        self.norm = nn.LayerNorm(shape.width, shape.epsilon)
        self.dropout = Dropout(settings.hidden_dropout)
        self.layers = nn.ModuleList(EncoderLayer(shape, settings) for _ in range(shape.layers))

    def forward(
        self,
        pieces: Tensor,
        capitals: Tensor,
        styles: Tensor,
        grid: Tensor,
        places: Tensor,
        depth: int | None = None,
    ) -> list[Tensor]:
        """The embeddings and the output of the first `depth` layers, each (piece, width).

        pieces, capitals, styles: (piece,) ids.
        grid: (row, position), the index of the piece at each place, or -1.
        places: (piece,), where each piece is in the flattened grid.
        """
        positions = torch.arange(grid.shape[1], device=grid.device).expand_as(grid).flatten()
        hidden = self.pieces(pieces) + self.positions(positions[places])
        hidden = hidden + self.capitals(capitals) + self.styles(styles)
        outputs = [self.dropout(self.norm(hidden))]
        layout = AttentionLayout.of(grid, places, self.heads)
        for layer in list(self.layers)[:depth]:
            outputs.append(layer(outputs[-1], layout))
        return outputs


def _table(rows: int, width: int) -> nn.Embedding:
    """An embedding whose values are about to be loaded, so that none are drawn."""
    return nn.Embedding.from_pretrained(torch.empty(rows, width), freeze=False)

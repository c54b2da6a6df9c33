"""An embedding table of which only some rows are trained."""

from collections.abc import Iterable

import torch
from torch import Tensor, nn
from torch.nn import functional

_TABLE = "encoder.pieces."


class TunedRows(nn.Module):
    """Without weight decay, a row that training never sees never moves, so it is no parameter.

    Nor is the table in the module's state: a checkpoint holds only the rows that are trained.
    """

    ids: Tensor
    slots: Tensor

    def __init__(self, table: Tensor, ids: Iterable[int]) -> None:
        super().__init__()
        self.table = table.detach()
        self.register_buffer("ids", torch.tensor(sorted(ids), dtype=torch.long))
        slots = torch.full((len(table),), -1)
        slots[self.ids] = torch.arange(len(self.ids))
        self.register_buffer("slots", slots, persistent=False)
        self.rows = nn.Parameter(self.table[self.ids])

    def forward(self, pieces: Tensor) -> Tensor:
        self.table = self.table.to(pieces.device)
        slots = self.slots[pieces]
        tuned = functional.embedding(slots.clamp(min=0), self.rows)
        return torch.where(slots[:, None] >= 0, tuned, self.table[pieces])


def merge_rows(state: dict[str, Tensor], table: Tensor) -> dict[str, Tensor]:
    """The state of a network in training, as that of a plain one. `table` is written to."""
    merged = {name: tensor.cpu() for name, tensor in state.items()}
    table = table.detach().cpu()
    table[merged.pop(_TABLE + "ids")] = merged.pop(_TABLE + "rows")
    return merged | {_TABLE + "weight": table}

"""Carrying weights over to a network with other classes."""

import logging
from collections.abc import Mapping

from torch import Tensor

from robertnlp_allennlp.decoding.inventory import TAG_COLUMNS, Inventory
from robertnlp_allennlp.network.network import Network

logger = logging.getLogger(__name__)


def copy_weights(
    weights: Mapping[str, Tensor], old: Inventory, network: Network, inventory: Inventory
) -> None:
    """A class that both inventories have keeps its weights, wherever it now stands."""
    old_classes, new_classes = _classes_by_module(old), _classes_by_module(inventory)
    for name, target in network.state_dict().items():
        source, module = weights.get(name), name.rpartition(".")[0]
        if source is None:
            continue
        rows: list[int] | slice = slice(None)
        if module in new_classes:
            rows_of = {label: row for row, label in enumerate(old_classes[module])}
            new = new_classes[module]
            rows = [row for row, label in enumerate(new) if label in rows_of]
            source = source.reshape(len(rows_of), -1)[[rows_of[new[row]] for row in rows]]
            target = target.view(len(new), -1)
        if target[rows].shape == source.shape:
            target[rows] = source
        else:
            logger.warning("%s has another size in the starting model, and starts anew", name)


def _classes_by_module(inventory: Inventory) -> dict[str, tuple[str, ...]]:
    """The names along the first axis of each module's weights."""
    paths = [f"{stem}>" for stem in inventory.stems] + [f">{step}" for step in inventory.steps]
    return {
        "encoder.styles": inventory.styles,
        "edges.pairing": inventory.edges,
        "relations": inventory.relations,
        "paths": tuple(f"{role} {name}" for role in ("head", "dependent") for name in paths),
        "segmenter.characters": inventory.characters,
        "segmenter.edits": inventory.edits,
    } | {f"taggers.{column}": getattr(inventory, column) for column in TAG_COLUMNS}

"""The weights that training starts from: a pretrained encoder, or a model that was trained here."""

import logging
from dataclasses import dataclass
from pathlib import Path

from safetensors.torch import load_file
from torch import Tensor

from robertnlp_allennlp.decoding.inventory import TAG_COLUMNS, Inventory
from robertnlp_allennlp.model.card import Source
from robertnlp_allennlp.model.settings import EncoderShape
from robertnlp_allennlp.model.stored import StoredModel
from robertnlp_allennlp.model.wordpieces import Wordpieces
from robertnlp_allennlp.network.network import Network
from robertnlp_allennlp.network.pretrained import load_pretrained, pretrained_wordpieces
from robertnlp_allennlp.training.provenance import encoder_source, model_sources

logger = logging.getLogger(__name__)


@dataclass(kw_only=True)
class Start:
    shape: EncoderShape
    wordpieces: Wordpieces
    weights: dict[str, Tensor]
    inventory: Inventory
    sources: list[Source]

    @classmethod
    def from_encoder(cls, name: str, layers: int | None) -> "Start":
        shape, weights = load_pretrained(name, layers)
        return cls(
            shape=shape,
            wordpieces=pretrained_wordpieces(name),
            weights={f"encoder.{key}": tensor for key, tensor in weights.items()},
            inventory=Inventory(),
            sources=[encoder_source(name)],
        )

    @classmethod
    def from_archive(cls, path: Path) -> "Start":
        stored = StoredModel(path)
        with stored.reading():
            return cls(
                shape=stored.description.shape,
                wordpieces=stored.wordpieces(),
                weights=load_file(stored.weights("train on from it")),
                inventory=stored.description.inventory,
                sources=model_sources(stored.description.card),
            )

    def copy_into(self, network: Network, inventory: Inventory) -> None:
        """A class that both inventories have keeps its weights, wherever it now stands."""
        old_classes, new_classes = _classes_by_module(self.inventory), _classes_by_module(inventory)
        for name, target in network.state_dict().items():
            source, module = self.weights.get(name), name.rpartition(".")[0]
            if source is None:
                continue
            rows: list[int] | slice = slice(None)
            if module in new_classes:
                old = {label: row for row, label in enumerate(old_classes[module])}
                new = new_classes[module]
                rows = [row for row, label in enumerate(new) if label in old]
                source = source.view(len(old), -1)[[old[new[row]] for row in rows]]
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

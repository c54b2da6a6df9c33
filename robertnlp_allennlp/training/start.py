"""The weights that training starts from: a pretrained encoder, or a model that was trained here."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from safetensors.torch import load_file
from torch import Tensor

from robertnlp_allennlp.decoding.inventory import Inventory
from robertnlp_allennlp.model.card import Source
from robertnlp_allennlp.model.settings import EncoderShape, NetworkSettings
from robertnlp_allennlp.model.stored import StoredModel
from robertnlp_allennlp.model.wordpieces import Wordpieces
from robertnlp_allennlp.network.network import Network
from robertnlp_allennlp.network.pretrained import load_pretrained, pretrained_wordpieces
from robertnlp_allennlp.network.quantized import dequantized
from robertnlp_allennlp.network.transfer import copy_weights
from robertnlp_allennlp.training.provenance import encoder_source, model_sources


@dataclass(kw_only=True)
class Start:
    shape: EncoderShape
    wordpieces: Wordpieces
    weights: dict[str, Tensor]
    inventory: Inventory
    sources: list[Source]
    settings: NetworkSettings = NetworkSettings()
    languages: tuple[str | None, ...] = ()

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
    def from_model(cls, path: Path) -> "Start":
        """From a training archive, or from an exported model with its weights widened again."""
        stored = StoredModel(path)
        with stored.reading():
            weights: dict[str, Tensor] = {}
            for file in stored.weight_files("train on from it"):
                weights |= load_file(file)
            return cls(
                shape=stored.description.shape,
                wordpieces=stored.wordpieces(),
                weights=dequantized(weights),
                inventory=stored.description.inventory,
                sources=model_sources(stored.description.card),
                settings=stored.description.settings,
                languages=stored.description.languages,
            )

    def copy_into(
        self, network: Network, inventory: Inventory, languages: Sequence[str | None]
    ) -> None:
        """A new style starts as the first old one in its language, if there is one."""
        old = self.inventory.styles
        styles = tuple(
            old[self.languages.index(code)]
            if name not in old and code and code in self.languages
            else name
            for name, code in zip(inventory.styles, languages, strict=True)
        )
        copy_weights(self.weights, self.inventory, network, replace(inventory, styles=styles))

"""What `model.json` holds."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from robertnlp_allennlp.decoding.inventory import Inventory
from robertnlp_allennlp.model.card import Card
from robertnlp_allennlp.model.settings import EncoderShape, NetworkSettings


@dataclass(frozen=True, kw_only=True)
class Description:
    """All that defines a model, apart from its weights, its tokenizer and its styles' tables.

    `languages` has an ISO 639 code for each of `inventory.styles`, or `None` where it is unknown.
    `segments` is whether the segmenter was trained.
    """

    card: Card
    languages: tuple[str | None, ...]
    shape: EncoderShape
    settings: NetworkSettings
    inventory: Inventory
    segments: bool

    @classmethod
    def from_json(cls, stored: Mapping[str, Any]) -> "Description":
        inventory = {column: tuple(names) for column, names in stored["inventory"].items()}
        return cls(
            card=Card.from_json(stored["card"]),
            languages=tuple(stored["languages"]),
            shape=EncoderShape(**stored["shape"]),
            settings=NetworkSettings(**stored["settings"]),
            inventory=Inventory(**inventory),
            segments=stored["segments"],
        )

    @property
    def styles(self) -> dict[str, str | None]:
        """The language of each style, by the style's name."""
        return dict(zip(self.inventory.styles, self.languages, strict=True))

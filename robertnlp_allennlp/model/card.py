"""What a model says about itself to its users."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from robertnlp_allennlp.graphs.document import on_one_line


@dataclass(frozen=True, kw_only=True)
class Source:
    """A treebank, a text or a pretrained encoder that a model was made from."""

    name: str
    release: str | None = None
    licence: str | None = None
    url: str | None = None


@dataclass(frozen=True, kw_only=True)
class Card:
    """A model's name and origin. What its maker didn't record is `None` or empty.

    `dev_scores` holds F1 in percent from gold words, by style and then by metric.
    """

    name: str
    version: str | None = None
    licence: str | None = None
    sources: tuple[Source, ...] = ()
    dev_scores: dict[str, dict[str, float]] = field(default_factory=dict)

    @classmethod
    def from_json(cls, stored: Mapping[str, Any]) -> "Card":
        """The name and the version go into a comment of the output, so each is one line."""
        return cls(
            name=on_one_line(stored["name"]),
            version=stored.get("version") and on_one_line(stored["version"]),
            licence=stored.get("licence"),
            sources=tuple(Source(**source) for source in stored.get("sources", ())),
            dev_scores={
                style: {metric: float(value) for metric, value in scores.items()}
                for style, scores in stored.get("dev_scores", {}).items()
            },
        )

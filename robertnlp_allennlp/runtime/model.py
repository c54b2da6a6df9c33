"""One model, trained or exported, and the interface that it shares with an ensemble."""

from collections.abc import Sequence
from dataclasses import dataclass
from types import ModuleType
from typing import Any, Protocol

import numpy as np

from robertnlp_allennlp.decoding.additions import Additions
from robertnlp_allennlp.decoding.edge_labels import best_edges
from robertnlp_allennlp.decoding.inventory import Inventory
from robertnlp_allennlp.network.settings import EncoderShape, NetworkSettings
from robertnlp_allennlp.runtime.batching import Budget, Pending, plan_batches
from robertnlp_allennlp.runtime.conventions import Conventions
from robertnlp_allennlp.runtime.inputs import Arrays, InputBuilder
from robertnlp_allennlp.runtime.wordpieces import Wordpieces

REDUCED = ("label", "probability", "no_edge")  # what `best_edges` makes of the output `edges`
Forms = Sequence[str]


def reduced(outputs: dict[str, Any], arrays: ModuleType = np) -> dict[str, Any]:
    """The outputs, NumPy's or torch's, with `REDUCED` in place of `edges`."""
    best = best_edges(outputs.pop("edges"), paths="paths" in outputs, arrays=arrays)
    return outputs | dict(zip(REDUCED, best, strict=True))


@dataclass(frozen=True, kw_only=True)
class Description:
    """All that defines a model, apart from its weights, its tokenizer and its conventions."""

    name: str
    language: str | None
    shape: EncoderShape
    settings: NetworkSettings
    additions: Additions
    inventory: Inventory
    segments: bool  # whether its segmenter was trained

    def input_builder(self, wordpieces: Wordpieces) -> InputBuilder:
        characters = self.inventory.characters
        return InputBuilder(wordpieces, window=self.shape.positions, characters=characters)


class Backend(Protocol):
    """Runs `Network.parse` and `Network.segment`, with up to `lookahead` more batches under way."""

    budget: Budget
    lookahead: int

    def parse(self, inputs: Arrays, *, reduce: bool) -> Pending[Arrays]:
        """With `reduce`, the outputs hold `REDUCED` instead of `edges`."""
        ...

    def segment(self, inputs: Arrays) -> Pending[Arrays]: ...


class Scorer(Protocol):
    """Where scores come from: a model or an ensemble."""

    @property
    def inventory(self) -> Inventory: ...

    @property
    def first(self) -> "Model":
        """The model that plans the batches and supplies the segmenter."""
        ...

    def start(self, batch: Sequence[Forms], *, reduce: bool = True) -> Pending[Arrays]: ...


@dataclass(kw_only=True)
class Model:
    """A network that annotates in the style of one of its treebanks."""

    description: Description
    inputs: InputBuilder
    backend: Backend
    style: int
    conventions: Conventions

    @property
    def inventory(self) -> Inventory:
        return self.description.inventory

    @property
    def first(self) -> "Model":
        return self

    def plan(self, sentences: Sequence[Forms]) -> list[list[int]]:
        pieces = [sum(map(len, self.inputs.split(forms))) for forms in sentences]
        return plan_batches(pieces, [len(forms) for forms in sentences], self.backend.budget)

    def start(self, batch: Sequence[Forms], *, reduce: bool = True) -> Pending[Arrays]:
        sentences = [self.inputs.split(forms) for forms in batch]
        inputs = self.inputs.for_sentences(sentences, [self.style] * len(batch))
        return self.backend.parse(inputs, reduce=reduce)

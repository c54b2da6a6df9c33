"""One network with its styles, and the interface that it shares with an ensemble."""

from collections.abc import Callable, Mapping, Sequence
from functools import cache
from typing import NamedTuple, Protocol

import numpy as np

from robertnlp_allennlp.decoding.edge_labels import best_edges
from robertnlp_allennlp.decoding.inventory import Inventory
from robertnlp_allennlp.decoding.scores import Floats, GraphScores, Integers, Mask, TreeScores
from robertnlp_allennlp.inference.backend import Backend
from robertnlp_allennlp.inference.batching import Batch, plan_batches
from robertnlp_allennlp.inference.inputs import InputBuilder, SentenceInputs
from robertnlp_allennlp.inference.outputs import EdgeTable, graph_scores, unpadded
from robertnlp_allennlp.model.description import Description
from robertnlp_allennlp.model.style import Style
from robertnlp_allennlp.model.wordpieces import Wordpieces


class Unscored(NamedTuple):
    """A sentence's words, and the name of the style to score them in."""

    forms: Sequence[str]
    style: str


class Reading(Protocol):
    """A batch that the encoder has read. Its trees are scored, and the rest is on demand."""

    @property
    def trees(self) -> Sequence[TreeScores]: ...

    def relations(self, sentences: Integers | int, heads: Integers, dependents: Integers) -> Floats:
        """The logits of each relation, for these pairs of nodes, each in its own sentence."""
        ...

    def edge_table(self) -> EdgeTable:
        """The biaffine's whole output."""
        ...

    def graphs(self, allowed: Mask) -> Sequence[GraphScores]:
        """The best edge of each pair, among the classes that are `allowed` in its sentence."""
        ...


class Scorer(Protocol):
    """Where scores come from: a model or an ensemble."""

    @property
    def inventory(self) -> Inventory: ...

    @property
    def members(self) -> Sequence["Model"]:
        """The single models. The first plans the batches."""
        ...

    @property
    def styles(self) -> Mapping[str, str | None]:
        """The language of each style that it can annotate in, by the style's name."""
        ...

    def style(self, name: str) -> Style: ...

    def read(self, batch: Sequence[Unscored]) -> Reading: ...


class Model:
    """A network and its styles, each of which is loaded when it is first needed."""

    def __init__(
        self,
        description: Description,
        wordpieces: Wordpieces,
        backend: Backend,
        load_style: Callable[[int], Style],
    ) -> None:
        self.description = description
        self.inputs = InputBuilder.for_model(wordpieces, description)
        self.backend = backend
        self.styles = description.styles
        self._load_style = cache(load_style)

    @property
    def inventory(self) -> Inventory:
        return self.description.inventory

    @property
    def members(self) -> Sequence["Model"]:
        return [self]

    def style_number(self, name: str) -> int:
        """In an ensemble, a member with one style keeps it whichever is asked for."""
        return self.inventory.styles.index(name) if len(self.styles) > 1 else 0

    def style(self, name: str) -> Style:
        return self._load_style(self.style_number(name))

    def plan(self, sentences: Sequence[Sequence[str]], *, edges: bool = True) -> list[Batch]:
        """Batches for the sentences with these words, as `plan_batches` makes them."""
        pieces = [sum(map(len, self.inputs.split(forms))) for forms in sentences]
        words = [len(forms) for forms in sentences]
        return plan_batches(pieces, words, self.backend.budget, edges=edges)

    def read(self, batch: Sequence[Unscored]) -> Reading:
        inputs = self.inputs.for_sentences(
            [self.inputs.split(each.forms) for each in batch],
            [self.style_number(each.style) for each in batch],
        )
        return _Reading(self, inputs, [len(each.forms) for each in batch])


class _Reading:
    def __init__(self, model: Model, inputs: SentenceInputs, lengths: list[int]) -> None:
        self._backend, self._inventory, self._nodes = model.backend, model.inventory, inputs.nodes
        outputs = self._backend.run("trees", inputs._asdict())
        self._vectors = outputs.pop("vectors")
        tags = {name: self._backend.fetch(array) for name, array in outputs.items()}
        arcs = tags.pop("arcs")
        self.trees = [
            TreeScores(arcs[square], **{name: logits[words] for name, logits in tags.items()})
            for square, words in unpadded(lengths)
        ]

    def relations(self, sentences: Integers | int, heads: Integers, dependents: Integers) -> Floats:
        ends = np.stack([self._nodes[sentences, heads], self._nodes[sentences, dependents]], 1)
        pairs = self._vectors[ends].reshape(len(ends), -1)
        return self._backend.fetch(self._backend.run("relations", {"pairs": pairs})["relations"])

    def _edges(self) -> EdgeTable:
        outputs = self._backend.run("edges", {"vectors": self._vectors, "nodes": self._nodes})
        paths = self._backend.fetch(outputs["paths"]) if "paths" in outputs else None
        return EdgeTable(outputs["edges"], paths)

    def edge_table(self) -> EdgeTable:
        table = self._edges()
        return table._replace(probabilities=self._backend.fetch(table.probabilities))

    def graphs(self, allowed: Mask) -> Sequence[GraphScores]:
        table, backend = self._edges(), self._backend
        best = best_edges(table.probabilities, allowed, arrays=backend.arrays)
        return graph_scores([*map(backend.fetch, best)], table.paths, self.trees, self._inventory)

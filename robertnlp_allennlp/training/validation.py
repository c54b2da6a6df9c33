"""Development data parsed both ways, and the biaffine decoder's two numbers chosen on it."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import cache

import numpy as np

from robertnlp_allennlp.decoding.scores import GraphScores
from robertnlp_allennlp.graphs.scoring import score
from robertnlp_allennlp.graphs.sentence import Sentence
from robertnlp_allennlp.inference.model import Model, Reading, Unscored
from robertnlp_allennlp.parsing.annotator import Annotator
from robertnlp_allennlp.parsing.pipeline import Pipeline

CANDIDATES = {"edge_bias": (0.0, -0.5, -1.0, -2.0, -3.0, -4.0), "tree_bonus": (1.0, 2.0, 4.0, 8.0)}


class DevelopmentParse:
    """One pass of the network over gold words, from which graphs can be decoded in several ways.

    `sentences` have the graphs that the style's own settings give.
    """

    def __init__(self, model: Model, gold: Sequence[Sentence], style: str) -> None:
        self._model, self._gold, self._style = model, gold, style
        self._scores: dict[tuple[str, ...], GraphScores] = {}
        self._annotator = Annotator(model.style(style), model.inventory, {})
        self.inventory, self.members = model.inventory, model.members
        self.styles, self.style = model.styles, model.style
        self.sentences = [replace(sentence, style=style) for sentence in gold]
        Pipeline(self).parse(self.sentences)

    def read(self, batch: Sequence[Unscored]) -> Reading:
        """As the pipeline's scorer, it keeps the biaffine's scores."""
        reading, decoder = self._model.read(batch), self._annotator.decode_graph
        if self.has_biaffine:
            graphs = reading.graphs(np.stack([decoder.allowed] * len(batch)))
            self._scores.update(zip((tuple(each.forms) for each in batch), graphs, strict=True))
        return reading

    @property
    def has_biaffine(self) -> bool:
        return self._annotator.style.has_biaffine

    def by_biaffine(self, numbers: Mapping[str, float]) -> list[Sentence]:
        """The sentences with graphs that are decoded straight from the biaffine."""
        annotator = Annotator(self._annotator.style, self.inventory, numbers)
        decoded = [replace(sentence, empty_nodes=[]) for sentence in self.sentences]
        for sentence in decoded:
            annotator.write_graph(sentence, self._scores[tuple(sentence.forms())])
        annotator.relexicalize(decoded)
        return decoded

    def tune(self) -> dict[str, float]:
        """The numbers with the best ELAS for the biaffine's graphs, found one at a time."""

        @cache
        def elas(numbers: tuple[tuple[str, float], ...]) -> float:
            return score(self._gold, self.by_biaffine(dict(numbers)))["ELAS"].f1

        best = {name: getattr(self._annotator.settings, name) for name in CANDIDATES}
        for name, values in CANDIDATES.items():
            tried = [best, *(best | {name: value} for value in values)]
            best = max(tried, key=lambda numbers: elas(tuple(numbers.items())))
        return best

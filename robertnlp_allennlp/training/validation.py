"""Development data parsed both ways, and the biaffine decoder's two numbers chosen on it."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import cache

import numpy as np

from robertnlp_allennlp.decoding.scores import GraphScores
from robertnlp_allennlp.decoding.settings import overridden
from robertnlp_allennlp.graphs.scoring import Counts, score
from robertnlp_allennlp.graphs.sentence import Sentence
from robertnlp_allennlp.inference.model import Model, Reading, Unscored
from robertnlp_allennlp.model.style import Style
from robertnlp_allennlp.parsing.annotator import Annotator
from robertnlp_allennlp.parsing.pipeline import Pipeline

REPORTED = ("ELAS", "EULAS", "LAS", "UPOS", "UFeats", "Lemmas")
ENHANCER_ELAS, BIAFFINE_ELAS = "enhancer_ELAS", "biaffine_ELAS"
CANDIDATES = {"edge_bias": (0.0, -0.5, -1.0, -2.0, -3.0, -4.0), "tree_bonus": (1.0, 2.0, 4.0, 8.0)}


def with_graphs(gold: Sequence[Sentence], style: Style) -> list[Sentence]:
    """Development data in which a sentence that lacks a graph has its gold tree's, by the style."""
    made = style.graph_maker(style.settings)(each for each in gold if not each.edges)
    return [sentence if sentence.edges else next(made) for sentence in gold]


class DevelopmentParse:
    """One pass of the network over gold words, from which graphs can be made in both ways."""

    def __init__(self, model: Model, gold: Sequence[Sentence], style: str) -> None:
        self._model, self._gold, self._style = model, gold, style
        self._scores: dict[tuple[str, ...], GraphScores] = {}
        self._annotator = Annotator(model.style(style), model.inventory, {})
        self.inventory, self.members = model.inventory, model.members
        self.styles, self.style = model.styles, model.style
        self._sentences = [replace(sentence, style=style) for sentence in gold]
        own = {"graph": "enhancer"} if self._annotator.uses_biaffine else {}
        self._evidence = Pipeline(self, own).parse(self._sentences)

    def read(self, batch: Sequence[Unscored]) -> Reading:
        """As the pipeline's scorer, it keeps the biaffine's scores."""
        reading, decoder = self._model.read(batch), self._annotator.decode_graph
        if self._annotator.style.has_biaffine:
            graphs = reading.graphs(np.stack([decoder.allowed] * len(batch)))
            self._scores.update(zip((tuple(each.forms) for each in batch), graphs, strict=True))
        return reading

    def counts(self, numbers: Mapping[str, float] | None = None) -> dict[str, Counts]:
        """The scores under the style's own settings, and the ELAS of each way to a graph."""
        style, ways = self._annotator.style, {}
        if style.enhancer:
            ways[ENHANCER_ELAS] = score(self._gold, self._sentences)
        if style.has_biaffine:
            ways[BIAFFINE_ELAS] = score(self._gold, self._by_biaffine(numbers or {}))
        own = ways[BIAFFINE_ELAS if self._annotator.uses_biaffine else ENHANCER_ELAS]
        return {name: own[name] for name in REPORTED} | {way: ways[way]["ELAS"] for way in ways}

    def finish(self, *, tune: bool) -> dict[str, float]:
        """Calibrate the style's enhancer, and return its decoder's numbers if they are tuned."""
        style = self._annotator.style
        if style.enhancer:
            evidence = [each for each in self._evidence if each]
            style.enhancer = style.enhancer.calibrated(self._sentences, evidence, self._gold)
        numbers = self._tune() if tune and style.has_biaffine else {}
        style.settings = overridden(style.settings, numbers)
        return numbers

    def _by_biaffine(self, numbers: Mapping[str, float]) -> list[Sentence]:
        """The sentences with graphs that are decoded straight from the biaffine."""
        annotator = Annotator(
            self._annotator.style, self.inventory, {"graph": "biaffine", **numbers}
        )
        decoded = [replace(sentence, empty_nodes=[]) for sentence in self._sentences]
        for sentence in decoded:
            annotator.write_graph(sentence, self._scores[tuple(sentence.forms())])
        annotator.graph_maker.relexicalize(decoded)
        return decoded

    def _tune(self) -> dict[str, float]:
        """The numbers with the best ELAS for the biaffine's graphs, found one at a time."""

        @cache
        def elas(numbers: tuple[tuple[str, float], ...]) -> float:
            return score(self._gold, self._by_biaffine(dict(numbers)))["ELAS"].f1

        best = {name: getattr(self._annotator.settings, name) for name in CANDIDATES}
        for name, values in CANDIDATES.items():
            tried = [best, *(best | {name: value} for value in values)]
            best = max(tried, key=lambda numbers: elas(tuple(numbers.items())))
        return best

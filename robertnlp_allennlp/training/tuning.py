"""The decoder's two numbers, chosen on development data."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import cache

from robertnlp_allennlp.decoding.scores import GraphScores, Mask
from robertnlp_allennlp.graphs.scoring import Counts, score
from robertnlp_allennlp.graphs.sentence import Sentence
from robertnlp_allennlp.inference.model import Reading, Scorer, Unscored
from robertnlp_allennlp.parsing.pipeline import Pipeline

CANDIDATES = {"edge_bias": (0.0, -0.5, -1.0, -2.0, -3.0, -4.0), "tree_bonus": (1.0, 2.0, 4.0, 8.0)}
MOST_SENTENCES = 2500  # of each treebank


def tune_decoder(
    scorer: Scorer, gold: Mapping[str, Sequence[Sentence]]
) -> tuple[dict[str, float], float]:
    """The best numbers, found one at a time, and the ELAS of the biaffine's graphs with them."""
    gold = {style: sentences[:MOST_SENTENCES] for style, sentences in gold.items()}
    remembering = _Remembering(scorer)

    def elas(numbers: dict[str, float]) -> float:
        pipeline = Pipeline(remembering, {"graph": "biaffine", **numbers})
        counts = (score(own, parse_gold(pipeline, own, style)) for style, own in gold.items())
        return sum((each["ELAS"] for each in counts), Counts()).f1

    settings = scorer.style(next(iter(gold))).settings
    best = {name: getattr(settings, name) for name in CANDIDATES}
    top = elas(best)
    for name, values in CANDIDATES.items():
        for tried in [best | {name: value} for value in values if value != best[name]]:
            if (result := elas(tried)) > top:
                best, top = tried, result
    return best, top


def parse_gold(pipeline: Pipeline, gold: Sequence[Sentence], style: str) -> list[Sentence]:
    """Parsed copies of gold sentences, from their words."""
    parsed = [replace(sentence, style=style) for sentence in gold]
    pipeline.parse(parsed)
    return parsed


class _Remembering:
    """Runs the network once for each batch, however often that is decoded."""

    def __init__(self, scorer: Scorer) -> None:
        self.inventory, self.members = scorer.inventory, scorer.members
        self.styles, self.style = scorer.styles, scorer.style
        self._read = cache(lambda batch: _RememberedReading(scorer.read(batch)))

    def read(self, batch: Sequence[Unscored]) -> Reading:
        return self._read(tuple(Unscored(tuple(forms), style) for forms, style in batch))


class _RememberedReading:
    def __init__(self, reading: Reading) -> None:
        self._reading = reading
        self._graphs: Sequence[GraphScores] = ()
        self.trees, self.relations = reading.trees, reading.relations
        self.edge_table = reading.edge_table

    def graphs(self, allowed: Mask) -> Sequence[GraphScores]:
        self._graphs = self._graphs or self._reading.graphs(allowed)
        return self._graphs

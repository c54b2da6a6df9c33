"""The decoder's two numbers, chosen on development data."""

from collections.abc import Sequence
from functools import cache

from robertnlp_allennlp.decoding.additions import Additions
from robertnlp_allennlp.graphs.scoring import Counts, score
from robertnlp_allennlp.graphs.sentence import Sentence
from robertnlp_allennlp.runtime.batching import Pending
from robertnlp_allennlp.runtime.inputs import Arrays
from robertnlp_allennlp.runtime.model import Forms, Scorer
from robertnlp_allennlp.runtime.pipeline import Pipeline

CANDIDATES = {"edge_bias": (0.0, -0.5, -1.0, -2.0, -3.0, -4.0), "tree_bonus": (1.0, 2.0, 4.0, 8.0)}
MOST_SENTENCES = 2500  # of each treebank


class _Remembering:
    """Runs the network once for each batch, however often that is decoded."""

    def __init__(self, scorer: Scorer) -> None:
        self.inventory, self.first = scorer.inventory, scorer.first
        self._outputs = cache(lambda batch, reduce: scorer.start(batch, reduce=reduce)())

    def start(self, batch: Sequence[Forms], *, reduce: bool = True) -> Pending[Arrays]:
        return lambda: self._outputs(tuple(map(tuple, batch)), reduce)


def tune_decoder(
    treebanks: Sequence[tuple[Pipeline, Sequence[Sentence]]], additions: Additions
) -> tuple[Additions, float]:
    """The best settings, found one at a time, and their ELAS over all the treebanks."""
    cases = [
        (_Remembering(pipeline.scorer), pipeline.conventions, gold[:MOST_SENTENCES])
        for pipeline, gold in treebanks
    ]

    @cache
    def elas(settings: Additions) -> float:
        total = Counts()
        for scorer, conventions, gold in cases:
            pipeline = Pipeline(scorer, conventions=conventions, additions=settings, name="")
            total += score(gold, pipeline.parse(gold))["ELAS"]
        return total.f1

    for name, values in CANDIDATES.items():
        tried = [additions.overridden({name: value}) for value in values]
        additions = max([additions, *tried], key=elas)
    return additions, elas(additions)

"""ELAS and its companions as an AllenNLP metric."""

from collections import defaultdict
from typing import Dict, Iterable

import torch.distributed as distributed
from allennlp.common.util import is_distributed
from allennlp.training.metrics import Metric

from robertnlp_allennlp.graphs.scoring import Counts, score
from robertnlp_allennlp.graphs.sentence import Sentence
from robertnlp_allennlp.training.validation import REPORTED


@Metric.register("elas")
class ElasMetric(Metric):
    """F1 in percent over finished graphs, as `robertnlp score` gives it."""

    def __init__(self) -> None:
        self._counts: Dict[str, Counts] = defaultdict(Counts)

    def __call__(self, predictions: Iterable[Sentence], gold_labels: Iterable[Sentence]) -> None:
        counts = score(gold_labels, predictions)
        self.add({name: counts[name] for name in REPORTED})

    def add(self, counts: Dict[str, Counts]) -> None:
        for name, own in counts.items():
            self._counts[name] += own

    def get_metric(self, reset: bool = False) -> Dict[str, float]:
        """The final value, with `reset`, sums the counts of all processes."""
        counts = dict(self._counts)
        if reset and counts and is_distributed():
            gathered: list = [None] * distributed.get_world_size()
            distributed.all_gather_object(gathered, counts)
            counts = {name: sum((share[name] for share in gathered), Counts()) for name in counts}
        if reset:
            self.reset()
        return {name: each.f1 for name, each in counts.items()}

    def reset(self) -> None:
        self._counts.clear()

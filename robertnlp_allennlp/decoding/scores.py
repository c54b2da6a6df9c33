"""What a model says about one sentence, before decoding."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from robertnlp_allennlp.decoding.edge_labels import BestEdges
from robertnlp_allennlp.graphs.sentence import ROOT

Floats = NDArray[np.float32]
Integers = NDArray[np.int64]
Mask = NDArray[np.bool_]


@dataclass(slots=True)
class PathScores:
    """Names a path through empty nodes, for a pair that the edge classifier gave `PATH`.

    A node has logits as a head and as a dependent, shaped (2, stems + steps), and a pair's logits
    are their sum. So paths cost nothing for each pair, however many there are, and any stem
    combines with any last step.
    """

    stems: Sequence[str]
    steps: Sequence[str]
    root: Floats
    words: Floats

    def label(self, head: int, dependent: int, penalties: Floats, *, whole: bool = True) -> str:
        """The path. Unless it is wanted `whole`, or if no stem fits, a plain label instead.

        `penalties` are added to the logits.
        """
        logits = (self.root if head == ROOT else self.words[head - 1])[0]
        logits = logits + self.words[dependent - 1, 1] + penalties
        step = self.steps[logits[len(self.stems) :].argmax()]
        for index in np.argsort(-logits[: len(self.stems)]):
            if whole and self.stems[index].startswith("root") == (head == ROOT):
                return f"{self.stems[index]}>{step}"
        return "root" if head == ROOT else step


@dataclass(slots=True)
class TreeScores:
    """The first stage: what the basic tree and the tags are chosen from.

    `arcs[head, dependent]` is the log-probability of an edge of the basic tree, with the root as
    node 0. The others are logits shaped (word, class), or `None` where the model lacks the column.
    """

    arcs: Floats
    upos: Floats
    xpos: Floats | None = None
    feats: Floats | None = None
    lemma_rules: Floats | None = None


# The second stage, for the tree: from heads and dependents to logits shaped (pair, relation).
RelationScorer = Callable[[Integers, Integers], Floats]


@dataclass(slots=True)
class GraphScores:
    """The second stage, for the graph: the biaffine's edges, beside the `arcs` of the tree."""

    edges: BestEdges
    arcs: Floats
    paths: PathScores | None


def log_softmax(logits: Floats) -> Floats:
    shifted = logits - logits.max(-1, keepdims=True)
    return shifted - np.log(np.exp(shifted).sum(-1, keepdims=True))

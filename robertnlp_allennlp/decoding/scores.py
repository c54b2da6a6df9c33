"""What a model says about one sentence, before decoding."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from robertnlp_allennlp.decoding.edge_labels import BestEdges
from robertnlp_allennlp.graphs.sentence import ROOT

Floats = NDArray[np.float32]
Integers = NDArray[np.int64]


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

    def label(self, head: int, dependent: int, *, whole: bool = True) -> str:
        """The path. Unless it is wanted `whole`, or if no stem fits, a plain label instead."""
        logits = (self.root if head == ROOT else self.words[head - 1])[0]
        logits = logits + self.words[dependent - 1, 1]
        step = self.steps[logits[len(self.stems) :].argmax()]
        for index in np.argsort(-logits[: len(self.stems)]):
            if whole and self.stems[index].startswith("root") == (head == ROOT):
                return f"{self.stems[index]}>{step}"
        return "root" if head == ROOT else step


@dataclass(slots=True)
class WordTags:
    """The best class names for each word. A column that the model lacks is `None`."""

    relations: Sequence[str]
    upos: Sequence[str]
    xpos: Sequence[str | None] | None = None
    feats: Sequence[str | None] | None = None
    lemma_rules: Sequence[Sequence[str]] | None = None  # the best few, best first


@dataclass(slots=True)
class SentenceScores:
    """`arcs[head, dependent]` is the log-probability of an edge of the basic tree.

    An ensemble's `arcs` are its first member's, and its `mean_arcs` are those of all its members.
    """

    edges: BestEdges
    arcs: Floats
    tags: WordTags
    paths: PathScores | None
    mean_arcs: Floats | None = None

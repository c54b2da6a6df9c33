"""Gold graphs through the real label scheme, decoder and relexicalizer."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from enum import StrEnum
from typing import cast

import numpy as np

from robertnlp_allennlp.decoding.additions import Additions
from robertnlp_allennlp.decoding.edge_labels import (
    FIXED_CLASSES,
    PATH,
    ROOT_EDGE,
    BestEdges,
    edge_class,
    edge_inventory,
    split_path,
)
from robertnlp_allennlp.decoding.graph import GraphDecoder
from robertnlp_allennlp.decoding.inventory import Inventory
from robertnlp_allennlp.decoding.scores import PathScores, SentenceScores, WordTags
from robertnlp_allennlp.errors import error_at
from robertnlp_allennlp.graphs.empty_nodes import collapse, expand
from robertnlp_allennlp.graphs.relations import PATH_SEPARATOR, universal
from robertnlp_allennlp.graphs.sentence import ROOT, Edge, Sentence
from robertnlp_allennlp.runtime.conventions import Conventions
from robertnlp_allennlp.runtime.pipeline import MAX_WORDS

# Too improbable to become an edge, unless the graph must be reconnected.
_LAST_RESORT = 0.01


class Cause(StrEnum):
    """Why a gold edge did not come back."""

    MARKER = "wrong marker"
    UNSEEN = "label not in training"
    PARALLEL = "second label on one pair"
    SELF_LOOP = "path from a word to itself"
    EMPTY_NODE = "path through an empty node"
    EXTRA_ROOT = "further root"
    SHARED = "shared dependent"


class Oracle:
    """A perfect classifier over the labels of `train`, which also knows the tree and the lemmas."""

    def __init__(self, train: Sequence[Sentence], *, paper: bool = False) -> None:
        self._additions = Additions().overridden({"preset": "paper" if paper else "default"})
        self._conventions = Conventions.learn(train, self._additions)
        labels = {edge.label for sentence in train for edge in self._targets(sentence)}
        self._inventory = Inventory(**edge_inventory(labels))

    def __call__(self, gold: Sequence[Sentence]) -> list[Sentence]:
        """Copies of `gold` with the graphs that the parser would write."""
        decode = GraphDecoder(
            labels=self._inventory.edges,
            constraints=self._conventions.constraints,
            additions=self._additions,
        )
        results = []
        for sentence in gold:
            if len(sentence.words) >= MAX_WORDS:
                raise error_at(sentence.origin, f"a sentence must have under {MAX_WORDS} words")
            edges = decode(self._scores(sentence))
            result = replace(sentence, edges=edges, empty_nodes=[], comments=[*sentence.comments])
            expand(result)
            results.append(result)
        self._conventions.relexicalizer(results)
        return results

    def losses(self, gold: Sentence, result: Sentence) -> Iterator[tuple[Cause, Edge]]:
        """The collapsed edges of `gold` that its round trip lacks."""
        delexicalize = self._conventions.scheme.delexicalize
        targets = {(edge.head, edge.dependent): edge.label for edge in self._targets(gold)}
        written = {(edge.head, edge.dependent): edge.label for edge in collapse(result)}
        wanted = {(edge.head, edge.dependent, edge.label): edge for edge in collapse(gold)}
        for (head, dependent, label), edge in wanted.items():
            found, target = written.get((head, dependent)), targets.get((head, dependent))
            if found == label:
                continue
            if head == dependent:
                yield Cause.SELF_LOOP, edge
            elif PATH_SEPARATOR in label and not self._additions.empty_nodes:
                yield Cause.EMPTY_NODE, edge
            elif target != delexicalize(label) or (head, dependent, found) in wanted:
                yield Cause.PARALLEL, edge
            elif not self._can_say(target):
                yield Cause.UNSEEN, edge
            elif found is None:
                yield Cause.EXTRA_ROOT if head == ROOT else Cause.SHARED, edge
            elif PATH_SEPARATOR in label and universal(found) != universal(label):
                yield Cause.EMPTY_NODE, edge
            else:
                yield Cause.MARKER, edge

    def _targets(self, sentence: Sentence) -> list[Edge]:
        return self._conventions.target_edges(sentence, self._additions)

    def _can_say(self, label: str) -> bool:
        stem, step = split_path(label)
        inventory = self._inventory
        if stem:
            return stem in inventory.stems and step in inventory.steps
        return label in inventory.edges

    def _scores(self, sentence: Sentence) -> SentenceScores:
        size, targets = len(sentence.words) + 1, self._targets(sentence)
        label = np.full((size, size), len(FIXED_CLASSES), np.int64)
        label[ROOT] = ROOT_EDGE
        probability = np.zeros((size, size), np.float32)
        arcs = np.full((size, size), -np.inf, np.float32)
        tree = sentence.tree_edges()
        arcs[[edge.head for edge in tree], [edge.dependent for edge in tree]] = 0
        for edges, certainty in ((tree, _LAST_RESORT), (targets, 1.0)):
            for edge in edges:
                pair = cast(tuple[int, int], (edge.head, edge.dependent))
                index = self._class_of(edge)
                if index is None:
                    probability[pair] = 2 * _LAST_RESORT * certainty
                else:
                    label[pair], probability[pair] = index, certainty
        best = BestEdges(label, probability, 1 - probability)
        return SentenceScores(best, arcs, WordTags((), ()), self._path_scores(size, targets))

    def _class_of(self, edge: Edge) -> int | None:
        """The edge's class, if training has one like it and its head may have that."""
        index = _nearest(edge_class(edge.label), self._inventory.edges)
        if index == PATH:
            return index if self._inventory.stems else None
        return index if (index == ROOT_EDGE) == (edge.head == ROOT) else None

    def _path_scores(self, size: int, targets: list[Edge]) -> PathScores | None:
        stems, steps = self._inventory.stems, self._inventory.steps
        if not stems:
            return None
        logits = np.zeros((size, 2, len(stems) + len(steps)), np.float32)
        for edge in targets:
            stem, step = split_path(edge.label)
            if not stem:
                continue
            for offset, index in ((0, _nearest(stem, stems)), (len(stems), _nearest(step, steps))):
                if index is not None:
                    logits[cast(int, edge.head), 0, offset + index] = 1
                    logits[cast(int, edge.dependent), 1, offset + index] = 2
        return PathScores(stems, steps, logits[0], logits[1:])


def roundtrip(
    gold: Sequence[Sentence], train: Sequence[Sentence], *, paper: bool = False
) -> list[Sentence]:
    """What a perfect classifier over the labels of `train` would write for `gold`."""
    return Oracle(train, paper=paper)(gold)


def _nearest(label: str, classes: Sequence[str]) -> int | None:
    """A label that training lacks is lost, but a shorter one keeps its edge in the graph."""
    while label and label not in classes:
        label = label.rpartition(":")[0]
    return classes.index(label) if label else None

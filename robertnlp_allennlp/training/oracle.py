"""Gold graphs through the real label scheme, decoder and relexicalizer."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from enum import StrEnum
from typing import cast

import numpy as np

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
from robertnlp_allennlp.decoding.scores import GraphScores, PathScores
from robertnlp_allennlp.errors import error_at
from robertnlp_allennlp.graphs.empty_nodes import collapse, expand
from robertnlp_allennlp.graphs.relations import PATH_SEPARATOR, universal
from robertnlp_allennlp.graphs.sentence import MOST_WORDS, ROOT, Edge, Sentence
from robertnlp_allennlp.model.style import Style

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
        self._style = Style.learn(
            train, {"preset": "paper" if paper else "default"}, enhancer=False
        )
        labels = {edge.label for sentence in train for edge in self._targets(sentence)}
        self._inventory = Inventory(**edge_inventory(labels))

    def __call__(self, gold: Sequence[Sentence]) -> list[Sentence]:
        """Copies of `gold` with the graphs that the parser would write."""
        decode = GraphDecoder(
            inventory=self._inventory,
            tagset=self._style.tagset,
            constraints=self._style.constraints,
            settings=self._style.settings,
        )
        results = []
        for sentence in gold:
            if len(sentence.words) > MOST_WORDS:
                raise error_at(
                    sentence.origin, f"a sentence must have under {MOST_WORDS + 1} words"
                )
            edges = decode(self._scores(sentence))
            result = replace(sentence, edges=edges, empty_nodes=[], comments=[*sentence.comments])
            expand(result)
            results.append(result)
        self._style.relexicalizer(results)
        return results

    def losses(self, gold: Sentence, result: Sentence) -> Iterator[tuple[Cause, Edge]]:
        """The collapsed edges of `gold` that its round trip lacks."""
        delexicalize = self._style.scheme.delexicalize
        targets = {(edge.head, edge.dependent): edge.label for edge in self._targets(gold)}
        written = {(edge.head, edge.dependent): edge.label for edge in collapse(result)}
        wanted = {(edge.head, edge.dependent, edge.label): edge for edge in collapse(gold)}
        for (head, dependent, label), edge in wanted.items():
            found, target = written.get((head, dependent)), targets.get((head, dependent))
            if found == label:
                continue
            if head == dependent:
                yield Cause.SELF_LOOP, edge
            elif PATH_SEPARATOR in label and not self._style.settings.empty_nodes:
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
        return self._style.target_edges(sentence)

    def _can_say(self, label: str) -> bool:
        stem, step = split_path(label)
        inventory = self._inventory
        if stem:
            return stem in inventory.stems and step in inventory.steps
        return label in inventory.edges

    def _scores(self, sentence: Sentence) -> GraphScores:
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
        return GraphScores(best, arcs, self._path_scores(size, targets))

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

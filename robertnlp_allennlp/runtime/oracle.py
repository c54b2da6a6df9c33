"""Gold graphs through the real label scheme, decoder and relexicalizer."""

from collections.abc import Sequence
from dataclasses import replace
from typing import cast

import numpy as np

from robertnlp_allennlp.decoding.additions import Additions
from robertnlp_allennlp.decoding.edge_labels import (
    NO_EDGE,
    BestEdges,
    best_edges,
    edge_class,
    edge_inventory,
    split_path,
)
from robertnlp_allennlp.decoding.graph import GraphDecoder
from robertnlp_allennlp.decoding.inventory import Inventory
from robertnlp_allennlp.decoding.scores import PathScores, SentenceScores, WordTags
from robertnlp_allennlp.graphs.empty_nodes import expand
from robertnlp_allennlp.graphs.sentence import Edge, Sentence
from robertnlp_allennlp.runtime.conventions import Conventions


def roundtrip(
    gold: Sequence[Sentence], train: Sequence[Sentence], *, paper: bool = False
) -> list[Sentence]:
    """What a perfect classifier over the labels of `train` would write for `gold`."""
    additions = Additions().overridden({"preset": "paper" if paper else "default"})
    conventions = Conventions.learn(train, additions)
    labels = {edge.label for each in train for edge in conventions.target_edges(each, additions)}
    inventory = Inventory(**edge_inventory(labels))
    decode = GraphDecoder(
        labels=inventory.edges, constraints=conventions.constraints, additions=additions
    )
    results = []
    for sentence in gold:
        scores = _perfect_scores(sentence, conventions.target_edges(sentence, additions), inventory)
        results.append(replace(sentence, edges=decode(scores), empty_nodes=[]))
        expand(results[-1])
    conventions.relexicalizer(results)
    return results


def _perfect_scores(sentence: Sentence, edges: list[Edge], inventory: Inventory) -> SentenceScores:
    size, stems, steps = len(sentence.words) + 1, inventory.stems, inventory.steps
    probabilities = np.zeros((size, size, len(inventory.edges)), np.float32)
    probabilities[..., NO_EDGE] = 1
    paths = np.zeros((size, 2, len(stems) + len(steps)), np.float32)
    as_head, as_dependent = paths[:, 0], paths[:, 1]
    for edge in edges:
        head, dependent = cast(int, edge.head), cast(int, edge.dependent)
        name = _nearest(edge_class(edge.label), inventory.edges)
        if name is None or (">" in edge.label and not stems):
            continue
        probabilities[head, dependent, [NO_EDGE, name]] = 0, 1
        if ">" in edge.label:
            stem, step = split_path(edge.label)
            for offset, index in ((0, _nearest(stem, stems)), (len(stems), _nearest(step, steps))):
                if index is not None:
                    as_dependent[dependent, offset + index] = 2
                    as_head[head, offset + index] = 1
    arcs = np.full((size, size), -np.inf, np.float32)
    for number, word in enumerate(sentence.words, 1):
        if word.head is not None:
            arcs[word.head, number] = 0
    return SentenceScores(
        BestEdges(*best_edges(probabilities, paths=bool(stems))),
        arcs,
        WordTags((), ()),
        PathScores(stems, steps, paths[0], paths[1:]) if stems else None,
    )


def _nearest(label: str, classes: Sequence[str]) -> int | None:
    """A label that training lacks is lost, but a shorter one keeps its edge in the graph."""
    while label and label not in classes:
        label = label.rpartition(":")[0]
    return classes.index(label) if label else None

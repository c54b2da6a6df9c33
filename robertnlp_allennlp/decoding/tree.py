"""The basic tree: the best spanning tree in which the root has exactly one dependent."""

import numpy as np

from robertnlp_allennlp.decoding.scores import Floats
from robertnlp_allennlp.graphs.sentence import ROOT
from robertnlp_allennlp.graphs.trees import is_tree

_BOUND = 1e9
ORDINARY_WORDS = 60  # in a sentence no longer than this, the network judges distance by itself
FREE_DISTANCE = 10
WORDS_A_STEP = 20
STEEPEST = 4.0


def decode_tree(arcs: Floats) -> list[int]:
    """The head of each word, from scores shaped (head, dependent) with the root as node 0."""
    heads = arcs[:, 1:].argmax(0).tolist()
    return heads if is_tree(heads) else _chu_liu_edmonds(arcs)[1:]


def _chu_liu_edmonds(arcs: Floats) -> list[int]:
    """Tarjan's dense variant, in quadratic time.

    Cycles are contracted until all the words are one group, without looking at the root. The best
    edge from the root into that group is then the only one that it gets.
    """
    size = len(arcs)
    everyone = np.arange(size)
    # For each group and each possible head: the best edge's score, and the word that it enters.
    incoming = list(finite(arcs.T).astype(np.float64))
    entering = [np.full(size, word) for word in range(size)]
    group = everyone.copy()
    chosen: dict[int, tuple[int, int]] = {}
    parent: dict[int, int] = {}
    members: dict[int, list[int]] = {}
    path = [1]
    while True:
        current = path[-1]
        outside = group != current
        outside[ROOT] = False
        if not outside.any():
            break
        head = int(np.where(outside, incoming[current], -np.inf).argmax())
        chosen[current] = head, int(entering[current][head])
        incoming[current] = incoming[current] - incoming[current][head]
        if (source := int(group[head])) not in path:
            path.append(source)
            continue
        start, merged = path.index(source), len(incoming)
        members[merged], path[start:] = path[start:], [merged]
        scores = np.stack([incoming[member] for member in members[merged]])
        best = scores.argmax(0)
        incoming.append(scores[best, everyone])
        entering.append(np.stack([entering[member] for member in members[merged]])[best, everyone])
        for member in members[merged]:
            parent[member] = merged
            group[group == member] = merged

    heads = [ROOT] * size
    chosen[current] = ROOT, int(entering[current][ROOT])
    pending = [current]
    while pending:  # an edge into a group breaks each cycle around its word; the rest of it stays
        top = pending.pop()
        head, node = chosen[top]
        heads[node] = head
        while node != top:
            pending += [member for member in members[parent[node]] if member != node]
            node = parent[node]
    return heads


def finite(scores: Floats) -> Floats:
    """The scores within bounds that are safe to add and compare. NaN becomes the lowest."""
    return np.fmin(np.fmax(scores, -_BOUND), _BOUND)


def favouring_near_heads(arcs: Floats) -> Floats:
    """The scores to decode from: for a very long sentence, lowered for distant heads.

    A network that learned from ordinary sentences can't tell far from very far, and takes a word
    hundreds of places away for a neighbour. So an edge's probability is divided by
    `(length / FREE_DISTANCE) ** steepness`, where that is over 1. The steepness grows by 1 for
    each `WORDS_A_STEP` words past `ORDINARY_WORDS`, up to `STEEPEST`.
    """
    steepness = min(STEEPEST, (len(arcs) - 1 - ORDINARY_WORDS) / WORDS_A_STEP)
    if steepness <= 0:
        return arcs
    places = np.arange(len(arcs), dtype=np.float32)
    lengths = np.abs(places[:, None] - places).clip(FREE_DISTANCE)
    lengths[ROOT] = FREE_DISTANCE
    return arcs - steepness * np.log(lengths / FREE_DISTANCE)

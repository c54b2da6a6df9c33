"""The basic tree: the best spanning tree in which the root has exactly one dependent."""

import numpy as np

from robertnlp_allennlp.decoding.scores import Floats
from robertnlp_allennlp.graphs.sentence import ROOT
from robertnlp_allennlp.graphs.trees import is_tree

_BOUND = 1e9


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
    finite = np.nan_to_num(arcs.T.astype(np.float64), nan=-_BOUND).clip(-_BOUND, _BOUND)
    # For each group and each possible head: the best edge's score, and the word that it enters.
    incoming = list(finite)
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

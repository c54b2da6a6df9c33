"""Empty nodes as path labels, and path labels as empty nodes.

The edges `2 -conj:and-> 5.1` and `5.1 -nsubj-> 5` are one path, `2 -conj:and>nsubj-> 5`. Parsers
predict paths and ELAS counts them, while CoNLL-U has the nodes.
"""

import math
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field

from robertnlp_allennlp.errors import error_at
from robertnlp_allennlp.graphs.gapping import GappedClauses, Remnant
from robertnlp_allennlp.graphs.relations import PATH_SEPARATOR
from robertnlp_allennlp.graphs.sentence import Edge, EmptyNodeId, NodeId, Sentence, Word

# `5.10` is a valid id, but Udapi, and with it the UD validator, reads it as `5.1` and fails.
_MOST_NODES_IN_ONE_PLACE = 9


def collapse(sentence: Sentence) -> list[Edge]:
    """The edges between words, with each path through empty nodes as one edge.

    A path visits no empty node twice, and is as probable as its least probable edge. Edges that
    touch no empty node are the sentence's own objects, not copies.
    """
    if not sentence.empty_nodes:
        return list(sentence.edges)
    collapsed: dict[tuple[NodeId, NodeId, str], Edge] = {}
    outgoing: dict[NodeId, list[Edge]] = defaultdict(list)
    pending: list[tuple[Edge, ...]] = []
    for edge in sentence.edges:
        if not isinstance(edge.head, int):
            outgoing[edge.head].append(edge)
        elif isinstance(edge.dependent, int):
            collapsed[edge.head, edge.dependent, edge.label] = edge
        else:
            pending.append((edge,))
    # Paths can be exponentially many. This leaves room for several between any two words.
    steps_left = 100_000 + 10 * len(sentence.words) ** 2
    while pending:
        path = pending.pop()
        head, end = path[0].head, path[-1].dependent
        if isinstance(end, int):
            label = PATH_SEPARATOR.join(edge.label for edge in path)
            known = [edge.probability for edge in path if edge.probability is not None]
            collapsed[head, end, label] = Edge(head, end, label, min(known, default=None))
            continue
        steps_left -= len(path) * len(outgoing[end])
        if steps_left < 0:
            raise error_at(sentence.origin, "too many paths lead through the empty nodes")
        visited = {edge.dependent for edge in path}
        pending += [(*path, edge) for edge in outgoing[end] if edge.dependent not in visited]
    return list(collapsed.values())


@dataclass(slots=True, eq=False)
class _Predicate:
    """An empty node that has no id yet. `after` is the word that it follows."""

    after: int
    outgoing: "_Outgoing"


@dataclass(slots=True)
class _Stem:
    """What follows one head and one series of labels: words, and further empty nodes."""

    remnants: dict[Remnant, float | None] = field(default_factory=dict)
    nested: "_Outgoing" = field(default_factory=dict)


_Outgoing = dict[tuple[int | _Predicate, str], float | None]  # (dependent, label): probability


def expand(sentence: Sentence) -> None:
    """Turn the sentence's path labels into empty nodes, so that `collapse` gives the paths back.

    The dependents of one elided predicate share a node. The basic tree, where there is one, helps
    to tell predicates apart and to place them. An edge is as probable as the likeliest path
    through it. If a sentence has both paths and empty nodes, those nodes are made anew.
    """
    if not any(PATH_SEPARATOR in edge.label for edge in sentence.edges):
        return
    edges: list[Edge] = []
    stems: dict[tuple[int, tuple[str, ...]], _Stem] = defaultdict(_Stem)
    for edge in collapse(sentence):
        *labels, last = edge.label.split(PATH_SEPARATOR)
        if not labels:
            edges.append(edge)
            continue
        assert isinstance(edge.head, int) and isinstance(edge.dependent, int)
        stems[edge.head, tuple(labels)].remnants[Remnant(edge.dependent, last)] = edge.probability
        for length in range(1, len(labels)):
            stems.setdefault((edge.head, tuple(labels[:length])), _Stem())

    clauses = GappedClauses(sentence, {word for s in stems.values() for word, _ in s.remnants})
    predicates: dict[frozenset[tuple[int | _Predicate, str]], _Predicate] = {}
    incoming: list[tuple[int, _Predicate, str, float | None]] = []
    for head, path in sorted(stems, key=lambda key: (-len(key[1]), key)):  # inner nodes first
        for found in _find_predicates(stems[head, path], head, clauses):
            # Equal dependents under several heads are one node with several heads.
            predicate = predicates.setdefault(frozenset(found.outgoing), found)
            for key, probability in found.outgoing.items():
                predicate.outgoing[key] = _likeliest([probability, predicate.outgoing[key]])
            probability = _likeliest(found.outgoing.values())
            if len(path) == 1:
                incoming.append((head, predicate, path[0], probability))
            else:
                stems[head, path[:-1]].nested[predicate, path[-1]] = probability

    ordered = list(predicates.values())[::-1]  # outer nodes first, among those of one place
    ordered.sort(key=lambda predicate: predicate.after)
    numbered = number_empty_nodes([predicate.after for predicate in ordered], len(sentence.words))
    ids = dict(zip(ordered, numbered, strict=True))
    edges += [Edge(head, ids[node], label, chance) for head, node, label, chance in incoming]
    for predicate, head_id in ids.items():
        for (node, label), chance in predicate.outgoing.items():
            edges.append(Edge(head_id, node if isinstance(node, int) else ids[node], label, chance))
    sentence.edges = edges
    sentence.empty_nodes = [Word(node_id, "_") for node_id in ids.values()]


def _find_predicates(stem: _Stem, head: int, clauses: GappedClauses) -> list[_Predicate]:
    """The elided predicates that one stem leads to. Together they have all that follows it."""
    nested = [(node, label) for node, label in stem.nested if isinstance(node, _Predicate)]
    if not stem.remnants:
        return [_Predicate(min(node.after for node, _ in nested), dict(stem.nested))]
    predicates = [
        _Predicate(clause.after, {remnant: stem.remnants[remnant] for remnant in clause.remnants})
        for clause in clauses.split(stem.remnants, head)
    ]
    for node, label in nested:
        # Conjuncts hang from the first of them, and anything else from the nearest predicate.
        nearest = min(predicates, key=lambda predicate: abs(predicate.after - node.after))
        parent = predicates[0] if label.startswith("conj") else nearest
        parent.outgoing[node, label] = stem.nested[node, label]
    return predicates


def number_empty_nodes(places: Sequence[int], words: int) -> list[EmptyNodeId]:
    """Ids for nodes that follow the words `places`, which are sorted.

    Nodes that would make a place too crowded move to the next ones.
    """
    room = max(_MOST_NODES_IN_ONE_PLACE, math.ceil(len(places) / (words + 1)))
    spare = room * (words + 1) - len(places)
    ids = []
    placed: Counter[int] = Counter()
    seat = -1  # each place has `room` seats, and enough must be left for the nodes to come
    for index, place in enumerate(places):
        seat = min(max(seat + 1, place * room), index + spare)
        after = seat // room
        placed[after] += 1
        ids.append(EmptyNodeId(after, placed[after]))
    return ids


def _likeliest(probabilities: Iterable[float | None]) -> float | None:
    return max((value for value in probabilities if value is not None), default=None)

"""Semgrex's relations, each as the nodes that it reaches from one node."""

from collections.abc import Callable, Iterator
from functools import partial

from robertnlp_allennlp.graphs.sentence import Edge
from robertnlp_allennlp.search.graph import Graph
from robertnlp_allennlp.search.values import Value

Route = tuple[int, tuple[Edge, ...]]  # a node, and the edges that lead to it
Relation = Callable[[Graph, int, Value], list[Route]]  # the value is that of the last edge's label


def _edges(way: str, side: int, graph: Graph, node: int, label: Value) -> list[Route]:
    own = getattr(graph, way)[node]
    graph.spend(len(own))
    return [
        (other, (edge,))
        for other, edge in own
        if label.accepts(edge.label) and (not side or (other - node) * side > 0)
    ]


def _connected(graph: Graph, node: int, label: Value) -> list[Route]:
    return _edges("dependents", 0, graph, node, label) + _edges("heads", 0, graph, node, label)


def chain(
    symbol: str, least: int, most: int | None, graph: Graph, node: int, label: Value
) -> list[Route]:
    """The other nodes at the end of `least` to `most` edges, by a shortest walk for each last edge.

    Once walks are long enough, no node is left twice, so cycles end.
    """
    neighbours = graph.dependents if symbol == ">>" else graph.heads
    routes: list[Route] = []
    level: dict[int, tuple[Edge, ...]] = {node: ()}
    left: set[int] = set()
    length = 1
    while level and (most is None or length <= most):
        if length >= least:
            left.update(level)
        following: dict[int, tuple[Edge, ...]] = {}
        for start, walk in level.items():
            graph.spend(len(neighbours[start]) * (1 + length // 50))  # long walks cost memory
            for end, edge in neighbours[start]:
                if end not in left and end not in following:
                    following[end] = (*walk, edge)
                if length >= least and end != node and label.accepts(edge.label):
                    routes.append((end, (*walk, edge)))
        level, length = following, length + 1
    return routes


def _beside(side: int, graph: Graph, node: int, _: Value) -> list[Route]:
    return [(other, ()) for other in graph.adjacent(node, side)]


def _beyond(side: int, graph: Graph, node: int, _: Value) -> list[Route]:
    return [
        (other, ()) for other in (range(node + 1, len(graph.words)) if side > 0 else range(node))
    ]


def _all_siblings(graph: Graph, node: int) -> Iterator[Route]:
    for head, edge in graph.heads[node]:
        graph.spend(len(graph.dependents[head]))
        yield from ((other, (edge, own)) for other, own in graph.dependents[head])


def _siblings(side: int, graph: Graph, node: int, _: Value) -> list[Route]:
    return [route for route in _all_siblings(graph, node) if (route[0] - node) * side > 0]


def _next_siblings(side: int, graph: Graph, node: int, _: Value) -> list[Route]:
    adjacent = graph.adjacent(node, side)
    return [route for route in _all_siblings(graph, node) if route[0] in adjacent]


BY_ONE_EDGE: dict[str, Relation] = {
    ">": partial(_edges, "dependents", 0),
    ">++": partial(_edges, "dependents", 1),
    ">--": partial(_edges, "dependents", -1),
    "<": partial(_edges, "heads", 0),
    "<++": partial(_edges, "heads", 1),
    "<--": partial(_edges, "heads", -1),
    "<>": _connected,
}
CHAINS: dict[str, Relation] = {symbol: partial(chain, symbol, 1, None) for symbol in (">>", "<<")}
UNLABELLED: dict[str, Relation] = {
    "==": lambda graph, node, _: [(node, ())],
    ".": partial(_beside, 1),
    "-": partial(_beside, -1),
    "..": partial(_beyond, 1),
    "--": partial(_beyond, -1),
    "$+": partial(_next_siblings, 1),
    "$-": partial(_next_siblings, -1),
    "$++": partial(_siblings, 1),
    "$--": partial(_siblings, -1),
}
RELATIONS = BY_ONE_EDGE | CHAINS | UNLABELLED

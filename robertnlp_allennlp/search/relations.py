"""Semgrex's relations, each as the nodes that it reaches from one node."""

from collections.abc import Callable, Sequence
from functools import partial

from robertnlp_allennlp.graphs.sentence import Edge
from robertnlp_allennlp.search.graph import Graph, Route
from robertnlp_allennlp.search.values import ANYTHING, Value

Relation = Callable[[Graph, int, Value], Sequence[Route]]  # the value is the last edge's label


def _edges(down: bool, graph: Graph, node: int, label: Value) -> Sequence[Route]:
    return graph.neighbours(down, label).get(node, ())


def _edges_to(down: bool, side: int, graph: Graph, node: int, label: Value) -> list[Route]:
    return _on_side(side, graph, node, _edges(down, graph, node, label))


def _on_side(side: int, graph: Graph, node: int, routes: Sequence[Route]) -> list[Route]:
    graph.spend(len(routes))
    return [route for route in routes if (route[0] - node) * side > 0]


def _connected(graph: Graph, node: int, label: Value) -> list[Route]:
    return [*_edges(True, graph, node, label), *_edges(False, graph, node, label)]


def chain(
    symbol: str, least: int, most: int | None, graph: Graph, node: int, label: Value
) -> list[Route]:
    """The other nodes at the end of `least` to `most` edges, by a shortest walk for each last edge.

    Once walks are long enough, no node is left twice, so cycles end.
    """
    neighbours = graph.neighbours(down=symbol == ">>")
    routes: list[Route] = []
    level: dict[int, tuple[Edge, ...]] = {node: ()}
    left: set[int] = set()
    length = 1
    while level and (most is None or length <= most):
        if length >= least:
            left.update(level)
        following: dict[int, tuple[Edge, ...]] = {}
        for start, walk in level.items():
            own = neighbours.get(start, ())
            graph.spend(len(own) * (1 + length // 50))  # long walks cost memory
            for end, (edge,) in own:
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


def _all_siblings(graph: Graph, node: int) -> list[Route]:
    routes: list[Route] = []
    for head, up in _edges(False, graph, node, ANYTHING):
        graph.spend(len(children := _edges(True, graph, head, ANYTHING)))
        routes += [(other, up + down) for other, down in children]
    return routes


def _siblings(side: int, graph: Graph, node: int, _: Value) -> list[Route]:
    return _on_side(side, graph, node, _all_siblings(graph, node))


def _next_siblings(side: int, graph: Graph, node: int, _: Value) -> list[Route]:
    adjacent = graph.adjacent(node, side)
    return [route for route in _all_siblings(graph, node) if route[0] in adjacent]


BY_ONE_EDGE: dict[str, Relation] = {
    ">": partial(_edges, True),
    ">++": partial(_edges_to, True, 1),
    ">--": partial(_edges_to, True, -1),
    "<": partial(_edges, False),
    "<++": partial(_edges_to, False, 1),
    "<--": partial(_edges_to, False, -1),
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

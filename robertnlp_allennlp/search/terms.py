"""The parts of a compiled pattern. Each extends a partial match in every way it holds at a node."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Literal, NamedTuple

from robertnlp_allennlp.graphs.sentence import Edge
from robertnlp_allennlp.search.attributes import Reader
from robertnlp_allennlp.search.graph import Graph
from robertnlp_allennlp.search.relations import BY_ONE_EDGE, Relation
from robertnlp_allennlp.search.values import Value


class Name(NamedTuple):
    """A name where the pattern gives it. Two uses of a relation's name need only equal labels."""

    text: str
    kind: Literal["node", "relation", "edge", "variable"]
    column: int


@dataclass(slots=True)
class Way:
    """A partial match: what each name stands for, and the nodes and edges used so far."""

    names: dict[str, Any]
    nodes: tuple[int, ...]
    edges: tuple[Edge, ...]

    def naming(self, name: Name, value: int | Edge | str) -> list["Way"]:
        """This way with the name given, or nothing if the name stands for something else."""
        if name.text not in self.names:
            return [Way({**self.names, name.text: value}, self.nodes, self.edges)]
        known = self.names[name.text]
        if isinstance(value, Edge) and name.kind == "relation":
            return [self] if known.label == value.label else []
        return [self] if known == value else []


class Term:
    """A condition on one node. `parts` are the terms within it, and `name` is what it names."""

    parts: Sequence["Term"] = ()
    name: Name | None = None

    def ways(self, graph: Graph, node: int, way: Way) -> list[Way]:
        raise NotImplementedError

    def candidates(self, graph: Graph, nodes: Sequence[int]) -> Sequence[int]:
        """The nodes without those where a quick look shows that the term can't hold."""
        return nodes


@dataclass
class Attribute(Term):
    """`lemma:go`, `lemma!:go` or `lemma?:go`, which may keep a `group` of the value by a name."""

    read: Reader
    operator: str
    value: Value
    group: int = 0
    name: Name | None = None

    def ways(self, graph: Graph, node: int, way: Way) -> list[Way]:
        if (text := self.read(graph.words[node])) is None:
            return [] if self.operator == ":" else [way]
        if self.value.accepts(text) == (self.operator == "!:"):
            return []
        return way.naming(self.name, self.value.group(text, self.group)) if self.name else [way]

    def candidates(self, graph: Graph, nodes: Sequence[int]) -> Sequence[int]:
        if self.operator != ":":
            return nodes
        read, accepts, words = self.read, self.value.accepts, graph.words
        return [node for node in nodes if (text := read(words[node])) is not None and accepts(text)]


class IsRoot(Term):
    """`{$}`."""

    def ways(self, graph: Graph, node: int, way: Way) -> list[Way]:
        edge = graph.root_edges.get(node)
        return [Way(way.names, way.nodes, (*way.edges, edge))] if edge else []


class IsEmpty(Term):
    """`{#}`."""

    def ways(self, graph: Graph, node: int, way: Way) -> list[Way]:
        return [] if isinstance(graph.words[node].id, int) else [way]


class Named(Term):
    """`=name` after a node."""

    name: Name

    def __init__(self, name: Name) -> None:
        self.name = name

    def ways(self, graph: Graph, node: int, way: Way) -> list[Way]:
        return way.naming(self.name, node)


class AllOf(Term):
    """Terms that must all hold, which are tried from left to right."""

    def __init__(self, parts: Sequence[Term]) -> None:
        nested = (part.parts if isinstance(part, AllOf) else [part] for part in parts)
        self.parts = [part for own in nested for part in own]

    def ways(self, graph: Graph, node: int, way: Way) -> list[Way]:
        found = [way]
        graph.spend(len(self.parts))
        for part in self.parts:
            if len(found) == 1:
                found = part.ways(graph, node, found[0])
            else:
                before, found = found, []
                for each in before:
                    found += part.ways(graph, node, each)
                    graph.spend(1, len(found))
            if not found:
                break
        return found

    def candidates(self, graph: Graph, nodes: Sequence[int]) -> Sequence[int]:
        for part in self.parts:
            nodes = nodes and part.candidates(graph, nodes)
        return nodes


@dataclass
class AnyOf(Term):
    """`A | B`, among nodes or among relations."""

    parts: Sequence[Term]

    def ways(self, graph: Graph, node: int, way: Way) -> list[Way]:
        found: list[Way] = []
        for part in self.parts:
            found += part.ways(graph, node, way)
            graph.spend(1, len(found))
        return found


class _Around(Term):
    """A term with one other term inside it."""

    def __init__(self, inner: Term) -> None:
        self.inner, self.parts = inner, [inner]


class Not(_Around):
    """`!` before a node or a relation."""

    def ways(self, graph: Graph, node: int, way: Way) -> list[Way]:
        return [] if self.inner.ways(graph, node, way) else [way]


class Maybe(_Around):
    """`?` before a relation, which is left out only where it can't hold."""

    def ways(self, graph: Graph, node: int, way: Way) -> list[Way]:
        return self.inner.ways(graph, node, way) or [way]


class Step(_Around):
    """A relation, and the term that must hold at its other end."""

    def __init__(self, relation: Relation, label: Value, name: Name | None, inner: Term) -> None:
        super().__init__(inner)
        self.relation, self.label, self.name = relation, label, name

    def candidates(self, graph: Graph, nodes: Sequence[int]) -> Sequence[int]:
        if self.relation not in (BY_ONE_EDGE[">"], BY_ONE_EDGE["<"]):
            return nodes
        return [node for node in nodes if self.relation(graph, node, self.label)]

    def ways(self, graph: Graph, node: int, way: Way) -> list[Way]:
        found: list[Way] = []
        for other, edges in self.relation(graph, node, self.label):
            further = Way(way.names, (*way.nodes, other), way.edges + edges)
            for each in further.naming(self.name, edges[-1]) if self.name else [further]:
                found += self.inner.ways(graph, other, each)
            graph.spend(1 + len(further.edges) // 50, len(found))
        return found


class Anywhere(_Around):
    """One of the parts that `:` separates, which may start at any node."""

    def ways(self, graph: Graph, node: int, way: Way) -> list[Way]:
        found: list[Way] = []
        graph.spend(len(graph.words))
        for start in self.inner.candidates(graph, range(len(graph.words))):
            found += self.inner.ways(graph, start, Way(way.names, (*way.nodes, start), way.edges))
            graph.spend(0, len(found))
        return found

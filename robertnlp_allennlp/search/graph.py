"""One sentence's graph, indexed for a search, with the work that the search may still do."""

from collections.abc import Callable
from functools import cached_property, partial
from operator import add
from typing import Any

from robertnlp_allennlp.graphs.sentence import ROOT, Edge, Sentence
from robertnlp_allennlp.search.errors import Runaway
from robertnlp_allennlp.search.values import ANYTHING, Value

MOST_STEPS = 1_000_000
MOST_WAYS = 50_000  # of matching the pattern, or a part of it
_ADVICE = "describe its nodes more closely, or join them by edges"

Route = tuple[int, tuple[Edge, ...]]  # a node, and the edges that lead to it
Neighbours = dict[int, list[Route]]


class Graph:
    """A node is its index among the words and empty nodes. The root is no node.

    A sentence without enhanced edges is searched by its basic tree.
    """

    def __init__(self, sentence: Sentence) -> None:
        self.words = sentence.nodes()
        self._edges = sentence.edges or sentence.tree_edges()
        self._steps_left = MOST_STEPS
        self._neighbours: dict[tuple[bool, Value], Neighbours] = {}
        self._index: Callable[[Any], int] = partial(add, -1)
        if sentence.empty_nodes:
            self._index = {word.id: index for index, word in enumerate(self.words)}.__getitem__

    def spend(self, steps: int, ways: int = 0) -> None:
        """Count work, and the partial matches that are held, against the limits."""
        self._steps_left -= steps
        if self._steps_left < 0:
            raise Runaway(f"the pattern takes over {MOST_STEPS:,} steps; {_ADVICE}")
        if ways > MOST_WAYS:
            raise Runaway(f"the pattern fits in over {MOST_WAYS:,} ways; {_ADVICE}")

    @cached_property
    def root_edges(self) -> dict[int, Edge]:
        return {self._index(edge.dependent): edge for edge in self._edges if edge.head == ROOT}

    def neighbours(self, down: bool, label: Value = ANYTHING) -> Neighbours:
        """Each node's dependents, or else its heads, by the edges that have the label."""
        if (found := self._neighbours.get((down, label))) is None:
            found = self._neighbours[down, label] = {}
            index, accepts = self._index, label.accepts
            for edge in self._edges:
                if accepts(edge.label) and edge.head != ROOT:
                    head, dependent = index(edge.head), index(edge.dependent)
                    start, end = (head, dependent) if down else (dependent, head)
                    found.setdefault(start, []).append((end, (edge,)))
        return found

    def adjacent(self, node: int, direction: int) -> list[int]:
        """The nodes to the right (1) or to the left (-1) with no word between them and `node`."""
        found = []
        while 0 <= (node := node + direction) < len(self.words):
            found.append(node)
            if isinstance(self.words[node].id, int):
                break
        return found

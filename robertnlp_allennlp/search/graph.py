"""One sentence's graph, indexed for a search, with the work that the search may still do."""

from functools import cached_property

from robertnlp_allennlp.graphs.sentence import ROOT, Edge, Sentence
from robertnlp_allennlp.search.errors import Runaway

MOST_STEPS = 1_000_000
MOST_WAYS = 50_000  # of matching the pattern, or a part of it
_ADVICE = "describe its nodes more closely, or join them by edges"

Neighbours = list[list[tuple[int, Edge]]]


class Graph:
    """A node is its index among the words and empty nodes. The root is no node.

    A sentence without enhanced edges is searched by its basic tree.
    """

    def __init__(self, sentence: Sentence) -> None:
        self.words = sentence.nodes()
        self._edges = sentence.edges or sentence.tree_edges()
        self._steps_left = MOST_STEPS

    def spend(self, steps: int, ways: int = 0) -> None:
        """Count work, and the partial matches that are held, against the limits."""
        self._steps_left -= steps
        if self._steps_left < 0:
            raise Runaway(f"the pattern takes over {MOST_STEPS:,} steps; {_ADVICE}")
        if ways > MOST_WAYS:
            raise Runaway(f"the pattern fits in over {MOST_WAYS:,} ways; {_ADVICE}")

    @cached_property
    def root_edges(self) -> dict[int, Edge]:
        return {self._index[edge.dependent]: edge for edge in self._edges if edge.head == ROOT}

    @cached_property
    def dependents(self) -> Neighbours:
        found: Neighbours = [[] for _ in self.words]
        index = self._index
        for edge in self._edges:
            if edge.head != ROOT:
                found[index[edge.head]].append((index[edge.dependent], edge))
        return found

    @cached_property
    def heads(self) -> Neighbours:
        found: Neighbours = [[] for _ in self.words]
        for head, own in enumerate(self.dependents):
            for dependent, edge in own:
                found[dependent].append((head, edge))
        return found

    @cached_property
    def _index(self) -> dict[object, int]:
        return {word.id: index for index, word in enumerate(self.words)}

    def adjacent(self, node: int, direction: int) -> list[int]:
        """The nodes to the right (1) or to the left (-1) with no word between them and `node`."""
        found = []
        while 0 <= (node := node + direction) < len(self.words):
            found.append(node)
            if isinstance(self.words[node].id, int):
                break
        return found

"""What a picture shows, before anything has a place."""

import unicodedata
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal, NamedTuple

from robertnlp_allennlp.errors import error_at
from robertnlp_allennlp.graphs.relations import universal
from robertnlp_allennlp.graphs.sentence import Edge, Sentence

# Placing arcs takes time in proportion to the picture's area, which can grow as their square.
MAX_ARCS = 3000

ArcKind = Literal["basic", "enhanced", "wrong", "missing"]


class Arc(NamedTuple):
    edge: Edge
    kind: ArcKind
    above: bool


@dataclass(frozen=True, slots=True)
class Diagram:
    """`notes` are lines of text under the picture, for what no arc can show."""

    sentence: Sentence
    arcs: Sequence[Arc]
    notes: Sequence[str] = ()

    def __post_init__(self) -> None:
        if len(self.arcs) > MAX_ARCS:
            cause = f"can't draw a sentence of {len(self.arcs):,} edges; the limit is {MAX_ARCS:,}"
            raise error_at(self.sentence.origin, cause)

    @property
    def has_errors(self) -> bool:
        return bool(self.notes) or any(arc.kind in ("wrong", "missing") for arc in self.arcs)

    @property
    def right_to_left(self) -> bool:
        """Whether most of the letters are written from right to left."""
        letters = "".join(word.form for word in self.sentence.words)
        directions = Counter(map(unicodedata.bidirectional, letters))
        return directions["R"] + directions["AL"] > directions["L"]


def diagram_of(sentence: Sentence) -> Diagram:
    """The enhanced graph, or the basic tree of a sentence that has no such graph."""
    return Diagram(sentence, arcs_of(sentence, sentence.edges or sentence.tree_edges()))


def arcs_of(sentence: Sentence, edges: Sequence[Edge]) -> list[Arc]:
    """Edges of the basic tree, whatever their subtypes, go above the words and others below."""
    tree = {(edge.head, edge.dependent, universal(edge.label)) for edge in sentence.tree_edges()}
    return [
        Arc(edge, "basic", above=True)
        if not tree or (edge.head, edge.dependent, universal(edge.label)) in tree
        else Arc(edge, "enhanced", above=False)
        for edge in edges
    ]

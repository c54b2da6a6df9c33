"""What a picture shows, before anything has a place."""

import unicodedata
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

from robertnlp_allennlp.errors import error_at
from robertnlp_allennlp.graphs.relations import universal
from robertnlp_allennlp.graphs.sentence import Edge, NodeId, Sentence, Word

# Placing arcs takes time in proportion to the picture's area, which can grow as their square.
MAX_ARCS = 3000
DOUBTFUL = 0.9  # a probability below this stands out

ArcKind = Literal["basic", "enhanced", "wrong", "missing"]


class Arc(NamedTuple):
    edge: Edge
    kind: ArcKind
    above: bool
    matched: bool = False

    @property
    def is_error(self) -> bool:
        return self.kind in ("wrong", "missing")


@dataclass(frozen=True, slots=True)
class Matches:
    """A pattern's matches in one sentence.

    `names` has every matched node, with what the pattern calls it. `phrases` has, for each of the
    first few matches, the phrase of each name.
    """

    number: int = 0
    names: Mapping[NodeId, str] = field(default_factory=dict)
    phrases: Sequence[Mapping[str, str]] = ()

    def __bool__(self) -> bool:
        return self.number > 0


@dataclass(frozen=True, slots=True)
class Diagram:
    """A sentence, with the arcs and marks to draw.

    A sentence that was compared with gold ones has their `gold_ids`, and its paths through empty
    nodes are single arcs. `notes` are lines under the picture, for missing edges that no arc shows.
    """

    sentence: Sentence
    arcs: Sequence[Arc]
    notes: Sequence[str] = ()
    gold_ids: Sequence[str] | None = None
    matches: Matches = Matches()
    shows_probabilities: bool = False

    def __post_init__(self) -> None:
        if len(self.arcs) > MAX_ARCS:
            cause = f"can't draw a sentence of {len(self.arcs):,} edges; the limit is {MAX_ARCS:,}"
            raise error_at(self.sentence.origin, cause)

    @property
    def nodes(self) -> list[Word]:
        return self.sentence.nodes() if self.gold_ids is None else self.sentence.words

    @property
    def wrong(self) -> int:
        return sum(arc.kind == "wrong" for arc in self.arcs)

    @property
    def missing(self) -> int:
        return len(self.notes) + sum(arc.kind == "missing" for arc in self.arcs)

    @property
    def has_errors(self) -> bool:
        return bool(self.wrong or self.missing)

    @property
    def lowest_probability(self) -> float | None:
        known = (arc.edge.probability for arc in self.arcs if arc.edge.probability is not None)
        return min(known, default=None)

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

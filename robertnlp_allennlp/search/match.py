"""The record of one match."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from typing import Any

from robertnlp_allennlp.graphs.json_format import edge_to_json, id_to_json
from robertnlp_allennlp.graphs.probabilities import rounded
from robertnlp_allennlp.graphs.sentence import DocumentId, Edge, NodeId, Sentence
from robertnlp_allennlp.search.phrases import Phrase, Phrases

# What the outputs say of a node. The offsets are those of its phrase.
NODE_KEYS: dict[str, Callable[["Match", NodeId], Any]] = {
    "id": lambda _, node: id_to_json(node),
    "form": lambda match, node: match.sentence.node(node).form,
    "lemma": lambda match, node: match.sentence.node(node).lemma,
    "upos": lambda match, node: match.sentence.node(node).upos,
    "phrase": lambda match, node: match.phrase(node).text,
    "start": lambda match, node: match.phrase(node).start,
    "end": lambda match, node: match.phrase(node).end,
    "sentence_start": lambda match, node: match.phrase(node).sentence_start,
    "sentence_end": lambda match, node: match.phrase(node).sentence_end,
}


@dataclass(eq=False)
class Match:
    """One way in which a pattern fits a sentence. A name in a part that was not used is absent.

    Attributes:
        sentence: The sentence, whose method `node` gives the word for an id.
        anchor: The id of the node that the pattern starts with.
        nodes: The id of each named node.
        relations: The `Edge` of each named relation or edge. For a chain, it is the last one.
        variables: The string that each variable holds.
        matched_nodes: The ids of all the pattern's nodes, named or not, in sentence order.
        edges: The edges that were used, with those along a chain and those above siblings.
    """

    sentence: Sentence = field(repr=False)
    anchor: NodeId
    nodes: dict[str, NodeId] = field(default_factory=dict)
    relations: dict[str, Edge] = field(default_factory=dict)
    variables: dict[str, str] = field(default_factory=dict)
    matched_nodes: list[NodeId] = field(default_factory=list)
    edges: list[Edge] = field(default_factory=list)
    _finder: Phrases = field(kw_only=True, repr=False)
    _found: dict[NodeId, Phrase] = field(default_factory=dict, kw_only=True, repr=False)

    @property
    def phrases(self) -> dict[str, Phrase]:
        """The phrase of each named node."""
        return {name: self.phrase(node) for name, node in self.nodes.items()}

    def phrase(self, node: NodeId) -> Phrase:
        """The phrase of the node with this id, as a part of this match."""
        if node not in self._found:
            self._found[node] = self._finder.around(node, self.matched_nodes, self.edges)
        return self._found[node]

    @property
    def probability(self) -> float | None:
        """The lowest probability among the edges, or `None` if none of them has one."""
        return lowest_probability(self.edges)

    @property
    def document_id(self) -> DocumentId | None:
        """The id of the sentence's document."""
        return self.sentence.document_id

    @property
    def fields(self) -> dict[str, Any]:
        """The other fields of the sentence's document."""
        return self.sentence.fields

    def value(self, name: str) -> str | None:
        """A named node's form, a named relation's label, or a variable's string."""
        if name in self.nodes:
            return self.sentence.node(self.nodes[name]).form
        return self.relations[name].label if name in self.relations else self.variables.get(name)

    def to_json(self) -> dict[str, Any]:
        """The match as plain dictionaries and lists, like one JSON line of `robertnlp search`."""
        return {
            "document_id": self.document_id,
            "fields": self.fields,
            "sent_id": self.sentence.sent_id,
            "text": self.sentence.text,
            "anchor": id_to_json(self.anchor),
            "nodes": {name: self._node_to_json(node) for name, node in self.nodes.items()},
            "relations": {name: edge_to_json(edge) for name, edge in self.relations.items()},
            "variables": self.variables,
            "edges": [edge_to_json(edge) for edge in self.edges],
            "probability": rounded(self.probability),
        }

    def _node_to_json(self, node: NodeId) -> dict[str, Any]:
        return {key: read(self, node) for key, read in NODE_KEYS.items()}


def lowest_probability(edges: Iterable[Edge]) -> float | None:
    return min((edge.probability for edge in edges if edge.probability is not None), default=None)

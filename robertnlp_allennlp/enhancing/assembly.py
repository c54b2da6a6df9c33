"""Accepted links as a sentence's edges and empty nodes."""

from robertnlp_allennlp.enhancing.derivation import Derivation
from robertnlp_allennlp.enhancing.links import Link
from robertnlp_allennlp.graphs.empty_nodes import number_empty_nodes
from robertnlp_allennlp.graphs.gapping import GappedClauses, Remnant
from robertnlp_allennlp.graphs.sentence import Edge, NodeId, Word


def assemble(derivation: Derivation) -> list[Link]:
    """Set the sentence's `edges` and `empty_nodes`, and return the link of each edge."""
    sentence, tree = derivation.sentence, derivation.tree
    ids: list[NodeId] = list(range(len(tree.words)))
    places = _places(derivation) if len(ids) > tree.size + 1 else {}
    predicates = sorted(places, key=places.__getitem__)
    numbered = number_empty_nodes(sorted(places.values()), tree.size)
    for predicate, node in zip(predicates, numbered, strict=True):
        ids[predicate] = node
    links = [link for link in derivation.links if link.accepted]
    sentence.empty_nodes = [Word(node, "_") for node in numbered]
    sentence.edges = [Edge(ids[link.head], ids[link.dependent], link.label) for link in links]
    return links


def _places(derivation: Derivation) -> dict[int, int]:
    """The word that each elided predicate follows."""
    tree = derivation.tree
    remnants: dict[int, list[Remnant]] = {}
    for word in range(1, tree.size + 1):
        if tree.heads[word] > tree.size:
            remnants.setdefault(tree.heads[word], []).append(Remnant(word, tree.labels[word]))
    words = {remnant.word for clause in remnants.values() for remnant in clause}
    clauses = GappedClauses(derivation.sentence, words)
    return {predicate: clauses.place(clause) for predicate, clause in remnants.items()}

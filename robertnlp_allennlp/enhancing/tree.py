"""A sentence's basic tree, indexed for the enhancer, with room for elided predicates."""

from bisect import bisect_left
from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import lru_cache

from robertnlp_allennlp.graphs.relations import base_relation
from robertnlp_allennlp.graphs.sentence import ROOT, Sentence, Word

SUBJECTS = ("nsubj", "csubj")
_MOST_FELLOWS = 4  # on each side
_ROOT_WORD = Word(ROOT, "", upos="ROOT")


@lru_cache(maxsize=8192)
def parse_features(feats: str | None) -> Mapping[str, str]:
    """The FEATS column as a table."""
    return dict(item.partition("=")[::2] for item in feats.split("|")) if feats else {}


class Tree:
    """Lists with an item for each node: the root, the words, and then any elided predicates.

    `labels` are whole relations, like `obl:arg`, and `relations` their universal parts.
    `children[node]` maps each such part to the node's dependents by it, and `places` sorts nodes
    into sentence order.
    """

    def __init__(self, sentence: Sentence) -> None:
        self.size = len(sentence.words)
        self.words = [_ROOT_WORD, *sentence.words]
        self.heads = [word.head or ROOT for word in self.words]
        self.labels = [word.deprel or "" for word in self.words]
        self.places: list[float] = list(range(len(self.words)))
        self.index()

    def index(self) -> None:
        """Derive `relations` and `children` anew, after a change to `heads` or `labels`."""
        self.relations = list(map(base_relation, self.labels))
        self.children: list[dict[str, list[int]]] = [{} for _ in self.words]
        nodes: Sequence[int] = range(1, len(self.words))
        for node in (
            nodes if len(nodes) == self.size else sorted(nodes, key=self.places.__getitem__)
        ):
            self.children[self.heads[node]].setdefault(self.relations[node], []).append(node)
        self.descriptions: dict[tuple[str, int], list[str]] = {}  # the `Describer`'s cache
        self._spans: dict[int, tuple[float, float]] = {}

    def insert_above(self, node: int) -> int:
        """A new node that takes the place of `node`, and heads it. `index` must follow."""
        self.words.append(replace(_ROOT_WORD, upos="VERB"))
        self.heads.append(self.heads[node])
        self.labels.append(self.labels[node])
        self.places.append(self.places[node] + 0.5)
        self.heads[node] = len(self.words) - 1
        return self.heads[node]

    def promoted(self, predicate: int) -> int:
        """The word that stood in for an elided predicate."""
        return int(self.places[predicate])

    def dependents(self, node: int, *relations: str) -> Sequence[int]:
        """The node's dependents by the first of `relations` that it has."""
        for relation in relations:
            if found := self.children[node].get(relation):
                return found
        return ()

    def fellows(self, node: int) -> tuple[list[int], list[int]]:
        """The nearest few conjuncts before and after a conjunct, apart from the first of all."""
        if self.relations[node] != "conj":
            return [], []
        conjuncts = self.children[self.heads[node]]["conj"]
        at = bisect_left(conjuncts, self.places[node], key=self.places.__getitem__)
        return conjuncts[max(0, at - _MOST_FELLOWS) : at], conjuncts[
            at + 1 : at + 1 + _MOST_FELLOWS
        ]

    def feature(self, node: int, name: str) -> str:
        return parse_features(self.words[node].feats).get(name, "")

    def lemma(self, node: int) -> str:
        """The lemma in lower case, or the form where there is none."""
        word = self.words[node]
        return (word.lemma or word.form).lower()

    def marker(self, node: int) -> str:
        """The lemma of the node's first adposition or subordinator, or the empty string."""
        markers = self.dependents(node, "case", "mark")
        return self.lemma(markers[0]) if markers else ""

    def span(self, node: int) -> tuple[float, float]:
        """The first and last places among the node and its dependents, but for coordination's."""
        if node not in self._spans:
            places = [self.places[node]]
            for relation, nodes in self.children[node].items():
                if relation not in ("cc", "conj", "punct"):
                    places += [self.places[child] for child in nodes]
            self._spans[node] = min(places), max(places)
        return self._spans[node]

    def passive_subtype(self, node: int) -> bool:
        """Whether one of the node's auxiliaries or expletives has the subtype `pass`."""
        helpers = (*self.dependents(node, "aux")[:4], *self.dependents(node, "expl")[:4])
        return any(self.labels[helper].endswith(":pass") for helper in helpers)

"""Which enhancement an edge comes from, judged by comparing the graph with its basic tree."""

from collections import defaultdict
from collections.abc import Iterable, Iterator

from robertnlp_allennlp.graphs.relations import PATH_SEPARATOR
from robertnlp_allennlp.graphs.sentence import ROOT, Edge, NodeId, Sentence

KINDS = (
    "basic",
    "markers",
    "shared heads",
    "shared dependents",
    "control",
    "relative clauses",
    "gapping",
    "extra roots",
    "other",
)
_TAKES_MARKERS = {"obl", "nmod", "acl", "advcl", "conj"}
_COMMON_SUBTYPES = {"relcl", "poss", "tmod", "npmod", "arg", "agent"}


class Enhancements:
    """The kinds of one sentence's collapsed `edges`. docs/scoring.md defines each of `KINDS`."""

    def __init__(self, sentence: Sentence, edges: Iterable[Edge]) -> None:
        self._head: dict[NodeId, int | None] = {ROOT: None}
        self._relation: dict[NodeId, str] = {ROOT: ""}
        self._subtypes = set(_COMMON_SUBTYPES)
        for word in sentence.words:
            relation, *subtypes = (word.deprel or "").split(":")
            self._head[word.id], self._relation[word.id] = word.head, relation
            self._subtypes.update(subtypes)
        self._graph_heads: dict[NodeId, set[NodeId]] = defaultdict(set)
        for edge in edges:
            self._graph_heads[edge.dependent].add(edge.head)
        roots = (word.id for word in sentence.words if ROOT in self._graph_heads[word.id])
        self._first_root = next(roots, None)

    def kinds(self, edge: Edge) -> list[str]:
        """At least one kind. An edge may have several, like a shared `obl:in`."""
        steps = [step.split(":") for step in edge.label.split(PATH_SEPARATOR)]
        relation = steps[0][0]
        if len(steps) > 1:
            kinds = ["gapping"]
        elif edge.head == ROOT and edge.dependent != self._first_root:
            kinds = ["extra roots"]
        elif (edge.head, relation) == (self._head[edge.dependent], self._relation[edge.dependent]):
            kinds = ["basic"]
        else:
            kinds = list(self._reasons_for_adding(edge, steps[0])) or ["other"]
        if any(base in _TAKES_MARKERS and set(rest) - self._subtypes for base, *rest in steps):
            kinds.append("markers")
        return kinds

    def _reasons_for_adding(self, edge: Edge, label: list[str]) -> Iterator[str]:
        head, dependent = edge.head, edge.dependent
        if head == ROOT:
            return
        first = self._first_conjunct(dependent)
        if first != dependent and head in self._graph_heads[first]:
            yield "shared heads"
        coordination = self._first_conjunct(head)
        others = self._graph_heads[dependent] - {head}
        if first != coordination and coordination in map(self._first_conjunct, others):
            yield "shared dependents"
        is_open = self._relation[coordination] == "xcomp"
        if "xsubj" in label or (label[0] in ("nsubj", "csubj") and is_open):
            yield "control"
        if label[0] == "ref" or self._is_in_clause_of(head, dependent):
            yield "relative clauses"

    def _first_conjunct(self, word: NodeId) -> NodeId:
        return (self._head[word] or word) if self._relation[word] == "conj" else word

    def _is_in_clause_of(self, word: NodeId, noun: NodeId) -> bool:
        """Whether `word` is inside an `acl` of `noun` or of its first conjunct."""
        nouns = (noun, self._first_conjunct(noun))
        for _ in self._head:  # a bound, since a system's tree may have a cycle
            head = self._head[word]
            if not head or head in nouns:
                return bool(head) and self._relation[word] == "acl"
            word = head
        return False

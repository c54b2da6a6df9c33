"""The rules that find a placeholder's marker in a graph."""

import re
import unicodedata
from bisect import bisect
from collections import defaultdict
from functools import cached_property, lru_cache
from typing import NamedTuple

from robertnlp_allennlp.graphs.relations import base_relation
from robertnlp_allennlp.graphs.sentence import ROOT, Edge, NodeId, Sentence, Word, position
from robertnlp_allennlp.labels.scheme import LabelParts

_PLACEHOLDER = re.compile(r"(.+?):\[([^\]]*)\](?::(.*))?")
_MARKER_CATEGORIES = frozenset({"Ll", "Lm", "Lo", "Mn", "Mc", "Me"})
# Where a placeholder's own relation is absent, its neighbour in this table stands in.
_RELATIONS = {"case": ("case", "mark"), "mark": ("mark", "case"), "cc": ("cc",)}
_INDEXED_RELATIONS = ("case", "mark", "cc", "fixed", "conj", "ref", "acl")
_FROZEN_TAGS = ("NOUN", "VERB", "ADJ", "PRON", "DET")
_is_wh_word = re.compile(r"PronType=[\w,]*(Int|Rel)").search
# Real graphs stay below this. It keeps the work on an edge constant in an untrained model's graph.
_MOST_RELATIVES = 8
_Children = dict[tuple[NodeId, str], list[NodeId]]  # by head and base relation


@lru_cache(maxsize=4096)
def split_placeholder(label: str) -> LabelParts:
    """`obl:[case]:gen` as `obl`, `case` and `gen`."""
    match = _PLACEHOLDER.fullmatch(label)
    return LabelParts(match[1], match[2], match[3] or "") if match else LabelParts(label, "", "")


@lru_cache(maxsize=1 << 14)
def well_formed(text: str) -> str:
    """`text` as a marker: lowercase or caseless letters and marks, with inner underscores."""
    pieces = (
        "".join(letter for letter in piece if unicodedata.category(letter) in _MARKER_CATEGORIES)
        for piece in re.split(r"[\s_]+", text.lower())
    )
    return unicodedata.normalize("NFC", "_".join(filter(None, pieces)))


class Phrase(NamedTuple):
    """A function word and its `fixed` dependents, with their forms and lemmas joined by `_`.

    `citation` has the lemmas too, but for nouns and verbs, which are frozen in their forms, as in
    *according to*.
    """

    place: tuple[int, int]
    relation: str
    forms: str
    lemmas: str
    citation: str = ""


# The phrases that could mark an edge, in sentence order, by where they hang. The rules trust these
# sources in the order in which they are listed, and no list is empty.
#   "relative": on the relative pronoun that the dependent stands for, or stranded in its clause
#   "own":      on the dependent
#   "fellow":   for `conj`, on another conjunct of the same head
#   "conjunct": on the dependent's `conj` head
#   "later":    on one of the dependent's own conjuncts
#   "adverb":   for `mark`, a word like *when* that opens the clause as its `advmod`
Candidates = dict[str, list[Phrase]]
SOURCES = ("relative", "own", "fellow", "conjunct", "later", "adverb")


def preferred(phrases: list[Phrase], placeholder: str) -> Phrase:
    """The rules' choice: the first phrase that hangs by the placeholder's own relation."""
    for phrase in phrases:
        if phrase.relation == placeholder:
            return phrase
    return phrases[0]


class MarkerFinder:
    """Looks around the edges of one sentence, whose labels may be lexicalized or not."""

    def __init__(self, sentence: Sentence) -> None:
        self.sentence = sentence
        self._children: _Children = {}
        self._conjunct_heads: dict[NodeId, NodeId] = {}
        self._fellows: dict[NodeId, list[NodeId]] = {}
        self._has_refs = False
        for edge in sentence.edges:
            if edge.label.startswith(_INDEXED_RELATIONS):
                relation = base_relation(edge.label)
                self._children.setdefault((edge.head, relation), []).append(edge.dependent)
                if relation == "conj" and edge.head != ROOT:
                    self._conjunct_heads.setdefault(edge.dependent, edge.head)
                self._has_refs = self._has_refs or relation == "ref"

    def candidates(self, edge: Edge, placeholder: str) -> Candidates:
        found: Candidates = {}
        node, children = edge.dependent, self._children
        relations = _RELATIONS.get(placeholder, ())
        if self._has_refs and (pronoun := self.relative_pronoun(edge)):
            found["relative"] = self._phrases(pronoun, relations)
        elif (node, "acl") in children and placeholder == "case":
            found = self._stranded(edge)
        found["own"] = self._phrases(node, relations)
        if placeholder == "cc":
            if fellow := self._fellow(edge):
                found["fellow"] = self._phrases(fellow, relations)
        elif node in self._conjunct_heads:
            found["conjunct"] = self._inherited(node, relations)
        if len(found) == 1 and found["own"]:
            return found
        if not any(found.values()):
            # Where a predicted graph lacks the marker's edge, the basic tree may have it.
            found["own"] = self._phrases(node, relations, self._tree_children)
            for conjunct in children.get((node, "conj"), [])[:_MOST_RELATIVES]:
                found["later"] = found.get("later") or self._phrases(conjunct, relations)
            if placeholder == "mark":
                first = self._conjunct_heads.get(node, node)
                found["adverb"] = self._wh_adverbs(node) or self._wh_adverbs(first)
        return {source: phrases for source, phrases in found.items() if phrases}

    def relative_pronoun(self, edge: Edge) -> NodeId | None:
        """The pronoun whose place the dependent takes, if the edge leads out of its clause."""
        noun = edge.dependent
        if (noun, "ref") not in self._children:  # coordinated nouns share the first one's clause
            noun = self._conjunct_heads.get(noun, noun)
        pronouns = self._children.get((noun, "ref"), [])[:_MOST_RELATIVES]
        for pronoun in pronouns:
            if self.sentence.node(pronoun).head == edge.head:
                return pronoun
        start, end = position(edge.dependent), position(edge.head)
        between = [pronoun for pronoun in pronouns if start < position(pronoun) < end]
        clause = self._conjunct_heads.get(edge.head, edge.head)
        if between and any(other.dependent in (edge.head, clause) for other in self.outgoing(noun)):
            return max(between, key=position)
        return None

    def _stranded(self, edge: Edge) -> Candidates:
        """The adposition of *the tool I rely on*, if the edge leads out of such a clause."""
        node = edge.head
        if (
            not isinstance(node, int)
            or node == ROOT
            or self.sentence.node(edge.dependent).head == node
        ):
            return {}
        for relation in ("obl", "nmod"):
            for child in self._tree_children.get((node, relation), [])[-_MOST_RELATIVES:]:
                if self.sentence.node(child).upos == "ADP":
                    return {"relative": [self._phrase(child, "case", self._children)]}
        return {}

    def _wh_adverbs(self, node: NodeId) -> list[Phrase]:
        return [
            self._phrase(child, "advmod", self._children)
            for child in self._tree_children.get((node, "advmod"), [])[:_MOST_RELATIVES]
            if _is_wh_word(self.sentence.node(child).feats or "")
        ]

    def outgoing(self, node: NodeId) -> list[Edge]:
        return self._outgoing.get(node, [])[: 2 * _MOST_RELATIVES]

    def shares_head(self, edge: Edge) -> bool:
        """Whether the edge's head also governs the dependent's `conj` head."""
        first = self._conjunct_heads.get(edge.dependent)
        return any(other.dependent == first for other in self.outgoing(edge.head))

    @cached_property
    def _outgoing(self) -> dict[NodeId, list[Edge]]:
        outgoing = defaultdict(list)
        for edge in self.sentence.edges:
            outgoing[edge.head].append(edge)
        return outgoing

    @cached_property
    def _tree_children(self) -> _Children:
        children: _Children = defaultdict(list)
        for word in self.sentence.words:
            if word.head and word.deprel:
                children[word.head, base_relation(word.deprel)].append(word.id)
        return children

    def _fellow(self, edge: Edge) -> NodeId | None:
        """The head's next conjunct that has a conjunction, or else its last other one."""
        if edge.head not in self._fellows:
            conjuncts = self._children.get((edge.head, "conj"), [])
            marked = [node for node in conjuncts if (node, "cc") in self._children]
            self._fellows[edge.head] = sorted(marked, key=position)
        marked = self._fellows[edge.head]
        after = bisect(marked, position(edge.dependent), key=position)
        for node in marked[after : after + 1] + marked[:-3:-1]:
            if node != edge.dependent:
                return node
        return None

    def _inherited(self, node: NodeId, relations: tuple[str, ...]) -> list[Phrase]:
        """The phrases of the nearest conjunct above `node` that has any."""
        for _ in range(_MOST_RELATIVES):
            if node not in self._conjunct_heads:
                break
            node = self._conjunct_heads[node]
            if phrases := self._phrases(node, relations):
                return phrases
        return []

    def _phrases(
        self,
        node: NodeId,
        relations: tuple[str, ...],
        children: _Children | None = None,
    ) -> list[Phrase]:
        children = self._children if children is None else children
        phrases = []
        for relation in relations:
            for child in children.get((node, relation), ())[:_MOST_RELATIVES]:
                phrases.append(self._phrase(child, relation, children))
        phrases.sort()
        return phrases

    def _phrase(self, node: NodeId, relation: str, children: _Children) -> Phrase:
        if fixed := children.get((node, "fixed")):
            ids = sorted({node, *fixed[:_MOST_RELATIVES]}, key=position)
            spellings = zip(*(_spellings(self.sentence.node(item)) for item in ids), strict=True)
            return Phrase(position(node), relation, *map("_".join, spellings))
        return Phrase(position(node), relation, *_spellings(self.sentence.node(node)))


def _spellings(word: Word) -> tuple[str, str, str]:
    form = word.form.lower()
    lemma = word.lemma.lower() if word.lemma else form
    return form, lemma, form if word.upos in _FROZEN_TAGS else lemma

"""The rules that find a placeholder's marker in a graph."""

import re
import unicodedata
from collections import defaultdict
from functools import lru_cache
from typing import NamedTuple

from robertnlp_allennlp.graphs.sentence import ROOT, Edge, NodeId, Sentence, Word, position
from robertnlp_allennlp.labels.scheme import LabelParts, base_relation

_PLACEHOLDER = re.compile(r"(.+?):\[([^\]]*)\](?::(.*))?")
_MARKER_CATEGORIES = frozenset({"Ll", "Lm", "Lo", "Mn", "Mc", "Me"})
# Where a placeholder's own relation is absent, its neighbour in this table stands in.
_RELATIONS = {"case": ("case", "mark"), "mark": ("mark", "case"), "cc": ("cc",)}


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
    """A function word with its `fixed` dependents, and the relation by which it hangs."""

    relation: str
    words: list[Word]

    def spelled(self, *, lemmas: bool) -> str:
        return well_formed("_".join(lemmas and word.lemma or word.form for word in self.words))


class Found(NamedTuple):
    """The phrases that could mark an edge, in sentence order, and where the rules found them."""

    source: str
    phrases: list[Phrase]


class MarkerFinder:
    """Looks around the edges of one sentence."""

    def __init__(self, sentence: Sentence) -> None:
        self.sentence = sentence
        self.outgoing: dict[NodeId, list[Edge]] = defaultdict(list)
        self.incoming: dict[NodeId, list[Edge]] = defaultdict(list)
        for edge in sentence.edges:
            self.outgoing[edge.head].append(edge)
            self.incoming[edge.dependent].append(edge)

    def find(self, edge: Edge, placeholder: str) -> Found:
        relations = _RELATIONS.get(placeholder, (placeholder,))
        if phrases := self._phrases(edge.dependent, relations):
            return Found("own", phrases)
        if placeholder == "cc":
            fellows = sorted(self._children(edge.head, "conj"), key=position)
            later = [node for node in fellows if position(node) > position(edge.dependent)]
            for node in later + fellows[::-1]:
                if phrases := self._phrases(node, relations):
                    return Found("fellow", phrases)
        for other in self.incoming[edge.dependent]:
            if base_relation(other.label) == "conj" and other.head != ROOT:
                if phrases := self._phrases(other.head, relations):
                    return Found("conjunct", phrases)
        return Found("none", [])

    def _children(self, node: NodeId, relation: str) -> list[NodeId]:
        return [e.dependent for e in self.outgoing[node] if base_relation(e.label) == relation]

    def _phrases(self, node: NodeId, relations: tuple[str, ...]) -> list[Phrase]:
        phrases = []
        for edge in self.outgoing[node]:
            if (relation := base_relation(edge.label)) in relations:
                ids = sorted(
                    [edge.dependent, *self._children(edge.dependent, "fixed")], key=position
                )
                phrases.append(Phrase(relation, [self.sentence.node(item) for item in ids]))
        return sorted(phrases, key=lambda phrase: position(phrase.words[0].id))

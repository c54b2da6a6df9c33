"""The phrase that a node of a match stands for, such as "the big committee" for "committee".

A phrase comes from the basic tree, which has neither the graph's cycles nor its shared dependents.
It is the unbroken stretch around the node that is left once some of its own branches are cut.
"""

from collections import defaultdict
from collections.abc import Collection, Iterable
from functools import cached_property
from typing import NamedTuple

from robertnlp_allennlp.graphs.relations import base_relation
from robertnlp_allennlp.graphs.sentence import ROOT, Edge, NodeId, Sentence, Word
from robertnlp_allennlp.graphs.spans import WordSpans

_OUTSIDE = frozenset(("conj", "cc", "parataxis", "list", "orphan", "reparandum", "case", "mark"))
_CLAUSES = frozenset(("ccomp", "xcomp", "csubj", "advcl", "acl", "parataxis"))
_ARGUMENTS = frozenset(("nsubj", "csubj", "obj", "iobj", "obl", "ccomp", "xcomp", "advcl", "expl"))
_OUTSIDE_PREDICATE = _OUTSIDE | _ARGUMENTS | {"cop", "vocative", "dislocated", "discourse"}
_PAIRS = ("()", "[]", "{}", "“”", "„“", "«»", "‘’", '""', "””", "''")


class Phrase(NamedTuple):
    """An unbroken stretch of words. That of an empty node has no words and no offsets.

    Attributes:
        text: The words as the sentence writes them.
        words: Their ids.
        start: With `end`, its offsets in the document, if the words have any.
        sentence_start: With `sentence_end`, its offsets in the sentence's own `text`.
    """

    text: str
    words: range
    start: int | None = None
    end: int | None = None
    sentence_start: int | None = None
    sentence_end: int | None = None

    def __str__(self) -> str:
        return self.text


class Phrases:
    """Finds the phrases of one sentence, for all of its matches."""

    def __init__(self, sentence: Sentence) -> None:
        self.sentence = sentence
        self._known: dict[tuple[int, ...], Phrase] = {}

    def around(self, node: NodeId, matched: Collection[NodeId], edges: Collection[Edge]) -> Phrase:
        """The phrase of `node` in a match that uses these nodes and edges."""
        if not isinstance(node, int):
            form = self.sentence.node(node).form
            return Phrase("" if form == "_" else form, range(0))
        outside = _OUTSIDE if _is_whole_clause(node, edges) else _OUTSIDE_PREDICATE
        branches = []
        for child, label in self._children.get(node, ()):
            if (relation := base_relation(label)) not in outside and (
                relation != "acl" or self._below([child]).isdisjoint(matched)
            ):
                branches.append(child)
        if not branches:
            return self._phrase(node, node)
        if (key := (node, *branches)) not in self._known:
            self._known[key] = self._phrase(*self._stretch(node, self._below(branches)))
        return self._known[key]

    @cached_property
    def _children(self) -> dict[NodeId, list[tuple[int, str]]]:
        children = defaultdict(list)
        for word in self.sentence.words:
            if word.head is not None:
                children[word.head].append((word.id, word.deprel or "dep"))
        return children or _spanning_tree(self.sentence.edges)  # type: ignore[return-value]

    @cached_property
    def _spans(self) -> WordSpans:
        return WordSpans(self.sentence)

    def _below(self, tops: Iterable[int]) -> set[int]:
        """These words and all below them. A broken tree may have a cycle."""
        pending, children = list(tops), self._children
        found = set(pending)
        while pending:
            for child, _ in children.get(pending.pop(), ()):
                if child not in found:
                    found.add(child)
                    pending.append(child)
        return found

    def _stretch(self, node: int, kept: set[int]) -> tuple[int, int]:
        """The first and the last word. Punctuation is passed over, and stands at neither end."""
        words, ends = self.sentence.words, []
        for step in (-1, 1):
            end = at = node
            while 0 < (at := at + step) <= len(words):
                word = words[at - 1]
                if word.deprel == "punct" or word.upos == "PUNCT":
                    continue
                if at not in kept:
                    break
                end = at
            ends.append(end)
        return self._with_brackets(*ends)

    def _with_brackets(self, first: int, last: int) -> tuple[int, int]:
        """Take in the bracket or quote at either side whose partner is inside."""
        words = self.sentence.words
        while last - first > 1:
            if last < len(words) and _lacks(words[first - 1 : last], words[last].form, side=1):
                last += 1
            elif first > 1 and _lacks(words[first - 1 : last], words[first - 2].form, side=0):
                first -= 1
            else:
                break
        return first, last

    def _phrase(self, first: int, last: int) -> Phrase:
        words, (text, *span) = self.sentence.words, self._spans.stretch(first, last)
        return Phrase(
            text, range(first, last + 1), words[first - 1].start, words[last - 1].end, *span
        )


def _is_whole_clause(node: int, edges: Collection[Edge]) -> bool:
    """Whether the match reaches the node as a clause, and takes none of its arguments apart."""
    is_reached = False
    for edge in edges:
        if edge.head == node and base_relation(edge.label) in _ARGUMENTS:
            return False
        is_reached = is_reached or (
            edge.dependent == node and base_relation(edge.label) in _CLAUSES
        )
    return is_reached


def _lacks(words: list[Word], mark: str, side: int) -> bool:
    """Whether the words hold a pair of marks without `mark`, its opening (0) or closing (1) one."""
    for pair in _PAIRS:
        if pair[side] == mark:
            forms = [word.form for word in words]
            own, partners = forms.count(mark), forms.count(pair[1 - side])
            if own % 2 if pair[0] == pair[1] else own < partners:
                return True
    return False


def _spanning_tree(edges: list[Edge]) -> dict[NodeId, list[tuple[int, str]]]:
    """For a sentence with no basic tree, each word's edge on a shortest way from the root."""
    outgoing = defaultdict(list)
    for edge in edges:
        if edge.label != "ref":  # a relative pronoun is no part of its noun's own words
            outgoing[edge.head].append(edge)
    children: dict[NodeId, list[tuple[int, str]]] = defaultdict(list)
    queue: list[NodeId] = [ROOT]
    seen = set(queue)
    for head in queue:
        for edge in outgoing[head]:
            if edge.dependent not in seen:
                seen.add(edge.dependent)
                queue.append(edge.dependent)
                if isinstance(edge.dependent, int):
                    children[head].append((edge.dependent, edge.label))
    return children

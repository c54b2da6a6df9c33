"""The edges that a system gets wrong, one by one and in tables."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from robertnlp_allennlp.graphs.alignment import Passage, align
from robertnlp_allennlp.graphs.empty_nodes import PATH_SEPARATOR
from robertnlp_allennlp.graphs.enhancements import KINDS, Enhancements
from robertnlp_allennlp.graphs.scoring import Counts, keyed_edges, universal
from robertnlp_allennlp.graphs.sentence import ROOT, Edge, Sentence

_CORRECT, _MISSING, _WRONG = Counts(1, 1, 1), Counts(gold=1), Counts(system=1)


class Breakdown:
    """ELAS counts by relation and by kind of enhancement, over the passages added so far.

    A correct edge counts under the kinds that the gold sentence gives it.
    """

    def __init__(self) -> None:
        self._relations: dict[str, Counts] = defaultdict(Counts)
        self.by_enhancement = dict.fromkeys(KINDS, Counts())

    @property
    def by_relation(self) -> dict[str, Counts]:
        """By the universal relation of an edge's last step, with the most frequent first."""
        return dict(sorted(self._relations.items(), key=lambda row: (-row[1].gold, row[0])))

    def add(self, passage: Passage) -> None:
        gold, system = keyed_edges(passage)
        expected, found = set().union(*gold), set().union(*system)
        for sentence, edges in zip(passage.gold, gold, strict=True):
            enhancements = Enhancements(sentence, edges.values())
            for key, edge in edges.items():
                self._count(edge, enhancements, _CORRECT if key in found else _MISSING)
        for sentence, edges in zip(passage.system, system, strict=True):
            enhancements = Enhancements(sentence, edges.values())
            for key in edges.keys() - expected:
                self._count(edges[key], enhancements, _WRONG)

    def _count(self, edge: Edge, enhancements: Enhancements, outcome: Counts) -> None:
        self._relations[universal(edge.label).rpartition(PATH_SEPARATOR)[2]] += outcome
        for kind in enhancements.kinds(edge):
            self.by_enhancement[kind] += outcome


def break_down(gold: Iterable[Sentence], system: Iterable[Sentence]) -> Breakdown:
    breakdown = Breakdown()
    for passage in align(gold, system):
        breakdown.add(passage)
    return breakdown


@dataclass(slots=True)
class Comparison:
    """A system sentence and its mistakes, as collapsed edges between its own words.

    `missing` has the gold edges that the sentence lacks. Where it cuts the text differently, some
    have no two words here to join, and `unplaced` counts those.
    """

    sentence: Sentence
    wrong: list[Edge]
    missing: list[Edge]
    unplaced: int = 0


def compare(gold: Iterable[Sentence], system: Iterable[Sentence]) -> Iterator[Comparison]:
    """One comparison for each system sentence, in order."""
    for passage in align(gold, system):
        if passage.system:
            yield from _compare_passage(passage)


def _compare_passage(passage: Passage) -> list[Comparison]:
    gold, system = keyed_edges(passage)
    expected, found = set().union(*gold), set().union(*system)
    comparisons = [
        Comparison(sentence, [edge for key, edge in edges.items() if key not in expected], [])
        for sentence, edges in zip(passage.system, system, strict=True)
    ]
    words = ((owner, word.id) for owner in comparisons for word in owner.sentence.words)
    homes = dict(zip(passage.to_gold[1:], words, strict=True))  # by the gold word's number
    owner = comparisons[0]  # an unmatched word's edges are counted with the word before it
    for head, dependent, label in sorted(expected, key=lambda key: (key[1], key)):
        owner, word = homes.get(dependent, (owner, None))
        if (head, dependent, label) in found:
            continue
        head_owner, head_word = (owner, ROOT) if head == ROOT else homes.get(head, (None, ROOT))
        if word is not None and head_owner is owner:
            owner.missing.append(Edge(head_word, word, label))
        else:
            owner.unplaced += 1
    return comparisons

"""ELAS by relation and by kind of enhancement."""

from collections import defaultdict
from collections.abc import Iterable

from robertnlp_allennlp.graphs.alignment import Alignment, align
from robertnlp_allennlp.graphs.enhancements import KINDS, Enhancements
from robertnlp_allennlp.graphs.relations import PATH_SEPARATOR, universal
from robertnlp_allennlp.graphs.scoring import Counts, keyed_edges
from robertnlp_allennlp.graphs.sentence import Edge, Sentence

_CORRECT, _MISSING, _WRONG = Counts(1, 1, 1), Counts(gold=1), Counts(system=1)


class Breakdown:
    """ELAS counts by relation and by kind of enhancement, over the alignments added so far.

    A correct edge counts under the kinds that the gold sentence gives it.
    """

    def __init__(self) -> None:
        self._relations: dict[str, Counts] = defaultdict(Counts)
        self.by_enhancement = dict.fromkeys(KINDS, Counts())

    @property
    def by_relation(self) -> dict[str, Counts]:
        """By the universal relation of an edge's last step, with the most frequent first."""
        return dict(sorted(self._relations.items(), key=lambda row: (-row[1].gold, row[0])))

    def add(self, alignment: Alignment) -> None:
        gold, system = keyed_edges(alignment)
        expected, found = set().union(*gold), set().union(*system)
        for sentence, edges in zip(alignment.gold, gold, strict=True):
            enhancements = Enhancements(sentence, edges.values())
            for key, edge in edges.items():
                self._count(edge, enhancements, _CORRECT if key in found else _MISSING)
        for sentence, edges in zip(alignment.system, system, strict=True):
            enhancements = Enhancements(sentence, edges.values())
            for key in edges.keys() - expected:
                self._count(edges[key], enhancements, _WRONG)

    def _count(self, edge: Edge, enhancements: Enhancements, outcome: Counts) -> None:
        self._relations[universal(edge.label).rpartition(PATH_SEPARATOR)[2]] += outcome
        for kind in enhancements.kinds(edge):
            self.by_enhancement[kind] += outcome


def break_down(gold: Iterable[Sentence], system: Iterable[Sentence]) -> Breakdown:
    """The counts of ELAS, in two dictionaries called `by_relation` and `by_enhancement`."""
    breakdown = Breakdown()
    for alignment in align(gold, system):
        breakdown.add(alignment)
    return breakdown

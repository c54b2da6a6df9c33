"""What a treebank's graphs never do, learned from the treebank."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass

from robertnlp_allennlp.decoding.additions import Additions
from robertnlp_allennlp.graphs.sentence import ROOT, Edge

PAPER_UNSHARED = ("cc", "fixed", "flat", "goeswith", "punct")
NOISE = 0.002  # a share of cases this small is taken for slips in the annotation
FEWEST_EDGES = 50  # fewer edges than this say nothing about what a relation never does


def base_relation(label: str) -> str:
    return label.partition(":")[0]


@dataclass(frozen=True, kw_only=True)
class Constraints:
    """A word keeps at most one incoming edge among those whose relation is in `unshared`."""

    several_roots: bool
    unshared: tuple[str, ...]

    @classmethod
    def learn(cls, graphs: Iterable[list[Edge]]) -> "Constraints":
        """From collapsed graphs. The paths from an elided root count as one root."""
        sentences = with_several_roots = 0
        seen: Counter[str] = Counter()
        shared: Counter[str] = Counter()
        for edges in graphs:
            sentences += 1
            roots = {">" in edge.label or -edge.dependent for edge in edges if edge.head == ROOT}  # type: ignore[operator]
            with_several_roots += len(roots) > 1
            incoming = Counter(edge.dependent for edge in edges)
            for edge in edges:
                if ">" not in edge.label:
                    seen[base_relation(edge.label)] += 1
                    shared[base_relation(edge.label)] += incoming[edge.dependent] > 1
        unshared = (
            relation
            for relation, count in seen.items()
            if count >= FEWEST_EDGES and shared[relation] <= NOISE * count
        )
        return cls(
            several_roots=with_several_roots > NOISE * sentences, unshared=tuple(sorted(unshared))
        )

    def under(self, additions: Additions) -> "Constraints":
        return Constraints(
            several_roots=self.several_roots and additions.several_roots,
            unshared=self.unshared if additions.learned_unshared else PAPER_UNSHARED,
        )

"""What a treebank's graphs never do, learned from the treebank."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass

from robertnlp_allennlp.decoding.settings import DecoderSettings
from robertnlp_allennlp.graphs.relations import PATH_SEPARATOR, base_relation
from robertnlp_allennlp.graphs.sentence import ROOT, Edge

PAPER_UNSHARED = ("cc", "fixed", "flat", "goeswith", "punct")
NOISE = 0.002  # a share of cases this small is taken for slips in the annotation
FEWEST_EDGES = 200  # with fewer edges than this, only the paper's relations count as unshared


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
            roots = [edge for edge in edges if edge.head == ROOT]
            elided = any(PATH_SEPARATOR in edge.label for edge in roots)
            overt = {edge.dependent for edge in roots if PATH_SEPARATOR not in edge.label}
            with_several_roots += len(overt) + elided > 1
            # A path is never a rival: some treebanks keep a remnant's basic edge beside it.
            direct = [edge for edge in edges if PATH_SEPARATOR not in edge.label]
            incoming = Counter(edge.dependent for edge in direct)
            for edge in direct:
                seen[base_relation(edge.label)] += 1
                shared[base_relation(edge.label)] += incoming[edge.dependent] > 1
        unshared = (
            relation
            for relation in {*seen, *PAPER_UNSHARED}
            if (seen[relation] >= FEWEST_EDGES or relation in PAPER_UNSHARED)
            and shared[relation] <= NOISE * seen[relation]
        )
        return cls(
            several_roots=with_several_roots > NOISE * sentences, unshared=tuple(sorted(unshared))
        )

    def under(self, settings: DecoderSettings) -> "Constraints":
        return Constraints(
            several_roots=self.several_roots and settings.several_roots,
            unshared=self.unshared if settings.learned_unshared else PAPER_UNSHARED,
        )

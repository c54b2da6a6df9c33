"""An edge under consideration, with its reason in the tree."""

from dataclasses import dataclass
from enum import Enum, StrEnum

from robertnlp_allennlp.graphs.relations import base_relation
from robertnlp_allennlp.graphs.sentence import ROOT


class Kind(StrEnum):
    """Why an edge is proposed. A step that only a treebank teaches is named by its `Move`."""

    TREE = "tree"
    REMNANT = "remnant"  # from an elided predicate to an orphan, or to the word that stood in
    LIFTED = "lifted"  # from an elided predicate to another dependent of the word that stood in
    REF = "ref"
    ANTECEDENT = "antecedent"  # to the noun that a relative pronoun stands for
    PRONOUN = "pronoun"  # a relative pronoun's own edge in the tree
    GAP = "gap"  # to the noun that a clause without a pronoun modifies
    SHARED_HEAD = "shared head"
    SHARED_DEPENDENT = "shared dependent"
    FELLOW = "fellow"  # from another conjunct to a dependent of a later conjunct
    CONTROL = "control"


class Verdict(Enum):
    """What the UD guidelines make of a proposed edge, as far as the tree shows."""

    NEVER = 0
    UNLIKELY = 1
    LIKELY = 2
    ALWAYS = 3

    @property
    def accepts(self) -> bool:
        return self in (Verdict.LIKELY, Verdict.ALWAYS)

    @property
    def is_sure(self) -> bool:
        return self in (Verdict.NEVER, Verdict.ALWAYS)


@dataclass(slots=True, eq=False)
class Link:
    """An edge between nodes of a `Tree`. Its label has no marker or case yet.

    It follows from the edge `source` and from the tree's edge into `via`. `chance` is the
    probability that the graph has it if it has those two, and `accepted` is the decision.
    """

    head: int
    dependent: int
    label: str
    kind: str = Kind.TREE
    source: "Link | None" = None
    via: int = 0
    verdict: Verdict = Verdict.ALWAYS
    accepted: bool = True
    chance: float = 1.0
    relative: "Link | None" = None  # the edge out of a relative clause that this is, or copies

    @property
    def relation(self) -> str:
        return base_relation(self.label)

    @property
    def group(self) -> str:
        """The kind of enhancement, as coarsely as treebanks either annotate it or don't."""
        if self.kind in (Kind.SHARED_DEPENDENT, Kind.FELLOW):
            return "shared subject" if self.relation.endswith("subj") else Kind.SHARED_DEPENDENT
        return "further root" if self.head == ROOT else self.kind

    @property
    def topic(self) -> str:
        """The class of edges that a treebank may, as a whole, treat unlike the guidelines."""
        return f"{self.group}: {self.verdict.name.lower()}"

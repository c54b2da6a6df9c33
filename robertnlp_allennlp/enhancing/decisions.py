"""Whether a proposed edge is in the graph, and with what relation."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from robertnlp_allennlp.enhancing.classifier import Classifier, Question, StoredArrays
from robertnlp_allennlp.enhancing.features import Describer
from robertnlp_allennlp.enhancing.links import Kind, Link
from robertnlp_allennlp.enhancing.tree import SUBJECTS
from robertnlp_allennlp.graphs.sentence import ROOT
from robertnlp_allennlp.labels.storage import strings

# The first classes of the classifier. Each of the others is a relation.
CLASSES = ("<no edge>", "<as proposed>", "<as its source>")
NO_EDGE, AS_PROPOSED, AS_SOURCE = range(len(CLASSES))
is_relation = re.compile(r"(?!root\b)[a-z]+(:\w+)*").fullmatch  # between two nodes, so not `root`
_SURE = 0.99
_FIXED_LABELS = (Kind.REF, Kind.PRONOUN)

Proposal = tuple[Link, Describer]


def question(link: Link, describe: Describer) -> Question:
    """A proposal as the classifier is asked about it."""
    return Question(describe(link), AS_PROPOSED if link.verdict.accepts else NO_EDGE)


@dataclass(frozen=True)
class Decider:
    """The classifier decides, unless `guidelines` is set and they leave no doubt.

    The guidelines yield on the `waived` topics, where a treebank's practice is no slip but its
    convention. `relations` are those that its graphs use; none means that any will do.
    """

    classifier: Classifier
    guidelines: bool
    waived: frozenset[str]
    relations: frozenset[str]

    def __call__(self, proposals: Sequence[Proposal]) -> None:
        """Set `accepted`, `chance` and `label` of each link."""
        asked = []
        for proposal in proposals:
            link = proposal[0]
            link.label = self._as_spelled(link.label)
            if self._is_bound(link) and (not link.verdict.accepts or self._knows(link.label)):
                link.accepted = link.verdict.accepts
                link.chance = _SURE
            else:
                asked.append(proposal)
        shares = self.classifier([question(link, describe) for link, describe in asked])
        presences = (1 - shares[:, NO_EDGE]).tolist()
        best = (shares[:, 1:].argmax(1) + 1).tolist()
        purities = (shares[:, 1:].max(1) / shares[:, 1:].sum(1).clip(1e-30)).tolist()
        for (link, _), presence, choice, purity in zip(
            asked, presences, best, purities, strict=True
        ):
            if link.kind == Kind.REMNANT or self._is_bound(link):
                presence = _SURE
            link.accepted = presence > 0.5
            link.chance = presence
            if link.accepted and not self._keeps_label(link):
                link.chance *= purity
                link.label = self._label(link, choice)

    def to_json(self) -> dict[str, Any]:
        return {
            "classifier": self.classifier.to_json(),
            "guidelines": self.guidelines,
            "waived": sorted(self.waived),
            "relations": sorted(self.relations),
        }

    @classmethod
    def restore(cls, tables: Mapping[str, Any], arrays: StoredArrays) -> "Decider":
        classifier = Classifier.restore("decider", tables["classifier"], arrays)
        fixed, others = classifier.classes[: len(CLASSES)], classifier.classes[len(CLASSES) :]
        if tuple(fixed) != CLASSES or not all(map(is_relation, others)):
            raise ValueError("the enhancer has a class that is no relation")
        waived, relations = (frozenset(strings(tables[name])) for name in ("waived", "relations"))
        return cls(classifier, bool(tables["guidelines"]), waived, relations)

    def _is_bound(self, link: Link) -> bool:
        return self.guidelines and link.verdict.is_sure and link.topic not in self.waived

    def _knows(self, label: str) -> bool:
        return not self.relations or label in self.relations

    def _as_spelled(self, label: str) -> str:
        """Not every treebank that marks passive subjects marks those of open complements too."""
        return label if self._knows(label) else label.replace(":pass:xsubj", ":xsubj")

    def _keeps_label(self, link: Link) -> bool:
        if link.head == ROOT or link.kind in _FIXED_LABELS:
            return True
        if not self.guidelines or link.kind == Kind.GAP:
            return False
        return not self.relations or (link.relation in SUBJECTS and link.label in self.relations)

    def _label(self, link: Link, choice: int) -> str:
        if choice >= len(CLASSES):
            return self.classifier.classes[choice]
        # An orphan's edge and a clause's own are no model for the edges that they give rise to.
        if choice == AS_SOURCE and link.source and link.kind not in (Kind.REMNANT, Kind.GAP):
            return link.source.label
        return link.label

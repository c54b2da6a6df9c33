"""Choosing the ending of each label."""

from collections.abc import Mapping, Sequence, Set
from dataclasses import dataclass, field
from typing import Any

from robertnlp_allennlp.enhancing.classifier import Classifier, Question, StoredArrays
from robertnlp_allennlp.enhancing.derivation import Derivation
from robertnlp_allennlp.enhancing.endings import Ending, Site, find_sites, inflects_for_case
from robertnlp_allennlp.enhancing.links import Link
from robertnlp_allennlp.graphs.relations import base_relation
from robertnlp_allennlp.graphs.sentence import Edge
from robertnlp_allennlp.labels.scheme import MARKER_RELATIONS, LabelScheme
from robertnlp_allennlp.labels.storage import strings

_MOST_REMEMBERED = 20_000


def site_question(site: Site) -> Question:
    """A site as the classifier is asked about it. The first class, a plain ending, is expected."""
    return Question(site.features(), 0)


Graphs = Sequence[tuple[Derivation, Sequence[Link]]]  # with the link of each of a sentence's edges


@dataclass(frozen=True)
class UniversalCompleter:
    """Adds the markers and cases that the guidelines ask for, or those that a `scheme` has.

    Without a scheme, a sentence whose words inflect for case gets cases, and leaves `conj` bare,
    as the treebanks of such languages do.
    """

    scheme: LabelScheme | None = None

    def __call__(self, graphs: Graphs) -> None:
        for derivation, links in graphs:
            marked: Set[str] = MARKER_RELATIONS.keys()
            cases: Set[str] | None = frozenset()
            if self.scheme:
                marked, cases = self.scheme.placeholders.keys(), self.scheme.cases
            elif inflects_for_case(derivation.sentence):
                marked, cases = marked - {"conj"}, None
            for edge, site in find_sites(derivation.sentence, derivation.tree, links, marked):
                edge.label = site.spell(site.by_guidelines(cases))

    def to_json(self) -> dict[str, Any]:
        return {"scheme": self.scheme and self.scheme.to_json()}

    @classmethod
    def restore(cls, tables: Mapping[str, Any], arrays: StoredArrays) -> "UniversalCompleter":
        return cls(LabelScheme.from_json(tables["scheme"]) if tables["scheme"] else None)


@dataclass(frozen=True)
class LearnedCompleter:
    """Completes the labels that have one of `relations` as a treebank does.

    For the `corrected` ones among them, the noun of a relative clause gets the adposition of its
    pronoun and no other, whatever the treebank did.
    """

    relations: frozenset[str]
    classifier: Classifier
    corrected: frozenset[str]
    _labels: dict[Site, tuple[str, float]] = field(default_factory=dict, compare=False, repr=False)

    def __call__(self, graphs: Graphs) -> None:
        """Complete the labels in place, and scale each probability by that of the ending."""
        found: list[tuple[Edge, Site]] = []
        for derivation, links in graphs:
            found += find_sites(derivation.sentence, derivation.tree, links, self.relations)
        labels = {site: self._labels.get(site) for _, site in found}
        new = [site for site, label in labels.items() if label is None]
        classified = self._classify(new)
        if len(self._labels) > _MOST_REMEMBERED:
            self._labels.clear()
        self._labels.update(classified)
        for edge, site in found:
            edge.label, chance = labels[site] or classified[site]
            edge.probability = (edge.probability or 0.0) * chance

    def to_json(self) -> dict[str, Any]:
        return {
            "relations": sorted(self.relations),
            "classifier": self.classifier.to_json(),
            "corrected": sorted(self.corrected),
        }

    @classmethod
    def restore(cls, tables: Mapping[str, Any], arrays: StoredArrays) -> "LearnedCompleter":
        classifier = Classifier.restore("completer", tables["classifier"], arrays)
        if not all(Ending.parse(name).is_well_formed() for name in classifier.classes):
            raise ValueError("the enhancer has a class that is no ending of a label")
        relations, corrected = (strings(tables[name]) for name in ("relations", "corrected"))
        return cls(frozenset(relations), classifier, frozenset(corrected))

    def _classify(self, sites: list[Site]) -> dict[Site, tuple[str, float]]:
        endings = list(map(Ending.parse, self.classifier.classes))
        labels = {}
        questions = list(map(site_question, sites))
        for site, shares in zip(sites, self.classifier(questions), strict=True):
            chances: dict[str, float] = {}
            for choice in shares.argsort()[:-5:-1].tolist():
                label = site.spell(self._corrected(site, endings[choice]))
                chances[label] = chances.get(label, 0.0) + float(shares[choice])
            label = max(chances, key=chances.__getitem__)
            labels[site] = label, min(chances[label], 1.0)
        return labels

    def _corrected(self, site: Site, ending: Ending) -> Ending:
        if site.kind == "relative" and base_relation(site.label) in self.corrected:
            return ending._replace(placeholder=site.usual_placeholder())
        return ending

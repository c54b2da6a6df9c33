"""The end of a label: its subtype, a placeholder for its marker, and a morphological case."""

import re
from collections.abc import Container, Iterator, Sequence, Set
from typing import NamedTuple

from robertnlp_allennlp.enhancing.links import Kind, Link
from robertnlp_allennlp.enhancing.tree import Tree, parse_features
from robertnlp_allennlp.graphs.relations import base_relation
from robertnlp_allennlp.graphs.sentence import Edge, Sentence
from robertnlp_allennlp.labels.markers import MarkerFinder
from robertnlp_allennlp.labels.scheme import MARKER_RELATIONS, LabelParts, LabelScheme

SAME = "*"  # as a subtype: the one that the edge has
CASE_SOURCES = ("<word>", "<marker>", "<own>", "<first>")
_is_ending = re.compile(rf"(\*|[\w:]*)\|(case|mark|cc|)\|({'|'.join(CASE_SOURCES)}|\w*)").fullmatch
_NOMINAL = ("obl", "nmod")


class Ending(NamedTuple):
    """A recipe for a label. `case` is empty, one of `CASE_SOURCES`, or a case itself."""

    subtype: str
    placeholder: str
    case: str

    @property
    def name(self) -> str:
        return "|".join(self)

    def is_well_formed(self) -> bool:
        return bool(_is_ending(self.name))

    @classmethod
    def parse(cls, name: str) -> "Ending":
        return cls(*name.split("|"))


PLAIN = Ending(SAME, "", "")


class Site(NamedTuple):
    """An edge whose label is to be completed, with what its ending may depend on.

    `marker` says where the function word hangs, and is empty if there is none. `cases` has one
    value for each of `CASE_SOURCES`: that of the word that the edge is about (a relative pronoun,
    or else the dependent), of its adposition, of the dependent, and of its first conjunct.
    """

    label: str
    kind: str
    marker: str
    lemmas: str
    cases: tuple[str, ...]
    context: tuple[str, ...]

    def features(self) -> list[str]:
        relation = base_relation(self.label)
        shape = "".join(case and "x="[case == self.cases[0]] or "-" for case in self.cases)
        return [
            f"label {self.label}",
            f"relation {relation}",
            f"{relation} marker {self.marker}",
            f"{relation} marked {bool(self.marker)}",
            f"{relation} {self.kind}",
            f"{self.kind} marker {self.marker}",
            f"lemmas {self.lemmas}",
            f"{relation} lemmas {self.lemmas}",
            f"{self.lemmas} with {self.cases[0]}",
            f"case {self.cases[0]} {bool(self.marker)}",
            f"cases {shape}",
            f"{relation} cases {shape}",
            *self.context,
        ]

    def spell(self, ending: Ending) -> str:
        """The label that a recipe gives, with its placeholder."""
        relation = self.label
        if ending.subtype != SAME:
            relation = ":".join(filter(None, (base_relation(relation), ending.subtype)))
        case = ending.case
        if case in CASE_SOURCES:
            case = self.cases[CASE_SOURCES.index(case)]
        return LabelParts(relation, "", case).join(ending.placeholder and f"[{ending.placeholder}]")

    def recipes(self, label: str, scheme: LabelScheme) -> list[Ending]:
        """The recipes for a treebank's label, the most general first."""
        relation, marker, case = scheme.split(label)
        base, _, subtype = relation.partition(":")
        subtype = SAME if relation == self.label else subtype
        placeholder = scheme.placeholders[base] if marker else ""
        sources = [name for name, own in zip(CASE_SOURCES, self.cases, strict=True) if own == case]
        cases = [*sources, case] if case else ["", *sources[:1]]
        return [Ending(subtype, placeholder, name) for name in cases]

    def usual_placeholder(self) -> str:
        """The placeholder that the guidelines ask for, or the empty string."""
        relation, *subtypes = self.label.split(":")
        if self.marker in ("", "outside", "adverb") or {"poss", "relcl"} & set(subtypes):
            return ""
        return MARKER_RELATIONS.get(relation, "")

    def by_guidelines(self, cases: Container[str] | None) -> Ending:
        """The recipe for any language: the usual marker, and any case or one of `cases`."""
        relation = base_relation(self.label)
        case = (self.cases[1] or self.cases[0]) if relation in _NOMINAL else ""
        return Ending(
            SAME, self.usual_placeholder(), case if cases is None or case in cases else ""
        )


def inflects_for_case(sentence: Sentence) -> bool:
    """Whether the sentence shows a system of cases, beyond that of English or French pronouns."""
    cased = [word for word in sentence.words if word.feats and "Case=" in word.feats]
    if any(word.upos != "PRON" for word in cased):
        return True
    return not any(word.upos == "NOUN" for word in sentence.words) and any(
        parse_features(word.feats).get("Case") in ("Dat", "Ins", "Loc") for word in cased
    )


def find_sites(
    sentence: Sentence, tree: Tree, links: Sequence[Link], relations: Set[str]
) -> Iterator[tuple[Edge, Site]]:
    """The edges with one of `relations`. `links` are those of the sentence's edges, in order."""
    finder = None
    for link, edge in zip(links, sentence.edges, strict=True):
        relation = link.relation
        if relation not in relations:
            continue
        finder = finder or MarkerFinder(sentence)
        found = finder.candidates(edge, MARKER_RELATIONS.get(relation, "case"))
        node = word = link.dependent
        marker = next(iter(found), "")
        lemmas = found[marker][0].lemmas if marker else ""
        if marker == "own" and relation != "conj":
            marker = f"own {found[marker][0].relation}"
        if link.relative is not None:
            if link.relative.kind == Kind.ANTECEDENT and link.relative.source:
                word = link.relative.source.dependent
            if marker and marker != "relative":
                marker = "outside"  # the noun's own adposition belongs to another clause
        adposition = tree.dependents(word, "case")
        first = tree.heads[node] if tree.relations[node] == "conj" else node
        nodes = (word, adposition[0] if adposition else 0, node, first)
        context = (
            f"tag {tree.words[word].upos}",
            f"head {tree.words[link.head].upos}" if relation not in MARKER_RELATIONS else "head",
            *(
                f"has {tree.labels[child]}"
                for name in ("nummod", "det", "cop", "cc")
                for child in tree.dependents(word, name)[:1]
            ),
        )
        cases = tuple([_case(tree, node) for node in nodes])
        kind = "relative" if link.relative else link.kind
        yield edge, Site(link.label, kind, marker, lemmas, cases, context)


def _case(tree: Tree, node: int) -> str:
    case = tree.feature(node, "Case").lower()
    return case if case.isascii() and case.isalpha() else ""

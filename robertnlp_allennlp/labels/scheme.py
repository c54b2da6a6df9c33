"""Delexicalization: `obl:järgi:gen` becomes `obl:[case]:gen`."""

import re
from collections import Counter, defaultdict
from collections.abc import Container, Iterable, Mapping, Sequence
from typing import Any, NamedTuple

from robertnlp_allennlp.graphs.relations import PATH_SEPARATOR, base_relation
from robertnlp_allennlp.graphs.sentence import Sentence
from robertnlp_allennlp.labels.storage import reading, string_table, strings

# The relation by which a marker hangs on the dependent, for the relations that UD lexicalizes.
MARKER_RELATIONS = {"nmod": "case", "obl": "case", "acl": "mark", "advcl": "mark", "conj": "cc"}
# A part of a label that nothing else explains is grammatical if it comes this often, and seldom
# echoes a word.
_MINIMUM_COUNT = 3
_MAXIMUM_ECHO_SHARE = 1 / 3
_is_plain = re.compile("[a-z]+").fullmatch


class LabelParts(NamedTuple):
    """`obl:arg:na:acc` as `obl:arg`, `na` and `acc`. The marker and the case may be empty."""

    relation: str
    marker: str
    case: str

    def join(self, marker: str) -> str:
        """The label with another marker, or with none for the empty string."""
        return ":".join(filter(None, (self.relation, marker, self.case)))


class LabelScheme:
    """Which parts of a treebank's labels are grammatical, and stay, and which are words.

    `placeholders` maps each base relation that takes markers to `case`, `mark` or `cc`.
    `subtypes` are whole relations, like `obl:arg`. `cases` may end a label, like `gen`.
    """

    def __init__(
        self, *, placeholders: Mapping[str, str], subtypes: Iterable[str], cases: Iterable[str]
    ) -> None:
        self.placeholders = dict(sorted(placeholders.items()))
        self.subtypes = frozenset(subtypes)
        self.cases = frozenset(cases)
        self._delexicalized: dict[str, str] = {}

    @classmethod
    def learn(cls, sentences: Sequence[Sentence]) -> "LabelScheme":
        """Learn from gold graphs, collapsed or not.

        A subtype is one that the basic trees use, and a case is a value of the feature `Case`.
        Beyond those, what tells a marker from both is that it echoes a word of its sentence.
        """
        basic = {word.deprel for sentence in sentences for word in sentence.words}
        feature_sets = {word.feats for sentence in sentences for word in sentence.words}
        case_values = {
            value.lower()
            for values in re.findall(r"\bCase=([\w,]+)", "|".join(filter(None, feature_sets)))
            for value in values.split(",")
        }
        seen, echoed = _count_labels(sentences, case_values)
        totals: Counter[tuple[str, str]] = Counter()
        echoes: Counter[tuple[str, str]] = Counter()
        for label, count in seen.items():
            base, *parts = label.split(":")
            if not parts:
                continue
            # A lone part could be either, so it counts as a last part unless the trees have it.
            places = [("last", parts[-1], parts[-1])] if label not in basic else []
            if len(parts) > 1:
                places.append(("first", f"{base}:{parts[0]}", parts[0]))
            for place, name, part in places:
                if _is_plain(part):
                    totals[place, name] += count
                    echoes[place, name] += echoed[label, part]
        grammatical = {
            (place, name)
            for (place, name), total in totals.items()
            if echoes[place, name] <= _MAXIMUM_ECHO_SHARE * total
            and (total >= _MINIMUM_COUNT or name in case_values)
        }
        subtypes = {relation for relation in basic if relation and ":" in relation}
        subtypes |= {name for place, name in grammatical if place == "first"}
        cases = {name for place, name in grammatical if place == "last"}

        markers: dict[str, set[str]] = defaultdict(set)
        for label in seen:
            marker = _split(label, subtypes, cases).marker
            if marker and (echoed[label, marker] or not _is_plain(marker)):
                markers[base_relation(label)].add(marker)
        placeholders = {
            base: MARKER_RELATIONS.get(base, "case")
            for base, found in markers.items()
            if base in MARKER_RELATIONS or len(found) >= _MINIMUM_COUNT
        }
        endings = {label.split(":")[-1] for label in seen if base_relation(label) in placeholders}
        return cls(
            placeholders=placeholders,
            subtypes=(name for name in subtypes if base_relation(name) in placeholders),
            cases=cases & endings,
        )

    def split(self, label: str) -> LabelParts:
        """The parts of a label that is not a path."""
        if base_relation(label) not in self.placeholders:
            return LabelParts(label, "", "")
        return _split(label, self.subtypes, self.cases)

    def delexicalize(self, label: str) -> str:
        """The label with a placeholder for its marker, or for each marker along a path."""
        if label not in self._delexicalized:
            steps = []
            for step in label.split(PATH_SEPARATOR):
                parts = self.split(step)
                placeholder = parts.marker and f"[{self.placeholders[base_relation(step)]}]"
                steps.append(parts.join(placeholder))
            self._delexicalized[label] = PATH_SEPARATOR.join(steps)
        return self._delexicalized[label]

    def to_json(self) -> dict[str, Any]:
        return {
            "placeholders": self.placeholders,
            "subtypes": sorted(self.subtypes),
            "cases": sorted(self.cases),
        }

    @classmethod
    def from_json(cls, content: Mapping[str, Any]) -> "LabelScheme":
        with reading("the label scheme"):
            return cls(
                placeholders=string_table(content["placeholders"]),
                subtypes=strings(content["subtypes"]),
                cases=strings(content["cases"]),
            )


def _split(label: str, subtypes: Container[str], cases: Container[str]) -> LabelParts:
    relation, *parts = label.split(":")
    if parts and f"{relation}:{parts[0]}" in subtypes:
        relation += ":" + parts.pop(0)
    case = parts.pop() if parts and parts[-1] in cases else ""
    return LabelParts(relation, ":".join(parts), case)


def _count_labels(
    sentences: Sequence[Sentence], case_values: Container[str]
) -> tuple[Counter[str], Counter[tuple[str, str]]]:
    """How often each label comes, and how often each of its parts echoes a word.

    It does so by spelling a word of the sentence, or by naming the dependent's function word, as
    in `conj:slash` and `nmod:versus`.
    """
    seen: Counter[str] = Counter()
    echoed: Counter[tuple[str, str]] = Counter()
    for sentence in sentences:
        spellings = {word.form.lower() for word in sentence.words}
        spellings.update(word.lemma.lower() for word in sentence.words if word.lemma)
        relations = {(edge.head, edge.label) for edge in sentence.edges}
        for edge in sentence.edges:
            if ":" not in edge.label:
                continue
            for step in edge.label.split(PATH_SEPARATOR):
                seen[step] += 1
                base, *parts = step.split(":")
                named = (
                    len(parts) == 1 and (edge.dependent, MARKER_RELATIONS.get(base)) in relations
                )
                for part in parts:
                    if part in spellings or (named and part not in case_values):
                        echoed[step, part] += 1
    return seen, echoed

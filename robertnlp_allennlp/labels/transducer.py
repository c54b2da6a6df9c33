"""The label transducer: a random forest that corrects the rules' markers.

Its classes are ways to make a marker, such as `own last` for the last of the dependent's function
words, so they carry over to words that training never saw. `= of` gives `of` whatever is there.
"""

import random
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, NamedTuple

from robertnlp_allennlp.graphs.relations import base_relation
from robertnlp_allennlp.graphs.sentence import ROOT, Edge, position
from robertnlp_allennlp.labels.forest import MAXIMUM_DEPTH, Forest
from robertnlp_allennlp.labels.markers import (
    SOURCES,
    Candidates,
    MarkerFinder,
    Phrase,
    preferred,
    well_formed,
)
from robertnlp_allennlp.labels.scheme import LabelParts

if TYPE_CHECKING:
    from sklearn.ensemble import RandomForestClassifier

Spell = Callable[[Phrase], str]
KEEP = "keep"
LITERAL = "="
_CHOICES: dict[str, Callable[[list[str]], str]] = {
    "first": lambda markers: markers[0],
    "last": lambda markers: markers[-1],
    "all": lambda markers: "_".join(dict.fromkeys(markers)),
    "sorted": lambda markers: "_".join(sorted(set(markers))),
    "word": lambda markers: markers[0].partition("_")[0],
}
ACTIONS = (KEEP, *(f"{source} {choice}" for source in SOURCES for choice in _CHOICES))

# These bound the time and memory of fitting, and the size of the model, on any treebank.
_TREES = 24
_MOST_LEAVES = 1024
_MOST_EXAMPLES = 30_000
_MOST_FEATURES = 4000
_MOST_LITERALS = 100


def is_action(name: str) -> bool:
    return name in ACTIONS or name == f"{LITERAL} {well_formed(name)}"


class Slot(NamedTuple):
    """An edge whose marker is to be found. In `parts`, the marker is the placeholder's name."""

    finder: MarkerFinder
    edge: Edge
    parts: LabelParts
    candidates: Candidates

    def marker(self, spell: Spell, action: str = KEEP) -> str:
        """The marker that an action makes, or the empty string."""
        if action == KEEP:
            for phrases in self.candidates.values():
                return spell(preferred(phrases, self.parts.marker))
            return ""
        source, _, choice = action.partition(" ")
        if source == LITERAL:
            return choice
        markers = [
            marker for phrase in self.candidates.get(source, ()) if (marker := spell(phrase))
        ]
        return _CHOICES[choice](markers) if markers else ""

    def only_phrase(self) -> Phrase | None:
        """The function word, where there is just one to choose from."""
        if len(self.candidates) == 1:
            (phrases,) = self.candidates.values()
            if len(phrases) == 1:
                return phrases[0]
        return None

    def features(self, spell: Spell, *, lemmas: bool) -> list[str]:
        """The rules' label, the shape of their evidence, and the words around the dependent."""
        finder, edge, parts, candidates = self
        sentence, marker = finder.sentence, self.marker(spell)
        dependent = sentence.node(edge.dependent)
        features = [
            f"label {parts.join(marker)}",
            f"marker {marker}",
            f"relation {base_relation(parts.relation)}",
            f"case {parts.case}",
            f"sources {' '.join(candidates)}",
            f"word {dependent.form.lower()}",
        ]
        if finder.relative_pronoun(edge):
            features.append("relative clause")
        if "conjunct" in candidates and finder.shares_head(edge):
            features.append("shared head")
        place = position(edge.dependent)
        for source, phrases in candidates.items():
            shape = [f"{phrase.relation}{'<>'[phrase.place > place]}" for phrase in phrases]
            features += [
                f"{source} {' '.join(shape)}",
                f"{source} count {len(phrases)}",
                f"{source} first {spell(phrases[0])}",
                f"{source} last {spell(phrases[-1])}",
            ]
            if "_" in phrases[0].forms:
                features.append(f"{source} fixed")
        neighbours = [sentence.node(other.dependent) for other in finder.outgoing(edge.dependent)]
        if edge.head != ROOT:
            neighbours.append(sentence.node(edge.head))
        features += [f"near {word.form.lower()}" for word in neighbours]
        if lemmas:
            features += [f"near lemma {word.lemma}" for word in neighbours]
            features.append(f"upos {dependent.upos}")
        return features


@dataclass(frozen=True)
class Transducer:
    """A forest, with the names of its features and of its classes."""

    forest: Forest
    features: list[str]
    actions: list[str]

    @classmethod
    def fit(
        cls, examples: Sequence[tuple[Slot, str]], spell: Spell, *, lemmas: bool
    ) -> "Transducer | None":
        """Learn from slots and their gold markers. None if there is nothing to correct."""
        if len(examples) > _MOST_EXAMPLES:
            examples = random.Random(0).sample(examples, _MOST_EXAMPLES)
        solved = [
            (slot.features(spell, lemmas=lemmas), action)
            for (slot, _), action in zip(examples, _gold_actions(examples, spell), strict=True)
            if action
        ]
        # Only a feature that comes with a correction can be a reason for one.
        telling = Counter(name for names, action in solved if action != KEEP for name in names)
        if not telling:
            return None
        features = [name for name, _ in telling.most_common(_MOST_FEATURES)]
        actions = list(dict.fromkeys([KEEP, *(action for _, action in solved)]))
        numbers = {name: number for number, name in enumerate(features)}
        classifier = fit_classifier(
            [_numbered(names, numbers) for names, _ in solved],
            [actions.index(action) for _, action in solved],
        )
        return cls(Forest.from_scikit_learn(classifier), features, actions)

    def predict(self, slots: Sequence[Slot], spell: Spell, *, lemmas: bool) -> list[str]:
        rows = [_numbered(slot.features(spell, lemmas=lemmas), self._numbers) for slot in slots]
        return [
            slot.marker(spell, self.actions[action]) or slot.marker(spell)
            for slot, action in zip(slots, self.forest.predict(rows), strict=True)
        ]

    @cached_property
    def _numbers(self) -> dict[str, int]:
        return {name: number for number, name in enumerate(self.features)}


def _numbered(names: list[str], numbers: dict[str, int]) -> list[int]:
    return [numbers[name] for name in names if name in numbers]


def _gold_actions(examples: Sequence[tuple[Slot, str]], spell: Spell) -> list[str | None]:
    """An action that makes each gold marker. Of several, the one that does so most often."""
    options = [
        [KEEP]
        if slot.marker(spell) == marker
        else [action for action in ACTIONS if slot.marker(spell, action) == marker]
        for slot, marker in examples
    ]
    uses = Counter(action for actions in options for action in actions)
    unmade = Counter(
        marker for (_, marker), actions in zip(examples, options, strict=True) if not actions
    )
    literals = {marker: f"{LITERAL} {marker}" for marker, _ in unmade.most_common(_MOST_LITERALS)}
    return [
        max(actions, key=uses.__getitem__) if actions else literals.get(marker)
        for (_, marker), actions in zip(examples, options, strict=True)
    ]


def fit_classifier(
    rows: Sequence[Sequence[int]], classes: Sequence[int]
) -> "RandomForestClassifier":
    """A forest over rows that are given as the numbers of their features."""
    from sklearn.ensemble import RandomForestClassifier
    from sklearn.preprocessing import MultiLabelBinarizer

    width = 1 + max(number for row in rows for number in row)
    matrix = MultiLabelBinarizer(classes=range(width), sparse_output=True).fit_transform(rows)
    classifier = RandomForestClassifier(
        _TREES,
        max_depth=MAXIMUM_DEPTH,
        max_leaf_nodes=_MOST_LEAVES,
        max_features=0.3,
        random_state=0,
    )
    return classifier.fit(matrix, classes)

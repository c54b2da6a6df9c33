"""Relexicalization: `obl:[case]:gen` becomes `obl:järgi:gen` again."""

import json
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from pathlib import Path

from robertnlp_allennlp.graphs.relations import PATH_SEPARATOR, base_relation
from robertnlp_allennlp.graphs.sentence import Sentence
from robertnlp_allennlp.labels.forest import Forest
from robertnlp_allennlp.labels.markers import MarkerFinder, Phrase, split_placeholder, well_formed
from robertnlp_allennlp.labels.scheme import LabelScheme
from robertnlp_allennlp.labels.spelling import Spelling
from robertnlp_allennlp.labels.storage import reading, string_table, strings, write_json
from robertnlp_allennlp.labels.transducer import Slot, Transducer, is_action

TABLES_FILE = "relexicalizer.json"
FOREST_FILE = "relexicalizer.safetensors"
_DOUBTFUL_SHARE = 0.02


class Relexicalizer:
    """Rules find the function words, a table spells them, and a forest settles the hard cases.

    An edge with one function word to choose from is an easy case, unless that word's forms are
    among the `doubtful`, which the table often spelled wrong in training. The forest is asked only
    about the base `relations` that had markers in training.
    """

    def __init__(
        self,
        *,
        lemmas: bool,
        spelling: Spelling,
        doubtful: Iterable[str],
        relations: Iterable[str],
        transducer: Transducer | None = None,
    ) -> None:
        self.lemmas = lemmas
        self.spelling = spelling
        self.doubtful = frozenset(doubtful)
        self.relations = frozenset(relations)
        self.transducer = transducer

    @classmethod
    def fit(
        cls,
        sentences: Sequence[Sentence],
        scheme: LabelScheme,
        *,
        lemmas: bool = True,
        guidelines: bool = False,
    ) -> "Relexicalizer":
        """Learn from gold graphs with real empty nodes. Without `lemmas`, only forms are read.

        With `guidelines`, two slips of converters are corrected first: see `_corrected`.
        """
        single: list[tuple[Phrase, str]] = [
            (phrase, marker)
            for slot, marker in _gold_slots(sentences, scheme, guidelines)
            if (phrase := slot.only_phrase())
        ]
        spelling = replace(Spelling.fit(single, lemmas=lemmas), by_citation=guidelines)
        seen = Counter(phrase.forms for phrase, _ in single)
        wrong = Counter(
            phrase.forms for phrase, marker in single if spelling.learned(phrase) != marker
        )
        fitted = cls(
            lemmas=lemmas,
            spelling=spelling,
            doubtful=(forms for forms in wrong if wrong[forms] > _DOUBTFUL_SHARE * seen[forms]),
            relations=scheme.placeholders,
        )
        hard = [
            pair
            for pair in _gold_slots(sentences, scheme, guidelines)
            if not fitted._easy_marker(pair[0])
        ]
        fitted.transducer = Transducer.fit(hard, spelling.learned, lemmas=lemmas)
        return fitted

    def __call__(self, sentences: Sequence[Sentence], *, transducer: bool = True) -> None:
        """Replace every placeholder in place, or drop it where no marker is found.

        Without `transducer`, the rules work alone, with neither the table nor the forest.
        """
        hard: list[Slot] = []
        for sentence in sentences:
            edges = [edge for edge in sentence.edges if "[" in edge.label]
            if not edges:
                continue
            finder = MarkerFinder(sentence)
            for edge in edges:
                parts = split_placeholder(edge.label)
                if not parts.marker:
                    continue
                slot = Slot(finder, edge, parts, finder.candidates(edge, parts.marker))
                if not transducer:
                    edge.label = parts.join(slot.marker(self.spelling.plain))
                elif marker := self._easy_marker(slot):
                    edge.label = parts.join(marker)
                elif self.transducer and base_relation(parts.relation) in self.relations:
                    hard.append(slot)
                else:
                    edge.label = parts.join(slot.marker(self.spelling.learned))
        if self.transducer and hard:
            markers = self.transducer.predict(hard, self.spelling.learned, lemmas=self.lemmas)
            for slot, marker in zip(hard, markers, strict=True):
                slot.edge.label = slot.parts.join(marker)

    def _easy_marker(self, slot: Slot) -> str:
        phrase = slot.only_phrase()
        return self.spelling.learned(phrase) if phrase and phrase.forms not in self.doubtful else ""

    def save(self, folder: Path) -> None:
        tables = {
            "lemmas": self.lemmas,
            "by_lemmas": self.spelling.by_lemmas,
            "by_citation": self.spelling.by_citation,
            "spellings": self.spelling.table,
            "doubtful": sorted(self.doubtful),
            "relations": sorted(self.relations),
            "features": self.transducer.features if self.transducer else [],
            "actions": self.transducer.actions if self.transducer else [],
        }
        write_json(folder / TABLES_FILE, tables)
        if self.transducer:
            self.transducer.forest.save(folder / FOREST_FILE)

    @classmethod
    def load(cls, folder: Path) -> "Relexicalizer":
        with reading(path := folder / TABLES_FILE):
            tables = json.loads(path.read_bytes())
            features, actions = strings(tables["features"]), strings(tables["actions"])
            spellings = string_table(tables["spellings"])
            if not all(map(is_action, actions)):
                raise ValueError("the transducer has an unknown class")
            if any(marker != well_formed(marker) for marker in spellings.values()):
                raise ValueError("a marker is not well formed")
            loaded = cls(
                lemmas=bool(tables["lemmas"]),
                spelling=Spelling(
                    bool(tables["by_lemmas"]), spellings, bool(tables.get("by_citation"))
                ),
                doubtful=strings(tables["doubtful"]),
                relations=strings(tables["relations"]),
            )
        if actions:
            with reading(path := folder / FOREST_FILE):
                forest = Forest.load(path, feature_count=len(features), class_count=len(actions))
            loaded.transducer = Transducer(forest, features, actions)
        return loaded


def _gold_slots(
    sentences: Sequence[Sentence], scheme: LabelScheme, guidelines: bool
) -> Iterator[tuple[Slot, str]]:
    """Each edge that has a marker, as the parser would meet it, with that marker."""
    for sentence in sentences:
        finder = MarkerFinder(sentence)
        for edge in sentence.edges:
            label = scheme.delexicalize(edge.label)
            if label == edge.label or PATH_SEPARATOR in label:
                continue
            if marker := well_formed(scheme.split(edge.label).marker):
                parts = split_placeholder(label)
                slot = Slot(finder, edge, parts, finder.candidates(edge, parts.marker))
                yield slot, _corrected(slot, marker) if guidelines else marker


def _corrected(slot: Slot, marker: str) -> str:
    """The marker of a relative pronoun and not of its noun, and `including`, not `include`."""
    for source, phrases in slot.candidates.items():
        for phrase in phrases:
            if marker == well_formed(phrase.lemmas):
                return well_formed(phrase.citation) or marker
        if source == "relative":
            return well_formed(phrases[0].citation) or marker
    return marker

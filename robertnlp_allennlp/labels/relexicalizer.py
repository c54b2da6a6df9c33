"""Relexicalization: `obl:[case]:gen` becomes `obl:järgi:gen` again."""

import json
from collections.abc import Sequence
from pathlib import Path

from robertnlp_allennlp.graphs.sentence import Sentence
from robertnlp_allennlp.labels.markers import MarkerFinder, split_placeholder
from robertnlp_allennlp.labels.scheme import LabelScheme
from robertnlp_allennlp.labels.storage import reading, write_json

SETTINGS_FILE = "relexicalizer.json"


class Relexicalizer:
    """Fills placeholders by the rules."""

    def __init__(self, *, lemmas: bool) -> None:
        self.lemmas = lemmas

    @classmethod
    def fit(
        cls, sentences: Sequence[Sentence], scheme: LabelScheme, *, lemmas: bool = True
    ) -> "Relexicalizer":
        return cls(lemmas=lemmas)

    def __call__(self, sentences: Sequence[Sentence], *, transducer: bool = True) -> None:
        for sentence in sentences:
            finder = MarkerFinder(sentence)
            for edge in sentence.edges:
                if "[" in edge.label:
                    parts = split_placeholder(edge.label)
                    phrases = finder.find(edge, parts.marker).phrases
                    edge.label = parts.join(
                        phrases[0].spelled(lemmas=self.lemmas) if phrases else ""
                    )

    def save(self, folder: Path) -> None:
        write_json(folder / SETTINGS_FILE, {"lemmas": self.lemmas})

    @classmethod
    def load(cls, folder: Path) -> "Relexicalizer":
        with reading(path := folder / SETTINGS_FILE):
            return cls(lemmas=bool(json.loads(path.read_bytes())["lemmas"]))

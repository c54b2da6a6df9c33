"""What is learned from one treebank without the network."""

import json
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from pathlib import Path

from robertnlp_allennlp.decoding.additions import Additions
from robertnlp_allennlp.decoding.constraints import Constraints
from robertnlp_allennlp.graphs.empty_nodes import collapse
from robertnlp_allennlp.graphs.relations import PATH_SEPARATOR
from robertnlp_allennlp.graphs.sentence import Edge, Sentence
from robertnlp_allennlp.labels.lemmas import Lemmatizer
from robertnlp_allennlp.labels.relexicalizer import Relexicalizer
from robertnlp_allennlp.labels.scheme import LabelScheme
from robertnlp_allennlp.segmentation.habits import TokenHabits


@dataclass(kw_only=True)
class Conventions:
    scheme: LabelScheme
    relexicalizer: Relexicalizer
    lemmatizer: Lemmatizer
    constraints: Constraints
    habits: TokenHabits

    @classmethod
    def learn(cls, sentences: Sequence[Sentence], additions: Additions) -> "Conventions":
        scheme = LabelScheme.learn(sentences)
        return cls(
            scheme=scheme,
            relexicalizer=Relexicalizer.fit(
                sentences, scheme, lemmas=additions.markers_from_lemmas
            ),
            lemmatizer=Lemmatizer.fit(sentences),
            constraints=Constraints.learn(map(collapse, sentences)),
            habits=TokenHabits.learn(sentences),
        )

    def target_edges(self, sentence: Sentence, additions: Additions) -> list[Edge]:
        """The graph that the network should predict: collapsed, delexicalized, one edge a pair."""
        labels: dict[tuple, str] = {}
        for edge in collapse(sentence):
            pair, is_path = (edge.head, edge.dependent), PATH_SEPARATOR in edge.label
            if edge.head == edge.dependent or (is_path and not additions.empty_nodes):
                continue
            if pair not in labels or (PATH_SEPARATOR in labels[pair] and not is_path):
                labels[pair] = self.scheme.delexicalize(edge.label)
        return [Edge(head, dependent, label) for (head, dependent), label in labels.items()]

    def save(self, folder: Path) -> None:
        folder.mkdir(parents=True)
        tables = {
            "scheme": self.scheme.to_json(),
            "constraints": asdict(self.constraints),
            "habits": asdict(self.habits),
        }
        (folder / "conventions.json").write_text(json.dumps(tables), encoding="utf-8")
        self.relexicalizer.save(folder)
        self.lemmatizer.save(folder)

    @classmethod
    def load(cls, folder: Path) -> "Conventions":
        tables = json.loads((folder / "conventions.json").read_bytes())
        return cls(
            scheme=LabelScheme.from_json(tables["scheme"]),
            relexicalizer=Relexicalizer.load(folder),
            lemmatizer=Lemmatizer.load(folder),
            constraints=Constraints(**tables["constraints"]),
            habits=TokenHabits(**tables["habits"]),
        )

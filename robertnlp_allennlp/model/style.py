"""One treebank's conventions: all that is learned from it without the network."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

from robertnlp_allennlp.decoding.constraints import Constraints
from robertnlp_allennlp.decoding.settings import DecoderSettings, overridden
from robertnlp_allennlp.decoding.tagset import Tagset
from robertnlp_allennlp.graphs.empty_nodes import collapse
from robertnlp_allennlp.graphs.relations import PATH_SEPARATOR
from robertnlp_allennlp.graphs.sentence import Edge, Sentence
from robertnlp_allennlp.labels.lemmas import Lemmatizer
from robertnlp_allennlp.labels.relexicalizer import Relexicalizer
from robertnlp_allennlp.labels.scheme import LabelScheme
from robertnlp_allennlp.labels.settings import LabelSettings
from robertnlp_allennlp.labels.storage import write_json
from robertnlp_allennlp.segmentation.habits import TokenHabits

TABLES_FILE = "conventions.json"


@dataclass(kw_only=True)
class Style:
    """How to annotate like one treebank. One network can serve many styles."""

    scheme: LabelScheme
    relexicalizer: Relexicalizer
    lemmatizer: Lemmatizer
    constraints: Constraints
    habits: TokenHabits
    tagset: Tagset
    settings: DecoderSettings

    @classmethod
    def learn(cls, sentences: Sequence[Sentence], settings: Mapping[str, Any]) -> "Style":
        """`settings` are by name, as users give them."""
        graphs = [sentence for sentence in sentences if sentence.edges]
        learning, scheme = overridden(LabelSettings(), settings), LabelScheme.learn(graphs)
        labels = {
            edge.label
            for sentence in graphs
            for edge in target_edges(sentence, scheme, empty_nodes=learning.empty_nodes)
        }
        return cls(
            scheme=scheme,
            relexicalizer=Relexicalizer.fit(graphs, scheme, lemmas=learning.markers_from_lemmas),
            lemmatizer=Lemmatizer.fit(sentences),
            constraints=Constraints.learn(map(collapse, graphs)),
            habits=TokenHabits.learn(sentences),
            tagset=Tagset.learn(sentences, labels),
            settings=overridden(DecoderSettings(), settings),
        )

    @property
    def has_biaffine(self) -> bool:
        """Whether the biaffine was trained for this style, which takes a treebank with graphs."""
        return self.tagset.names.get("edges") != []

    def target_edges(self, sentence: Sentence) -> list[Edge]:
        """The graph that the biaffine should predict for a sentence of this style."""
        return target_edges(sentence, self.scheme, empty_nodes=self.settings.empty_nodes)

    def save(self, folder: Path) -> None:
        records = ("constraints", "habits", "tagset", "settings")
        tables = {name: asdict(getattr(self, name)) for name in records}
        write_json(folder / TABLES_FILE, tables | {"scheme": self.scheme.to_json()})
        self.relexicalizer.save(folder)
        self.lemmatizer.save(folder)

    @classmethod
    def load(cls, folder: Path, missing: Mapping[str, Any]) -> "Style":
        """`missing` has the tables that the model's format didn't store with a style."""
        tables = {**missing, **json.loads((folder / TABLES_FILE).read_bytes())}
        return cls(
            scheme=LabelScheme.from_json(tables["scheme"]),
            relexicalizer=Relexicalizer.load(folder),
            lemmatizer=Lemmatizer.load(folder),
            constraints=Constraints(**tables["constraints"]),
            habits=TokenHabits(**tables["habits"]),
            tagset=Tagset(**tables["tagset"]),
            settings=overridden(DecoderSettings(), tables["settings"]),
        )


def target_edges(sentence: Sentence, scheme: LabelScheme, *, empty_nodes: bool) -> list[Edge]:
    """A sentence's graph collapsed and delexicalized, with one edge for each pair of words."""
    labels: dict[tuple, str] = {}
    for edge in collapse(sentence):
        pair, is_path = (edge.head, edge.dependent), PATH_SEPARATOR in edge.label
        if edge.head == edge.dependent or (is_path and not empty_nodes):
            continue
        if pair not in labels or (PATH_SEPARATOR in labels[pair] and not is_path):
            labels[pair] = scheme.delexicalize(edge.label)
    return [Edge(head, dependent, label) for (head, dependent), label in labels.items()]

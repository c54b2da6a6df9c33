"""One treebank's conventions: all that is learned from it without the network."""

import json
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import Any

from robertnlp_allennlp.decoding.constraints import Constraints
from robertnlp_allennlp.decoding.settings import DecoderSettings, overridden
from robertnlp_allennlp.decoding.tagset import Tagset
from robertnlp_allennlp.enhancing.enhancer import TABLES_FILE as ENHANCER_FILE
from robertnlp_allennlp.enhancing.enhancer import Enhancer
from robertnlp_allennlp.enhancing.evidence import Calibration
from robertnlp_allennlp.enhancing.fitting import usable
from robertnlp_allennlp.enhancing.maker import GraphMaker
from robertnlp_allennlp.enhancing.universal import universal_enhancer, universal_relexicalizer
from robertnlp_allennlp.errors import UserError
from robertnlp_allennlp.graphs.empty_nodes import collapse
from robertnlp_allennlp.graphs.relations import PATH_SEPARATOR
from robertnlp_allennlp.graphs.sentence import Edge, Sentence
from robertnlp_allennlp.labels.lemmas import Lemmatizer
from robertnlp_allennlp.labels.relexicalizer import Relexicalizer
from robertnlp_allennlp.labels.scheme import LabelScheme
from robertnlp_allennlp.labels.settings import LabelSettings
from robertnlp_allennlp.labels.storage import write_json
from robertnlp_allennlp.segmentation import quick
from robertnlp_allennlp.segmentation.habits import TokenHabits

_TABLES_FILE = "conventions.json"
STYLE_HELP = "which of the model's treebanks to annotate like"


@dataclass(kw_only=True)
class Style:
    """How to annotate like one treebank. One network can serve many styles.

    A style has no `enhancer` if its model is of format 1, or if its treebank has no basic trees.
    Without a `quick_model`, the network decides every boundary in a text.
    """

    scheme: LabelScheme
    enhancer: Enhancer | None
    relexicalizer: Relexicalizer
    lemmatizer: Lemmatizer
    constraints: Constraints
    habits: TokenHabits
    tagset: Tagset
    settings: DecoderSettings
    quick_model: quick.QuickModel | None = None

    @classmethod
    def learn(
        cls, sentences: Sequence[Sentence], settings: Mapping[str, Any], *, enhancer: bool = True
    ) -> "Style":
        """`settings` are by name, as users give them. Fitting the `enhancer` can be left out.

        A treebank without any graphs gets the universal enhancer.
        """
        graphs = [sentence for sentence in sentences if sentence.edges]
        learning, scheme = overridden(LabelSettings(), settings), LabelScheme.learn(graphs)
        labels = {
            edge.label
            for sentence in graphs
            for edge in target_edges(sentence, scheme, empty_nodes=learning.empty_nodes)
        }
        own: Enhancer | None = None
        if not graphs:
            own, relexicalizer = universal_enhancer(), universal_relexicalizer()
        else:
            lemmas, guidelines = learning.markers_from_lemmas, learning.guidelines
            relexicalizer = Relexicalizer.fit(graphs, scheme, lemmas=lemmas, guidelines=guidelines)
            if enhancer and usable(graphs):
                own = Enhancer.fit(graphs, scheme, guidelines=guidelines)
        return cls(
            scheme=scheme,
            enhancer=own,
            relexicalizer=relexicalizer,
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

    def graph_maker(self, settings: DecoderSettings) -> GraphMaker:
        """The way from a tree to a graph.

        Without an enhancer of its own, it is the universal one within this style's labels.
        """
        enhancer, relexicalizer, roots = self.enhancer, self.relexicalizer, settings.several_roots
        if settings.graph == "universal":
            calibration = enhancer.calibration if enhancer else Calibration()
            enhancer = replace(universal_enhancer(), calibration=calibration)
            relexicalizer = universal_relexicalizer()
        elif enhancer is None:
            enhancer, roots = (
                universal_enhancer(self.scheme),
                roots and self.constraints.several_roots,
            )
        return GraphMaker(enhancer, relexicalizer, roots, settings.empty_nodes, settings.transducer)

    def target_edges(self, sentence: Sentence) -> list[Edge]:
        """The graph that the biaffine should predict for a sentence of this style."""
        return target_edges(sentence, self.scheme, empty_nodes=self.settings.empty_nodes)

    def save(self, folder: Path) -> None:
        records = ("constraints", "habits", "tagset", "settings")
        tables = {name: asdict(getattr(self, name)) for name in records}
        write_json(folder / _TABLES_FILE, tables | {"scheme": self.scheme.to_json()})
        self.relexicalizer.save(folder)
        self.lemmatizer.save(folder)
        if self.enhancer:
            self.enhancer.save(folder)
        if self.quick_model:
            self.quick_model.save(folder)

    @classmethod
    def load(cls, folder: Path, missing: Mapping[str, Any]) -> "Style":
        """`missing` has the tables that the model's format didn't store with a style."""
        tables = {**missing, **json.loads((folder / _TABLES_FILE).read_bytes())}
        return cls(
            scheme=LabelScheme.from_json(tables["scheme"]),
            enhancer=Enhancer.load(folder) if (folder / ENHANCER_FILE).exists() else None,
            relexicalizer=Relexicalizer.load(folder),
            lemmatizer=Lemmatizer.load(folder),
            constraints=Constraints(**tables["constraints"]),
            habits=TokenHabits(**tables["habits"]),
            tagset=Tagset(**tables["tagset"]),
            settings=overridden(DecoderSettings(), tables["settings"]),
            quick_model=quick.QuickModel.load(folder) if (folder / quick.FILE).exists() else None,
        )


def style_error(model: str, wanted: str | None, styles: Iterable[str]) -> UserError:
    """For a style that a model lacks, or for none where it has several."""
    cause = f"has no style {wanted}" if wanted else "has several styles"
    return UserError(
        f"the model {model} {cause}; set --style (or `style`) to one of {', '.join(styles)}"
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

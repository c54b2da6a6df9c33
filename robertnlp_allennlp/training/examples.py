"""Sentences as the parser's targets."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from robertnlp_allennlp.decoding.edge_labels import edge_class, split_path
from robertnlp_allennlp.decoding.scores import Floats, Integers
from robertnlp_allennlp.graphs.relations import PATH_SEPARATOR
from robertnlp_allennlp.graphs.sentence import Sentence
from robertnlp_allennlp.inference.inputs import InputBuilder, SplitSentence
from robertnlp_allennlp.training.corpus import Corpus
from robertnlp_allennlp.training.layers import Layers, find_layers, word_classes

Arrays = dict[str, NDArray[Any]]
IGNORED = -100  # a target that is missing, or too rare to have a class
WORD_TARGETS = ("relations", "upos", "xpos", "feats", "lemma_rules")


@dataclass(slots=True)
class Example:
    """words: (word, 1 + `WORD_TARGETS`), the basic head first.
    edges: (edge, 3), as head, dependent and class.
    weights: (edge,), each edge's probability. The rest of a pair's belongs to no edge.
    paths: (path, 4), as head, dependent, stem and step.
    has_graph: whether those three say anything. If not, no pair is taught that it has no edge.
    is_added: whether it is from outside the treebank: labelled by a model, or made up.
    """

    sentence: Sentence
    style: int
    pieces: SplitSentence
    size: int
    words: Integers
    edges: Integers
    weights: Floats
    paths: Integers
    has_graph: bool
    is_added: bool = False


def by_origin(examples: Iterable[Example]) -> defaultdict[tuple[int, bool], list[Example]]:
    """The examples by their `style` and `is_added`."""
    groups = defaultdict(list)
    for example in examples:
        groups[example.style, example.is_added].append(example)
    return groups


class ExampleMaker:
    def __init__(self, corpus: Corpus, inputs: InputBuilder) -> None:
        self._corpus = corpus
        self._inputs = inputs
        self._numbers = {
            kind: {name: number for number, name in enumerate(getattr(corpus.inventory, kind))}
            for kind in (*WORD_TARGETS, "edges", "stems", "steps")
        }

    def __call__(self, sentences: Sequence[Sentence], style: int) -> list[Example]:
        """The examples of sentences that have the style with this number."""
        pairs = zip(sentences, find_layers(sentences), strict=True)
        return [self._example(sentence, layers, style) for sentence, layers in pairs]

    def added(self, sentences: Sequence[Sentence], style: int) -> list[Example]:
        """The same, for sentences from outside the treebank. They teach no layer that it lacks."""
        if not self._corpus.styles[style].has_biaffine:
            sentences = [replace(sentence, edges=[]) for sentence in sentences]
        return [replace(example, is_added=True) for example in self(sentences, style)]

    def _example(self, sentence: Sentence, layers: Layers, style: int) -> Example:
        classes, stems, steps = (self._numbers[kind] for kind in ("edges", "stems", "steps"))
        words = []
        for word in sentence.words:
            names = word_classes(word, layers)
            numbers = (self._numbers[kind].get(names[kind], IGNORED) for kind in WORD_TARGETS)
            words.append((IGNORED if word.head in (None, word.id) else word.head, *numbers))
        edges, paths = [], []
        for edge in self._corpus.styles[style].target_edges(sentence):
            if (name := edge_class(edge.label)) in classes:
                edges.append((edge.head, edge.dependent, classes[name]))
            if PATH_SEPARATOR in edge.label:
                stem, step = split_path(edge.label)
                if stem in stems and step in steps:
                    paths.append((edge.head, edge.dependent, stems[stem], steps[step]))
        pieces = self._inputs.split(sentence.forms())
        return Example(
            sentence=sentence,
            style=style,
            pieces=pieces,
            size=sum(map(len, pieces)),
            words=np.array(words, np.int64),
            edges=np.array(edges, np.int64).reshape(-1, 3),
            weights=np.ones(len(edges), np.float32),
            paths=np.array(paths, np.int64).reshape(-1, 4),
            has_graph=layers.graph,
        )


def sentence_batch(
    examples: Sequence[Example], inputs: InputBuilder, masking: float, random: np.random.Generator
) -> tuple[Arrays, Arrays]:
    """Inputs, with a share of the words masked, and targets. `graphs` lists the sentences
    that have one. Edges and paths gain a first column, their sentence's place in that list.
    """
    mask = (inputs.wordpieces.special.mask,)
    sentences = [
        [
            mask * len(word) if draw < masking else word
            for word, draw in zip(
                each.pieces, random.random(len(each.pieces)).tolist(), strict=True
            )
        ]
        for each in examples
    ]

    has_graph = np.array([each.has_graph for each in examples])

    def joined(tables: list[Integers]) -> Integers:
        rows = (has_graph.cumsum() - 1).repeat([len(table) for table in tables])
        return np.column_stack([rows, np.concatenate(tables)])

    return inputs.for_sentences(sentences, [each.style for each in examples])._asdict(), {
        "words": np.concatenate([each.words for each in examples]),
        "graphs": np.flatnonzero(has_graph),
        "edges": joined([each.edges for each in examples]),
        "weights": np.concatenate([each.weights for each in examples]),
        "paths": joined([each.paths for each in examples]),
    }

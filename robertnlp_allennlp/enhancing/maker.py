"""Adding enhanced graphs to sentences that have basic trees."""

from collections.abc import Iterable, Iterator, Sequence
from copy import copy
from dataclasses import dataclass, replace

from robertnlp_allennlp.enhancing.enhancer import Enhancer
from robertnlp_allennlp.enhancing.evidence import Evidence
from robertnlp_allennlp.enhancing.universal import universal_enhancer, universal_relexicalizer
from robertnlp_allennlp.errors import error_at
from robertnlp_allennlp.graphs.sentence import Sentence
from robertnlp_allennlp.graphs.trees import tree_fault
from robertnlp_allennlp.labels.relexicalizer import Relexicalizer
from robertnlp_allennlp.labels.scheme import LabelScheme

_WORDS_AT_ONCE = 4000


@dataclass(frozen=True)
class GraphMaker:
    """An enhancer with the relexicalizer that fills its placeholders: trees in, graphs out.

    The switches are those of the decoder's settings.
    """

    enhancer: Enhancer
    relexicalizer: Relexicalizer
    several_roots: bool = True
    empty_nodes: bool = True
    transducer: bool = True

    @classmethod
    def universal(cls) -> "GraphMaker":
        return cls(universal_enhancer(), universal_relexicalizer())

    @classmethod
    def fit(cls, sentences: Iterable[Sentence], *, guidelines: bool = False) -> "GraphMaker":
        """Learn both parts from a treebank with enhanced graphs."""
        graphs = [sentence for sentence in sentences if sentence.edges]
        scheme = LabelScheme.learn(graphs)
        enhancer = Enhancer.fit(graphs, scheme, guidelines=guidelines)
        return cls(enhancer, Relexicalizer.fit(graphs, scheme, guidelines=guidelines))

    def __call__(self, sentences: Iterable[Sentence]) -> Iterator[Sentence]:
        """Copies with graphs, lazily and in order. Any graph that a sentence had is replaced."""
        return self.in_place(map(_copy, sentences))

    def in_place(self, sentences: Iterable[Sentence]) -> Iterator[Sentence]:
        """The sentences themselves, each once it has its graph."""
        batch: list[Sentence] = []
        size = 0
        for sentence in sentences:
            if fault := tree_fault(sentence):
                raise error_at(sentence.origin, f"can't enhance the sentence: {fault}")
            batch.append(sentence)
            size += len(sentence.words)
            if size >= _WORDS_AT_ONCE:
                yield from self._finish(batch)
                batch, size = [], 0
        yield from self._finish(batch)

    def add_graphs(
        self, batch: Sequence[Sentence], evidence: Sequence[Evidence | None] | None = None
    ) -> None:
        """The first step alone, in place, which leaves placeholders in the labels."""
        self.enhancer(
            batch, evidence, several_roots=self.several_roots, empty_nodes=self.empty_nodes
        )

    def relexicalize(self, batch: Sequence[Sentence]) -> None:
        self.relexicalizer(batch, transducer=self.transducer)

    def _finish(self, batch: list[Sentence]) -> list[Sentence]:
        self.add_graphs(batch)
        self.relexicalize(batch)
        return batch


def _copy(sentence: Sentence) -> Sentence:
    return replace(
        sentence,
        words=list(map(copy, sentence.words)),
        multiword_tokens=list(map(copy, sentence.multiword_tokens)),
        comments=[*sentence.comments],
    )

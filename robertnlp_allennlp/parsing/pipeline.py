"""The one way from words to graphs, for one model or ensemble: the tree, the graph, its markers."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from robertnlp_allennlp.decoding.scores import GraphScores
from robertnlp_allennlp.decoding.settings import check_settings
from robertnlp_allennlp.decoding.words import decode_batch
from robertnlp_allennlp.enhancing.evidence import Evidence
from robertnlp_allennlp.enhancing.maker import GraphMaker
from robertnlp_allennlp.graphs.sentence import Sentence, Word
from robertnlp_allennlp.inference.batching import run_batches
from robertnlp_allennlp.inference.model import Scorer, Unscored
from robertnlp_allennlp.inference.segmenter import ModelSegmenter
from robertnlp_allennlp.parsing.annotator import Annotator
from robertnlp_allennlp.parsing.given import has_tree, tidy_given

PostHook = Callable[[Sequence[Sentence]], None]
_WINDOW_BATCHES = 16


class Pipeline:
    """Parses each sentence in its own `style`. `overrides` change every style's settings."""

    def __init__(self, scorer: Scorer, overrides: Mapping[str, Any] | None = None) -> None:
        self.scorer = scorer
        self._overrides = check_settings(overrides or {})
        self._annotators: dict[str, Annotator] = {}
        self._first = scorer.members[0]
        cards = [member.description.card for member in scorer.members]
        self.name = "+".join(card.name for card in cards)
        self.versioned_name = " + ".join(f"{card.name} {card.version}" for card in cards)

    @property
    def window(self) -> int:
        """How many words to parse at once, so that batches hold sentences of one length."""
        backend = self._first.backend
        return _WINDOW_BATCHES * backend.budget.pieces * backend.threads

    def annotator(self, style: str | None) -> Annotator:
        assert style is not None, "a sentence gets its style before it is parsed"
        if style not in self._annotators:
            own, inventory = self.scorer.style(style), self.scorer.inventory
            self._annotators[style] = Annotator(own, inventory, self._overrides)
        return self._annotators[style]

    def segmenter(self, style: str) -> ModelSegmenter:
        quick = self.annotator(style).settings.quick_boundaries
        return ModelSegmenter(self.scorer, style, quick=quick)

    def parse(
        self,
        sentences: Sequence[Sentence],
        *,
        keep_tags: bool = False,
        post_hook: PostHook | None = None,
    ) -> list[Evidence | None]:
        """Annotate the sentences in place. Each has from one to `MOST_WORDS` words.

        Returns how sure the network is of each tree, or `None` for a tree that was kept.
        """
        for sentence in sentences:
            self.annotator(sentence.style)  # here, so that no two threads load one style
            self._clear(sentence, keep_tags)
        evidence: list[Evidence | None] = [None] * len(sentences)
        unknown = [
            index
            for index, sentence in enumerate(sentences)
            if not (has_tree(sentence) and all(word.upos for word in sentence.words))
        ]

        def score(items: list[int]) -> None:
            indices = [unknown[item] for item in items]
            found = self._parse_batch([sentences[index] for index in indices], keep_tags)
            for index, own in zip(indices, found, strict=True):
                evidence[index] = own

        def add_graphs(indices: Sequence[int]) -> None:
            lacking = [index for index in indices if not sentences[index].edges]
            for maker, own in self._by_style(sentences, lacking):
                maker.add_graphs([sentences[at] for at in own], [evidence[at] for at in own])

        edges = any(self.annotator(sentence.style).uses_biaffine for sentence in sentences)
        batches = self._first.plan([sentences[index].forms() for index in unknown], edges=edges)
        run_batches(
            score,
            batches,
            self._first.backend.threads,
            then=lambda items: add_graphs([unknown[item] for item in items]),
        )
        add_graphs(range(len(sentences)))
        (post_hook or self.relexicalize)(sentences)
        return evidence

    def relexicalize(self, sentences: Sequence[Sentence]) -> None:
        """Put markers in place of their placeholders."""
        for maker, indices in self._by_style(sentences, range(len(sentences))):
            maker.relexicalize([sentences[index] for index in indices])

    def _by_style(
        self, sentences: Sequence[Sentence], chosen: Iterable[int]
    ) -> list[tuple[GraphMaker, list[int]]]:
        indices = defaultdict(list)
        for index in chosen:
            indices[sentences[index].style].append(index)
        return [(self.annotator(style).graph_maker, own) for style, own in indices.items()]

    def _clear(self, sentence: Sentence, keep_tags: bool) -> None:
        """Give the sentence words of its own, with only what is to be kept."""
        sentence.edges, sentence.empty_nodes = [], []
        if keep_tags:
            sentence.words = [replace(word) for word in sentence.words]
            tidy_given(sentence, self.scorer.inventory)
        else:
            sentence.words = [
                Word(word.id, word.form, misc=word.misc, start=word.start, end=word.end)
                for word in sentence.words
            ]

    def _parse_batch(self, batch: list[Sentence], keep_tags: bool) -> list[Evidence | None]:
        """The tags and trees, and those graphs that come from the biaffine.

        All is scored before anything is written, so a batch that runs out of memory can be redone.
        """
        annotators = [self.annotator(sentence.style) for sentence in batch]
        reading = self.scorer.read([Unscored(each.forms(), str(each.style)) for each in batch])
        graphs: Sequence[GraphScores] = ()
        if any(annotator.uses_biaffine for annotator in annotators):
            graphs = reading.graphs(np.stack([each.decode_graph.allowed for each in annotators]))
        decoders = [annotator.decode_words for annotator in annotators]
        analyses = decode_batch(decoders, reading.trees, reading.relations)
        evidence: list[Evidence | None] = []
        for row, (sentence, annotator) in enumerate(zip(batch, annotators, strict=True)):
            is_given = has_tree(sentence)
            annotator.write_words(sentence, analyses[row], keep_tags=keep_tags)
            if annotator.uses_biaffine and not is_given:
                annotator.write_graph(sentence, graphs[row])
            evidence.append(None if is_given else Evidence(analyses[row].probabilities))
        return evidence

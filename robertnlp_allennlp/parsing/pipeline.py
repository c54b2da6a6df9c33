"""The one way from words to graphs, for one model or ensemble: the tree, the graph, its markers."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from robertnlp_allennlp.decoding.settings import check_settings
from robertnlp_allennlp.decoding.tree import certain_arcs
from robertnlp_allennlp.graphs.sentence import ROOT, Sentence, Word
from robertnlp_allennlp.inference.batching import run_batches
from robertnlp_allennlp.inference.model import Scorer, Unscored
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

    def parse(
        self,
        sentences: Sequence[Sentence],
        *,
        keep_tags: bool = False,
        post_hook: PostHook | None = None,
    ) -> None:
        """Annotate the sentences in place. Each has from one to `MOST_WORDS` words."""
        for sentence in sentences:
            self.annotator(sentence.style)  # here, so that no two threads load one style
            sentence.edges, sentence.empty_nodes = [], []
            if keep_tags:
                sentence.words = [replace(word) for word in sentence.words]
                tidy_given(sentence, self.scorer.inventory)
            else:
                sentence.words = [
                    Word(word.id, word.form, misc=word.misc, start=word.start, end=word.end)
                    for word in sentence.words
                ]

        def score(items: list[int]) -> None:
            self._parse_batch([sentences[index] for index in items], keep_tags)

        batches = self._first.plan([sentence.forms() for sentence in sentences])
        run_batches(score, batches, self._first.backend.threads)
        (post_hook or self.relexicalize)(sentences)

    def relexicalize(self, sentences: Sequence[Sentence]) -> None:
        """Put markers in place of their placeholders."""
        for style in {sentence.style for sentence in sentences}:
            self.annotator(style).relexicalize([each for each in sentences if each.style == style])

    def _parse_batch(self, batch: list[Sentence], keep_tags: bool) -> None:
        annotators = [self.annotator(sentence.style) for sentence in batch]
        reading = self.scorer.read([Unscored(each.forms(), str(each.style)) for each in batch])
        graphs = reading.graphs(np.stack([each.decode_graph.allowed for each in annotators]))
        for row, (sentence, annotator) in enumerate(zip(batch, annotators, strict=True)):
            analysis = annotator.decode_words(reading.trees[row], partial(reading.relations, row))
            if keep_tags and has_tree(sentence):
                graphs[row].arcs = certain_arcs([word.head or ROOT for word in sentence.words])
            annotator.write_words(sentence, analysis, keep_tags=keep_tags)
            annotator.write_graph(sentence, graphs[row])

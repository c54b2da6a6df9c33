"""The one way from words to graphs: scores, decoding, then relexicalization."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import repeat

import numpy as np

from robertnlp_allennlp.decoding.additions import Additions
from robertnlp_allennlp.decoding.graph import GraphDecoder
from robertnlp_allennlp.decoding.scores import SentenceScores, WordTags
from robertnlp_allennlp.decoding.tree import decode_tree, is_tree
from robertnlp_allennlp.errors import error_at
from robertnlp_allennlp.graphs.empty_nodes import expand
from robertnlp_allennlp.graphs.sentence import ROOT, Sentence, Word
from robertnlp_allennlp.runtime.batching import run_ahead
from robertnlp_allennlp.runtime.conventions import Conventions
from robertnlp_allennlp.runtime.model import Scorer
from robertnlp_allennlp.runtime.outputs import sentence_scores

MAX_WORDS = 1000  # a sentence of this many words or more is not parsed: its cost is quadratic
WINDOW_BATCHES = 16  # sentences are sorted by length within a window of about this many batches
PostHook = Callable[[Sequence[Sentence]], None]


class Pipeline:
    """`name` is the model's own, and `source` says which files it came from."""

    def __init__(
        self,
        scorer: Scorer,
        *,
        conventions: Conventions,
        additions: Additions,
        name: str,
        source: str = "",
    ) -> None:
        self.scorer = scorer
        self.conventions = conventions
        self.additions = additions
        self.name = name
        self.source = source
        self._decode_graph = GraphDecoder(
            labels=scorer.inventory.edges, constraints=conventions.constraints, additions=additions
        )

    def parse(
        self,
        sentences: Iterable[Sentence],
        *,
        keep_tags: bool = False,
        post_hook: PostHook | None = None,
    ) -> Iterator[Sentence]:
        """Parsed copies, in order and in bounded memory. One that is too long gets no edges."""
        backend = self.scorer.first.backend
        limit = WINDOW_BATCHES * backend.budget.pieces * max(1, backend.lookahead // 2)
        window: list[Sentence] = []
        size = 0
        for sentence in sentences:
            window.append(sentence)
            size += len(sentence.words) + 1
            if size >= limit:
                yield from self._parse_window(window, keep_tags, post_hook or self.relexicalize)
                window, size = [], 0
        yield from self._parse_window(window, keep_tags, post_hook or self.relexicalize)

    def relexicalize(self, sentences: Sequence[Sentence]) -> None:
        self.conventions.relexicalizer(sentences, transducer=self.additions.transducer)

    def _parse_window(
        self, window: list[Sentence], keep_tags: bool, post_hook: PostHook
    ) -> list[Sentence]:
        results = [
            replace(given, edges=[], empty_nodes=[], comments=[*given.comments]) for given in window
        ]
        parsed = [sentence for sentence in results if 0 < len(sentence.words) < MAX_WORDS]
        forms = [sentence.forms() for sentence in parsed]
        model = self.scorer.first
        batches = model.plan(forms)
        started = (self.scorer.start([forms[index] for index in batch]) for batch in batches)
        for batch, outputs in zip(
            batches, run_ahead(started, model.backend.lookahead), strict=True
        ):
            lengths = [len(forms[index]) for index in batch]
            scored = sentence_scores(outputs, lengths, self.scorer.inventory)
            for index, scores in zip(batch, scored, strict=True):
                self._annotate(parsed[index], scores, keep_tags)
        post_hook(parsed)
        return results

    def _annotate(self, sentence: Sentence, scores: SentenceScores, keep_tags: bool) -> None:
        given = sentence.words
        sentence.words = self._words(given, scores.tags, decode_tree(scores.arcs))
        if keep_tags:
            _keep_given(sentence, given, scores)
        sentence.edges = self._decode_graph(scores)
        expand(sentence)

    def _words(self, given: list[Word], tags: WordTags, heads: list[int]) -> list[Word]:
        if not self.additions.morphology:
            tags = WordTags(tags.relations, tags.upos)
        lemma = self.conventions.lemmatizer.lemma
        return [
            Word(
                word.id,
                word.form,
                lemma(word.form, upos, rules) if rules else None,
                upos,
                xpos,
                feats,
                head,
                "root" if head == ROOT else relation,
                word.misc,
                word.start,
                word.end,
            )
            for word, head, relation, upos, xpos, feats, rules in zip(
                given,
                heads,
                tags.relations,
                tags.upos,
                tags.xpos or repeat(None),
                tags.feats or repeat(None),
                tags.lemma_rules or repeat(None),
                strict=False,
            )
        ]


def _keep_given(sentence: Sentence, given: list[Word], scores: SentenceScores) -> None:
    """Only what valid CoNLL-U needs and the input lacks stays predicted: UPOS and the tree."""
    has_tree = all(word.head is not None and word.deprel for word in given)
    for word, own in zip(sentence.words, given, strict=True):
        word.lemma, word.xpos, word.feats = own.lemma, own.xpos, own.feats
        word.upos = own.upos or word.upos
        if has_tree:
            word.head, word.deprel = own.head, own.deprel
    if has_tree:
        heads = [word.head or ROOT for word in given]
        if not is_tree(heads):
            raise error_at(sentence.origin, "the HEAD column has a cycle, or not exactly one root")
        scores.arcs, scores.mean_arcs = np.full_like(scores.arcs, -np.inf), None
        scores.arcs[heads, range(1, len(given) + 1)] = 0

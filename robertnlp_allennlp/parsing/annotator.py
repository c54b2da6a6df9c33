"""Writing the network's scores into sentences, in one style."""

from collections.abc import Mapping
from typing import Any

from robertnlp_allennlp.decoding.graph import GraphDecoder
from robertnlp_allennlp.decoding.inventory import Inventory
from robertnlp_allennlp.decoding.scores import GraphScores
from robertnlp_allennlp.decoding.settings import overridden
from robertnlp_allennlp.decoding.words import Analysis, WordDecoder
from robertnlp_allennlp.errors import UserError
from robertnlp_allennlp.graphs.empty_nodes import expand
from robertnlp_allennlp.graphs.sentence import Sentence
from robertnlp_allennlp.model.style import Style


class Annotator:
    """A style with the user's settings applied, and the decoders that follow from both.

    `uses_biaffine` is whether a parsed sentence's graph comes straight from the biaffine.
    """

    def __init__(self, style: Style, inventory: Inventory, overrides: Mapping[str, Any]) -> None:
        self.style = style
        self.settings = overridden(style.settings, overrides)
        self.graph_maker = style.graph_maker(self.settings)
        lacks_own = self.settings.graph == "enhancer" and style.enhancer is None
        self.uses_biaffine = self.settings.graph == "biaffine" or lacks_own
        if self.uses_biaffine and not style.has_biaffine:
            raise UserError(
                "the treebank has no enhanced graphs, so there is no biaffine to decode them from;"
                " leave out the preset `paper` and the setting graph=biaffine"
            )
        self.decode_words = WordDecoder(inventory, style.tagset, rules=self.settings.valid_trees)
        # Today's UD gives a word that was typed in pieces one lemma, on its first piece.
        broken = style.tagset.broken_rules
        is_current = broken is not None and "fragment:goeswith" not in broken
        self._has_bare_fragments = self.settings.valid_trees and is_current
        self.decode_graph = GraphDecoder(
            inventory=inventory,
            tagset=style.tagset,
            constraints=style.constraints,
            settings=self.settings,
        )

    def write_words(self, sentence: Sentence, analysis: Analysis, *, keep_tags: bool) -> None:
        """With `keep_tags`, only what valid CoNLL-U needs and a word lacks: UPOS and the tree."""
        words = sentence.words
        for word, head, relation, upos in zip(
            words, analysis.heads, analysis.relations, analysis.upos, strict=True
        ):
            word.upos = word.upos or upos
            if word.head is None:
                word.head, word.deprel = head, relation
        if keep_tags or not self.settings.morphology:
            return
        for word, xpos in zip(words, analysis.xpos or (), strict=False):
            word.xpos = None if xpos == "_" else xpos
        for word, feats in zip(words, analysis.feats or (), strict=False):
            word.feats = None if feats == "_" else feats
        lemma = self.style.lemmatizer.lemma
        for word, upos, rules in zip(
            words, analysis.upos, analysis.lemma_rules or (), strict=False
        ):
            if not (self._has_bare_fragments and word.deprel == "goeswith"):
                word.lemma = lemma(word.form, upos, rules, word.feats)

    def write_graph(self, sentence: Sentence, scores: GraphScores) -> None:
        """The graph as the paper reads it from the biaffine."""
        sentence.edges = self.decode_graph(scores)
        expand(sentence)

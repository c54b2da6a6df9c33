"""Which layers of annotation a training sentence has. A missing one adds nothing to the loss."""

from collections.abc import Sequence
from typing import NamedTuple

from robertnlp_allennlp.graphs.sentence import ROOT, Sentence, Word
from robertnlp_allennlp.labels.lemma_rules import lemma_rule


class Layers(NamedTuple):
    """The layers in which an empty value may be either the right answer or no answer.

    In the other columns, an empty value is always a missing one.
    """

    graph: bool
    xpos: bool
    feats: bool


def find_layers(sentences: Sequence[Sentence]) -> list[Layers]:
    """A sentence may rightly have no features at all, so those are judged by its whole file."""
    files = [sentence.origin and sentence.origin.file for sentence in sentences]
    with_feats = {
        file
        for file, sentence in zip(files, sentences, strict=True)
        if any(word.feats for word in sentence.words)
    }
    return [
        Layers(
            graph=bool(sentence.edges),
            xpos=any(word.xpos for word in sentence.words),
            feats=file in with_feats,
        )
        for file, sentence in zip(files, sentences, strict=True)
    ]


def word_classes(word: Word, layers: Layers) -> dict[str, str | None]:
    """The name of a word's class for each classifier, or `None` where it teaches that nothing."""
    return {
        "relations": None if word.head == ROOT or word.deprel == "root" else word.deprel,
        "upos": word.upos,
        "xpos": word.xpos or ("_" if layers.xpos else None),
        "feats": word.feats or ("_" if layers.feats else None),
        "lemma_rules": word.lemma and lemma_rule(word.form, word.lemma),
    }

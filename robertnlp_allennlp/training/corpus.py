"""The training sentences, and all that is learned from them before the network is."""

import logging
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from robertnlp_allennlp.decoding.edge_labels import edge_inventory
from robertnlp_allennlp.decoding.inventory import Inventory
from robertnlp_allennlp.decoding.settings import check_settings, overridden
from robertnlp_allennlp.errors import error_at
from robertnlp_allennlp.graphs.sentence import MOST_WORDS, Sentence
from robertnlp_allennlp.labels.settings import LabelSettings
from robertnlp_allennlp.model.style import Style
from robertnlp_allennlp.parsing.given import has_tree
from robertnlp_allennlp.segmentation.characters import UNKNOWN_CHARACTER
from robertnlp_allennlp.segmentation.multiword import FIXED_EDITS, find_edits
from robertnlp_allennlp.training.layers import find_layers, word_classes
from robertnlp_allennlp.training.provenance import language_of

Treebanks = Mapping[str, Sequence[Sentence]]  # by the name of their style
MOST_CLASSES = 2000
MOST_EDITS = 300


@dataclass(kw_only=True)
class Corpus:
    """`styles` has an entry for each of the treebanks, in their order."""

    treebanks: Treebanks
    styles: list[Style]
    inventory: Inventory

    @classmethod
    def learn(cls, treebanks: Treebanks, settings: Mapping[str, Any]) -> "Corpus":
        sentences = [sentence for treebank in treebanks.values() for sentence in treebank]
        refuse_long_sentences(sentences)
        styles = [_learn_style(name, own, settings) for name, own in treebanks.items()]
        labels = {
            edge.label
            for treebank, own in zip(treebanks.values(), styles, strict=True)
            for sentence in treebank
            for edge in own.target_edges(sentence)
        }
        columns: dict[str, list[str | None]] = defaultdict(list)
        for sentence, own_layers in zip(sentences, find_layers(sentences), strict=True):
            for word in sentence.words:
                for column, name in word_classes(word, own_layers).items():
                    columns[column].append(name)
        if not overridden(LabelSettings(), settings).morphology:
            columns.update(xpos=[], feats=[], lemma_rules=[])
        edits = (
            edit
            for sentence in sentences
            for token in sentence.multiword_tokens
            for edit in find_edits(token.form, sentence.forms(token))
            if edit not in FIXED_EDITS
        )
        inventory = Inventory(
            **edge_inventory(labels),
            relations=_classes(columns["relations"]) or ("dep",),
            upos=_classes(columns["upos"]) or ("X",),
            xpos=_classes(columns["xpos"]),
            feats=_classes(columns["feats"]),
            lemma_rules=_classes(columns["lemma_rules"], fewest=2),
            edits=FIXED_EDITS + _classes(edits, fewest=2, most=MOST_EDITS),
            characters=(UNKNOWN_CHARACTER, " ")
            + _classes((each for one in sentences for each in one.text if each != " "), fewest=2),
            styles=tuple(treebanks),
        )
        return cls(treebanks=treebanks, styles=styles, inventory=inventory)


def _learn_style(name: str, sentences: Sequence[Sentence], settings: Mapping[str, Any]) -> Style:
    if not any(sentence.edges for sentence in sentences):
        origin = sentences[0].origin
        if not any(map(has_tree, sentences)):
            raise error_at(
                origin, "no sentence has a basic tree or an enhanced graph to learn from"
            )
        if check_settings(settings).get("graph") == "biaffine":
            cause = "the DEPS column is empty, and the paper's decoder needs enhanced graphs"
            raise error_at(origin, f"{cause}; `robertnlp enhance` can add them")
        logging.getLogger(__name__).warning(
            "%s has no enhanced graphs, so the model makes them with the universal enhancer",
            origin.file if origin else name,
        )
    style = Style.learn(sentences, settings)
    if overridden(LabelSettings(), settings).morphology:
        style.lemmatizer.add_dictionary(language_of(sentences), sentences)
    return style


def refuse_long_sentences(sentences: Iterable[Sentence]) -> None:
    for sentence in sentences:
        if len(sentence.words) > MOST_WORDS:
            cause = f"the sentence has {len(sentence.words)} words, and the limit is {MOST_WORDS}"
            raise error_at(sentence.origin, cause)


def _classes(
    names: Iterable[str | None], *, fewest: int = 1, most: int = MOST_CLASSES
) -> tuple[str, ...]:
    """The commonest names. A column that is always empty has none."""
    counts = Counter(name for name in names if name)
    kept = sorted(name for name, count in counts.most_common(most) if count >= fewest)
    return () if kept == ["_"] else tuple(kept)

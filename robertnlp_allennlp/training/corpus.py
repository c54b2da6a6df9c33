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
from robertnlp_allennlp.labels.lemmas import Lemmatizer
from robertnlp_allennlp.labels.settings import LabelSettings
from robertnlp_allennlp.model.style import Style
from robertnlp_allennlp.parsing.given import has_tree
from robertnlp_allennlp.segmentation.characters import UNKNOWN_CHARACTER
from robertnlp_allennlp.segmentation.multiword import FIXED_EDITS, find_edits
from robertnlp_allennlp.training.layers import find_layers, word_classes

Treebanks = Mapping[str, Sequence[Sentence]]  # by the name of their style
MOST_CLASSES, MOST_EDITS = 2000, 300  # for each language
FEWEST_CHARACTERS = 8  # a rarer one is known only by its class, and so teaches that class


@dataclass(kw_only=True)
class Corpus:
    """`styles` has an entry for each of the treebanks, in their order."""

    treebanks: Treebanks
    styles: list[Style]
    inventory: Inventory

    @classmethod
    def learn(
        cls, treebanks: Treebanks, settings: Mapping[str, Any], languages: Sequence[str | None]
    ) -> "Corpus":
        """`languages` has each treebank's. Those of one language share what they know of words."""
        styles, tables = [], []
        by_language: dict[str | None, list[Sentence]] = defaultdict(list)
        for language, (name, own) in zip(languages, treebanks.items(), strict=True):
            refuse_long_sentences(own)
            styles.append(_learn_style(name, own, settings))
            by_language[language] += own
        morphology = overridden(LabelSettings(), settings).morphology
        for language, sentences in by_language.items():
            tables.append(_class_names(sentences, morphology))
            if language and morphology:
                related = [
                    style for style, its in zip(styles, languages, strict=True) if its == language
                ]
                _share_words(related, language, sentences)
        labels = {
            edge.label
            for treebank, own in zip(treebanks.values(), styles, strict=True)
            for sentence in treebank
            for edge in own.target_edges(sentence)
        }
        names = {
            column: tuple(sorted({name for table in tables for name in table[column]}))
            for column in tables[0]
        }
        inventory = Inventory(
            **edge_inventory(labels),
            relations=names["relations"] or ("dep",),
            upos=names["upos"] or ("X",),
            xpos=names["xpos"],
            feats=names["feats"],
            lemma_rules=names["lemma_rules"],
            edits=FIXED_EDITS + names["edits"],
            characters=(UNKNOWN_CHARACTER, " ", *names["characters"]),
            styles=tuple(treebanks),
        )
        return cls(treebanks=treebanks, styles=styles, inventory=inventory)


def _class_names(sentences: Sequence[Sentence], morphology: bool) -> dict[str, tuple[str, ...]]:
    """The classes that one language needs, by their field of `Inventory`."""
    columns: dict[str, list[str | None]] = defaultdict(list)
    for sentence, layers in zip(sentences, find_layers(sentences), strict=True):
        for word in sentence.words:
            for column, name in word_classes(word, layers).items():
                columns[column].append(name)
    if not morphology:
        columns.update(xpos=[], feats=[], lemma_rules=[])
    edits = (
        edit
        for sentence in sentences
        for token in sentence.multiword_tokens
        for edit in find_edits(token.form, sentence.forms(token))
        if edit not in FIXED_EDITS
    )
    characters = (each for sentence in sentences for each in sentence.text if each != " ")
    return {column: _classes(names) for column, names in columns.items()} | {
        "lemma_rules": _classes(columns["lemma_rules"], fewest=2),
        "edits": _classes(edits, fewest=2, most=MOST_EDITS),
        "characters": _classes(characters, fewest=FEWEST_CHARACTERS),
    }


def _share_words(styles: Sequence[Style], language: str, sentences: Sequence[Sentence]) -> None:
    """Give each of a language's styles its dictionary, and the words that only the others have."""
    lemmatizers, tagsets = [each.lemmatizer for each in styles], [each.tagset for each in styles]
    for style in styles:
        style.lemmatizer = Lemmatizer.joined([style.lemmatizer, *lemmatizers])
        style.lemmatizer.add_dictionary(language, sentences)
        for tagset in tagsets:
            style.tagset = style.tagset.with_words_of(tagset)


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
    return Style.learn(sentences, settings)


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

"""Filling in spaCy's own attributes from parsed sentences, where nothing has set them yet."""

from collections.abc import Sequence
from itertools import pairwise
from typing import TYPE_CHECKING

import numpy as np

from robertnlp_allennlp.graphs.sentence import ROOT, Sentence, Word
from robertnlp_allennlp.graphs.universal import UPOS_TAGS

if TYPE_CHECKING:
    from spacy.tokens import Doc, Token


def fill_annotation(doc: "Doc", sentences: Sequence[Sentence]) -> None:
    """Tags, lemmas and features are filled token by token, and the tree only as a whole.

    Each word of the sentences must start where a token does.
    """
    indices = {token.idx: token.i for token in doc}
    places = [[indices[word.start] for word in sentence.words] for sentence in sentences]
    if not doc.has_annotation("SENT_START"):
        starts = {0, *(own[0] for own in places[1:])}
        _write(doc, {"SENT_START": [1 if token.i in starts else -1 for token in doc]})
    parsed = [(each, own) for each, own in zip(sentences, places, strict=True) if each.edges]
    if not parsed:
        return
    attachments = {}
    for sentence, own in parsed:
        for word, index in zip(sentence.words, own, strict=True):
            _fill_token(doc[index], word)
            if word.head == ROOT:
                attachments[index] = index, "ROOT"
            elif word.head is not None:
                attachments[index] = own[word.head - 1], word.deprel or "dep"
    for token in doc:
        if token.is_space:
            _fill_space(token)
    if not doc.has_annotation("DEP"):
        _write_tree(doc, attachments)


def _fill_token(token: "Token", word: Word) -> None:
    if not token.pos and word.upos in UPOS_TAGS:  # spaCy refuses any other
        token.pos_ = word.upos
    if not token.tag and word.xpos:
        token.tag_ = word.xpos
    if not token.lemma and word.lemma:
        token.lemma_ = word.lemma
    if not token.has_morph():
        token.set_morph(word.feats or "")


def _fill_space(token: "Token") -> None:
    """As spaCy's own pipelines do."""
    token.pos_ = token.pos_ or "SPACE"
    token.tag_ = token.tag_ or "_SP"
    token.lemma_ = token.lemma_ or token.text


def _write_tree(doc: "Doc", attachments: dict[int, tuple[int, str]]) -> None:
    """spaCy derives the sentences anew from a tree, so each must come out with one top.

    White space depends on the word before it, or else on the first one. In a sentence without a
    tree, the first token is its own head with the relation `dep`, and the others have none.
    """
    heads, labels = [0] * len(doc), [""] * len(doc)
    starts = [0, *(token.i for token in doc[1:] if token.is_sent_start), len(doc)]
    for start, stop in pairwise(starts):
        word = next((index for index in range(start, stop) if index in attachments), None)
        if word is None:
            labels[start] = "dep"
            continue
        for index in range(start, stop):
            word = index if index in attachments else word
            head, labels[index] = attachments.get(index, (word, "dep"))
            heads[index] = head - index
    strings = doc.vocab.strings
    _write(doc, {"HEAD": heads, "DEP": [strings.add(label) for label in labels]})


def _write(doc: "Doc", columns: dict[str, list[int]]) -> None:
    """Whole columns at once, since setting one token's head or boundary walks the whole Doc."""
    unsigned = [[value % 2**64 for value in column] for column in columns.values()]
    doc.from_array(list(columns), np.array(unsigned, dtype=np.uint64).T)

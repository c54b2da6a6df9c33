"""The annotation that a user gave and wants kept, checked and spelled as CoNLL-U demands."""

import re
from functools import lru_cache

from robertnlp_allennlp.decoding.inventory import Inventory
from robertnlp_allennlp.errors import error_at
from robertnlp_allennlp.graphs.sentence import ROOT, Sentence, add_misc
from robertnlp_allennlp.graphs.trees import tree_fault
from robertnlp_allennlp.graphs.universal import RELATIONS, UPOS_TAGS

_RELATION = re.compile(r"([a-z]+)(:[a-z]+)?")
_VALUE = "[A-Z0-9][A-Za-z0-9]*"
_FEATURE = re.compile(rf"[A-Z][A-Za-z0-9]*(\[[a-z0-9]+\])?={_VALUE}(,{_VALUE})*")


def tidy_given(sentence: Sentence, inventory: Inventory) -> None:
    """Mend the words in place, as a CoNLL-X file needs, or raise if their tree can't be kept.

    Tags that are neither UD's nor the model's move to XPOS or MISC. A tree that lacks any head or
    relation is dropped.
    """
    for word in sentence.words:
        if word.upos and word.upos not in UPOS_TAGS and word.upos not in inventory.upos:
            if word.xpos not in (None, word.upos):
                add_misc(word, "OrigUPOS=" + word.upos.replace("|", ","))
            word.upos, word.xpos = None, word.xpos or word.upos
        if word.feats and (feats := _sorted_features(word.feats)) != word.feats:
            if feats is None and word.feats in inventory.feats:
                continue
            if feats is None:
                add_misc(word, "OrigFeats=" + word.feats.replace("|", ","))
            word.feats = feats
    if not has_tree(sentence):
        for word in sentence.words:
            word.head = word.deprel = None
        return
    if fault := tree_fault(sentence):
        raise error_at(sentence.origin, fault)
    for word in sentence.words:
        if word.head == ROOT:
            word.deprel = "root"
        elif word.deprel not in inventory.relations:
            match = _RELATION.fullmatch(str(word.deprel).lower())
            if not match or match[1] not in RELATIONS or match[1] == "root":
                raise error_at(
                    sentence.origin,
                    f"word {word.id} has the relation {word.deprel!r}, which UD doesn't allow"
                    " there, so its tree can't be kept; parse without keeping the tags",
                )
            word.deprel = match[0]


def has_tree(sentence: Sentence) -> bool:
    return all(word.head is not None and word.deprel for word in sentence.words)


@lru_cache(maxsize=4096)
def _sorted_features(feats: str) -> str | None:
    features = set(feats.split("|"))
    if not all(map(_FEATURE.fullmatch, features)):
        return None
    return "|".join(sorted(features, key=str.lower))

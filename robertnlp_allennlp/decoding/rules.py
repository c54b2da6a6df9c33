"""The rules that UD sets for a tree and its tags in every language, and the faults against them.

A rule's name says what it demands, and of which relation or tag: `leaf:aux`, `tag:PUNCT`.
"""

from collections import Counter
from collections.abc import Iterable, Iterator
from functools import lru_cache
from typing import NamedTuple

from robertnlp_allennlp.graphs.relations import base_relation
from robertnlp_allennlp.graphs.sentence import ROOT, Sentence
from robertnlp_allennlp.graphs.trees import is_tree
from robertnlp_allennlp.graphs.universal import UPOS_TAGS

SLIPS = 0.01  # a treebank that breaks a rule more often than this does so by convention
PROJECTIVE_PUNCTUATION = "projective:punct"


def _set(names: str) -> frozenset[str]:
    return frozenset(names.split())


_NOT_MARKERS = _set("ADJ AUX DET NUM PRON PROPN")
_TAGS_OF = {
    "advmod": _set("ADJ ADV CCONJ DET PART SYM"),
    "aux": _set("AUX"),
    "case": UPOS_TAGS - _NOT_MARKERS,
    "cc": UPOS_TAGS - _NOT_MARKERS - _set("INTJ NOUN VERB"),
    "cop": _set("AUX DET PRON SYM"),
    "det": _set("DET PRON"),
    "expl": _set("DET PART PRON"),
    "mark": UPOS_TAGS - _NOT_MARKERS - _set("INTJ NOUN"),
    "nummod": _set("NOUN NUM SYM"),
    "punct": _set("PUNCT"),
}
_UNDER_ANY = _set("conj goeswith punct reparandum")
_UNDER_AUXILIARY = _UNDER_ANY | _set("cc fixed")
_UNDER_MARKER = _UNDER_AUXILIARY | _set("advmod obl")
_DEPENDENTS_OF = {
    **dict.fromkeys(("aux", "cop"), _UNDER_AUXILIARY),
    **dict.fromkeys(("case", "clf", "mark"), _UNDER_MARKER),
    "cc": _UNDER_ANY | {"fixed"},
    "det": _UNDER_MARKER | _set("case clf compound det discourse flat parataxis"),
    "fixed": _UNDER_ANY,
    "goeswith": _set(""),
    "punct": _set("punct"),
}
_UNDER_POSSESSIVE = _set("acl appos nmod")
_HEAD_FIRST = _set("appos conj fixed flat goeswith")
_SLOTS = {"csubj": "nsubj", "nsubj": "nsubj", "obj": "obj"}  # a head fills each at most once
_NOMINAL_TAGS = _set("NOUN PRON PROPN")
_NOMINALS = _set("dislocated expl iobj nmod nsubj obj obl vocative")
_OF_PREDICATE = _set("cop csubj nsubj")
_GAPPED = _set("acl advcl ccomp conj csubj parataxis reparandum root")
_STRUCTURAL = _HEAD_FIRST | {*_SLOTS, "obl", "orphan"}
# A word with any other relation is never the first one that a fault names, unless it is `PUNCT`.
GOVERNED = _STRUCTURAL | {*_TAGS_OF, *_DEPENDENTS_OF}


class TagKind(NamedTuple):
    """All that the rules see of a word's tag and features. It `acts_as` its `ExtPos`, if any."""

    upos: str
    acts_as: str
    negation: bool
    possessive: bool
    typo: bool
    fragment: bool


@lru_cache(maxsize=1 << 15)
def tag_kind(upos: str, feats: str) -> TagKind:
    values = dict(feature.partition("=")[::2] for feature in feats.split("|"))
    return TagKind(
        upos=upos,
        acts_as=values.get("ExtPos", upos),
        negation=upos in ("ADV", "PART") and values.get("Polarity") == "Neg",
        possessive=values.get("Poss") == "Yes",
        typo=values.get("Typo") == "Yes",
        fragment=upos == "X" and feats == "_",
    )


class TaggedTree(NamedTuple):
    """A tagged tree. Each list has an item for each node, and the first stands for the root."""

    heads: list[int]
    relations: list[str]
    tags: list[TagKind]

    @classmethod
    def of_words(
        cls, heads: Iterable[int], relations: Iterable[str], tags: Iterable[TagKind]
    ) -> "TaggedTree":
        return cls([ROOT, *heads], ["", *relations], [tag_kind("", "_"), *tags])


class Fault(NamedTuple):
    """A broken rule. To mend it, one of these words' heads, relations or tags has to change."""

    rule: str
    heads: tuple[int, ...]
    relations: tuple[int, ...] = ()
    tags: tuple[int, ...] = ()

    def words(self) -> set[int]:
        return {*self.heads, *self.relations, *self.tags}

    def identity(self) -> "Fault":
        """What stays the same while the fault lasts, whichever edges are to blame for it."""
        return Fault(self.rule, (), self.relations)


@lru_cache(maxsize=1 << 15)
def clashes(relation: str, tag: TagKind) -> tuple[str, ...]:
    """The rules that one word breaks by having this base relation and this tag."""
    broken = {
        f"tag:{relation}": relation in _TAGS_OF and tag.acts_as not in _TAGS_OF[relation],
        "tag:PUNCT": tag.acts_as == "PUNCT" and relation not in ("punct", "root"),
        "name:fixed": relation == "fixed" and tag.acts_as == "PROPN",
        "fragment:goeswith": relation == "goeswith" and not tag.fragment,
    }
    return tuple(rule for rule, is_broken in broken.items() if is_broken)


def faults(tree: TaggedTree) -> Iterator[Fault]:
    """Every fault of a tree, which must have one root and no cycle."""
    heads, relations, tags = tree
    bases = list(map(base_relation, relations))
    filled: dict[tuple[int, str], int] = {}
    for word in range(1, len(heads)):
        head, base = heads[word], bases[word]
        for rule in clashes(base, tags[word]):
            yield Fault(rule, (), (word,), (word,))
        above = bases[head]
        if above in _DEPENDENTS_OF and base not in _DEPENDENTS_OF[above]:
            yield from _under_function_word(word, head, bases, tags)
        if base not in _STRUCTURAL:
            continue
        if base in _SLOTS:
            if not relations[word].endswith("subj:outer"):
                slot = head, _SLOTS[base]
                if rival := filled.get(slot):
                    yield Fault(f"single:{slot[1]}", (word, rival), (word, rival))
                filled[slot] = word
        elif base == "obl":
            if above in _NOMINALS and tags[head].upos in _NOMINAL_TAGS:
                under = (own for own, parent in zip(bases, heads, strict=True) if parent == head)
                if _OF_PREDICATE.isdisjoint(under):
                    yield Fault("head:obl", (word,), (word, head), (head,))
        elif base == "orphan":
            if above not in _GAPPED:
                yield Fault("head:orphan", (word,), (word, head))
        elif word < head:
            yield Fault(f"order:{base}", (word,), (word,))
        elif base == "fixed" and tags[head].acts_as == "PROPN":
            yield Fault("name:fixed", (word,), (word,), (head,))
        elif base == "goeswith":
            if word - 1 != head and (heads[word - 1], bases[word - 1]) != (head, base):
                yield Fault("adjacent:goeswith", (word, word - 1), (word, word - 1))
            if not tags[head].typo:
                yield Fault("typo:goeswith", (word,), (word,), (head,))
    yield from _crossing_punctuation(heads, bases)


def _under_function_word(
    word: int, head: int, bases: list[str], tags: list[TagKind]
) -> Iterator[Fault]:
    """The fault of a function word's dependent, unless a tag excuses it."""
    rule, culprits = f"leaf:{bases[head]}", ((word,), (head, word))
    if bases[word] == "advmod" and bases[head] != "punct":
        if not tags[word].negation:
            yield Fault(rule, *culprits, (word,))
    elif bases[word] in _UNDER_POSSESSIVE and bases[head] == "det":
        if not tags[head].possessive:
            yield Fault(rule, *culprits, (head,))
    else:
        yield Fault(rule, *culprits)


def _crossing_punctuation(heads: list[int], bases: list[str]) -> Iterator[Fault]:
    """Marks whose edge spans a word that is not under their head, or is crossed over the mark."""
    marks = [
        word for word, base in enumerate(bases) if base == "punct" and abs(heads[word] - word) > 1
    ]
    if not marks:
        return
    first, last = heads.copy(), heads.copy()  # of the nodes that share an edge with each
    for word, head in enumerate(heads):
        if word < first[head]:
            first[head] = word
        elif word > last[head]:
            last[head] = word
    for mark in marks:
        head = heads[mark]
        low, high = (head, mark) if head < mark else (mark, head)
        if min(first[low + 1 : high]) >= low and max(last[low + 1 : high]) <= high:
            continue
        under = {head}
        for word in range(low + 1, high):
            beyond = last[word] if head < mark else first[word]
            if (beyond > mark) if head < mark else (beyond < mark):
                crossing = word if heads[word] == beyond else beyond
                yield Fault(PROJECTIVE_PUNCTUATION, (mark, crossing), (mark,))
                break
            path = []
            while word != ROOT and word not in under:
                path.append(word)
                word = heads[word]
            if word == ROOT:
                yield Fault(PROJECTIVE_PUNCTUATION, (mark, *path), (mark,))
                break
            under.update(path)


def broken_rules(sentences: Iterable[Sentence]) -> list[str] | None:
    """The rules that a treebank breaks too often for slips, or `None` if it has no trees."""
    cases: Counter[str] = Counter()
    broken: Counter[str] = Counter()
    for sentence in sentences:
        words = sentence.words
        heads = [word.head for word in words if word.head is not None and word.deprel]
        if len(heads) == len(words) and is_tree(heads):
            tags = [tag_kind(word.upos or "X", word.feats or "_") for word in words]
            relations = [str(word.deprel) for word in words]
            cases.update([*map(base_relation, relations), *(tag.acts_as for tag in tags)])
            broken.update(
                fault.rule for fault in faults(TaggedTree.of_words(heads, relations, tags))
            )
    if not cases:
        return None
    return sorted(rule for rule in broken if broken[rule] > SLIPS * cases[rule.partition(":")[2]])

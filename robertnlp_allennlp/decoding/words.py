"""The tags and the labelled basic tree of each sentence, within one style."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import replace
from functools import partial
from itertools import compress, repeat
from typing import NamedTuple

import numpy as np

from robertnlp_allennlp.decoding.choices import Choices, Labels
from robertnlp_allennlp.decoding.inventory import TAG_COLUMNS, Inventory
from robertnlp_allennlp.decoding.repair import Repair, choice_of, enforced_faults
from robertnlp_allennlp.decoding.rules import TaggedTree, TagKind
from robertnlp_allennlp.decoding.scores import (
    Floats,
    Integers,
    RelationScorer,
    TreeScores,
    log_softmax,
)
from robertnlp_allennlp.decoding.tags import TagPairs
from robertnlp_allennlp.decoding.tagset import Tagset, penalties
from robertnlp_allennlp.decoding.tree import decode_tree, favouring_near_heads
from robertnlp_allennlp.graphs.relations import base_relation
from robertnlp_allennlp.graphs.sentence import ROOT
from robertnlp_allennlp.graphs.universal import RELATIONS, UPOS_TAGS

LEMMA_CANDIDATES = 3


class Analysis(NamedTuple):
    """One sentence's columns, each with an item for each word. One that a style lacks is `None`.

    `probabilities` are those of the words' basic edges, with their relations. `lemma_rules` are
    the best few, best first.
    """

    heads: list[int]
    relations: list[str]
    probabilities: Floats
    upos: list[str]
    xpos: list[str] | None
    feats: list[str] | None
    lemma_rules: list[list[str]] | None


class WordDecoder:
    """Chooses the tree first, and then asks for the relations of the edges that it chose.

    With `rules`, it then mends what breaks those of UD's rules that the style follows, keeps to
    the features that the style has with each tag, and favours near heads in very long sentences.
    """

    def __init__(self, inventory: Inventory, tagset: Tagset, *, rules: bool = True) -> None:
        self._inventory = inventory
        self._penalties: Floats | int = 0
        self._names: dict[str, list[str]] = {}
        self._places: dict[str, Integers] = {}  # of the style's classes, where it lacks others
        for column in ("relations", *TAG_COLUMNS):
            if (allowed := tagset.allowed(inventory, column)).any():
                self._names[column] = [*compress(getattr(inventory, column), allowed)]
                if column == "relations":
                    self._penalties = penalties(allowed)
                elif not allowed.all():
                    self._places[column] = np.flatnonzero(allowed)
        own = {
            column: {name: number for number, name in enumerate(names)}
            for column, names in self._names.items()
        }
        self._waived = frozenset(tagset.broken_rules or ())
        self._tags = self._labels = None
        if rules:
            upos, feats = own.get("upos", {"X": 0}), own.get("feats", {"_": 0})
            self._tags = TagPairs(upos, feats, tagset.upos_feats)
            if "relations" in own and (tagset.broken_rules is not None or _is_universal(own)):
                allowed = tagset.allowed(inventory, "relations")
                self._labels = Labels(inventory.relations, allowed, self._tags, self._waived)

    def __call__(self, scores: TreeScores, score_relations: RelationScorer) -> Analysis:
        return decode_batch([self], [scores], lambda _, *pairs: score_relations(*pairs))[0]

    def arcs(self, scores: TreeScores) -> Floats:
        """The scores to decode the tree from."""
        return favouring_near_heads(scores.arcs) if self._tags else scores.arcs

    def label(
        self, scores: TreeScores, heads: list[int], logits: Floats, score_relations: RelationScorer
    ) -> Analysis:
        """The analysis of a tree. `logits` are those of its edges' relations."""
        tree = np.array(heads), np.arange(1, len(heads) + 1)
        scores = self._narrowed(scores)
        relations = log_softmax(logits + self._penalties)
        names = [self._inventory.relations[index] for index in relations.argmax(1).tolist()]
        names[heads.index(ROOT)] = "root"
        analysis = Analysis(
            heads=heads,
            relations=names,
            probabilities=np.exp(scores.arcs[tree] + relations.max(1) * (tree[0] != ROOT)),
            upos=self._best("upos", scores.upos) or ["X"] * len(heads),
            xpos=self._best("xpos", scores.xpos),
            feats=self._best("feats", scores.feats),
            lemma_rules=self._lemma_rules(scores.lemma_rules),
        )
        if self._tags:
            kinds = self._pair_tags(self._tags, analysis, scores)
            if self._labels:
                tagged = TaggedTree.of_words(heads, names, kinds)
                if found := list(enforced_faults(tagged, self._waived)):
                    arcs = self.arcs(scores)
                    choices = Choices(self._labels, arcs, *self._logits(scores), score_relations)
                    repair = Repair(tagged, choices, self._waived)
                    repair.mend(found)
                    _write_repair(analysis, repair.tree, choices, scores.arcs)
        return analysis

    def _narrowed(self, scores: TreeScores) -> TreeScores:
        """The scores of the style's own tags, which may be few among those of many languages."""
        columns = {
            column: logits.take(places, 1)
            for column, places in self._places.items()
            if (logits := getattr(scores, column)) is not None
        }
        return replace(scores, **columns) if columns else scores

    def _pair_tags(self, tags: TagPairs, analysis: Analysis, scores: TreeScores) -> list[TagKind]:
        """Replace each tag and features that the style never has together, and give the kinds."""
        kinds = []
        for index, pair in enumerate(
            zip(analysis.upos, analysis.feats or repeat("_"), strict=False)
        ):
            if pair not in tags.kind_of:
                upos, feats = self._logits(scores)
                pair = tags.best(tags.scores(upos[index], feats[index]))
                _write_tag(analysis, index, *pair)
            kinds.append(tags.kind_of[pair])
        return kinds

    def _logits(self, scores: TreeScores) -> tuple[Floats, Floats]:
        """Those of the tags and of the features. A column that the style lacks has one class."""
        lacking = np.zeros((len(scores.arcs) - 1, 1), np.float32)
        return (
            scores.upos if "upos" in self._names else lacking,
            scores.feats if "feats" in self._names and scores.feats is not None else lacking,
        )

    def _best(self, column: str, logits: Floats | None) -> list[str] | None:
        if logits is None or column not in self._names:
            return None
        names = self._names[column]
        return [names[index] for index in logits.argmax(1).tolist()]

    def _lemma_rules(self, logits: Floats | None) -> list[list[str]] | None:
        if logits is None or "lemma_rules" not in self._names:
            return None
        logits, words = logits.copy(), np.arange(len(logits))
        ranks = []
        for _ in range(min(LEMMA_CANDIDATES, logits.shape[1])):
            ranks.append(logits.argmax(1))
            logits[words, ranks[-1]] = -np.inf
        names = self._names["lemma_rules"]
        return [[names[index] for index in best] for best in np.transpose(ranks).tolist()]


def decode_batch(
    decoders: Sequence[WordDecoder],
    scores: Sequence[TreeScores],
    score_relations: Callable[[Integers | int, Integers, Integers], Floats],
) -> list[Analysis]:
    """Each sentence by its own decoder, with one call of the network for all the trees' relations.

    `score_relations` takes each edge's sentence, head and dependent.
    """
    trees = [decode_tree(decoder.arcs(own)) for decoder, own in zip(decoders, scores, strict=True)]
    lengths = np.array([len(heads) for heads in trees])
    rows, starts = np.arange(len(trees)).repeat(lengths), lengths.cumsum() - lengths
    logits = score_relations(rows, np.concatenate(trees), np.arange(len(rows)) - starts[rows] + 1)
    return [
        decoders[row].label(scores[row], trees[row], own, partial(score_relations, row))
        for row, own in enumerate(np.split(logits, starts[1:]))
    ]


def _is_universal(names: Mapping[str, Iterable[str]]) -> bool:
    """Whether the tags and the relations are all UD's."""
    relations = map(base_relation, names["relations"])
    return "upos" in names and set(names["upos"]) <= UPOS_TAGS and set(relations) <= RELATIONS


def _write_tag(analysis: Analysis, index: int, upos: str, feats: str) -> None:
    analysis.upos[index] = upos
    if analysis.feats:
        analysis.feats[index] = feats


def _write_repair(analysis: Analysis, tree: TaggedTree, choices: Choices, arcs: Floats) -> None:
    for word, own in choices.items():
        choice, index = choice_of(tree, word), word - 1
        _write_tag(analysis, index, *own.spell_out(choice))
        if (analysis.heads[index], analysis.relations[index]) != choice[:2]:
            analysis.heads[index], analysis.relations[index] = choice[:2]
            score = arcs[choice.head, word] + choices.relation_score(word, choice)
            analysis.probabilities[index] = np.exp(score)

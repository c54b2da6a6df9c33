"""The tags and the labelled basic tree of each sentence, within one style."""

from typing import NamedTuple

import numpy as np

from robertnlp_allennlp.decoding.inventory import TAG_COLUMNS, Inventory
from robertnlp_allennlp.decoding.scores import Floats, RelationScorer, TreeScores, log_softmax
from robertnlp_allennlp.decoding.tagset import Tagset, penalties
from robertnlp_allennlp.decoding.tree import decode_tree
from robertnlp_allennlp.graphs.sentence import ROOT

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
    """Chooses the tree first, and then asks for the relations of the edges that it chose."""

    def __init__(self, inventory: Inventory, tagset: Tagset) -> None:
        self._inventory = inventory
        self._penalties = {}
        for column in ("relations", *TAG_COLUMNS):
            if (allowed := tagset.allowed(inventory, column)).any():
                self._penalties[column] = penalties(allowed)

    def __call__(self, scores: TreeScores, score_relations: RelationScorer) -> Analysis:
        heads = decode_tree(scores.arcs)
        tree = np.array(heads), np.arange(1, len(heads) + 1)
        relations = log_softmax(score_relations(*tree) + self._penalties.get("relations", 0))
        names = [self._inventory.relations[index] for index in relations.argmax(1).tolist()]
        names[heads.index(ROOT)] = "root"
        return Analysis(
            heads=heads,
            relations=names,
            probabilities=np.exp(scores.arcs[tree] + relations.max(1) * (tree[0] != ROOT)),
            upos=self._best("upos", scores.upos) or ["X"] * len(heads),
            xpos=self._best("xpos", scores.xpos),
            feats=self._best("feats", scores.feats),
            lemma_rules=self._lemma_rules(scores.lemma_rules),
        )

    def _best(self, column: str, logits: Floats | None) -> list[str] | None:
        if logits is None or column not in self._penalties:
            return None
        names = getattr(self._inventory, column)
        return [names[index] for index in (logits + self._penalties[column]).argmax(1).tolist()]

    def _lemma_rules(self, logits: Floats | None) -> list[list[str]] | None:
        if logits is None or "lemma_rules" not in self._penalties:
            return None
        logits, words = logits + self._penalties["lemma_rules"], np.arange(len(logits))
        ranks = []
        for _ in range(min(LEMMA_CANDIDATES, logits.shape[1])):
            ranks.append(logits.argmax(1))
            logits[words, ranks[-1]] = -np.inf
        names = self._inventory.lemma_rules
        return [[names[index] for index in best] for best in np.transpose(ranks).tolist()]

"""What else a word could be: its likely heads, each with any relation and any tag."""

from collections.abc import Collection, Iterable, Sequence
from typing import NamedTuple

import numpy as np

from robertnlp_allennlp.decoding.rules import GOVERNED, TagKind, clashes
from robertnlp_allennlp.decoding.scores import Floats, Mask, RelationScorer, log_softmax
from robertnlp_allennlp.decoding.tags import TagPairs
from robertnlp_allennlp.decoding.tree import finite
from robertnlp_allennlp.graphs.relations import base_relation
from robertnlp_allennlp.graphs.sentence import ROOT

LIKELY_HEADS = 6  # a word may move to this many heads, and to its two neighbours


class Choice(NamedTuple):
    """One word's analysis, in the order of the columns of a `TaggedTree`."""

    head: int
    relation: str
    tag: TagKind


# The values that a word must not take. Heads, relations and tags differ in type, so they can mix.
Bans = frozenset[int | str | TagKind]


class Labels:
    """A style's relations, with `root` last, its tags, and which of them suit each other."""

    def __init__(
        self, relations: Sequence[str], allowed: Mask, tags: TagPairs, waived: Collection[str]
    ) -> None:
        self.relations, self.tags = [*relations, "root"], tags
        self.penalties = np.where(allowed, 0, -np.inf).astype(np.float32)
        self.governed = frozenset(name for name in relations if base_relation(name) in GOVERNED)
        self.relation_number = {name: number for number, name in enumerate(self.relations)}
        self.kind_number = {kind: number for number, kind in enumerate(tags.kinds)}
        suits = [
            [all(rule in waived for rule in clashes(base, kind)) for kind in tags.kinds]
            for base in map(base_relation, self.relations)
        ]
        self.suitability = np.where(suits, 0, -np.inf)


class WordChoices:
    """The scores of one word's choices: the sum of its edge's, its relation's and its tag's.

    `edges` is shaped (head, relation), and `pairs` has the score of each pair of `labels.tags`.
    """

    def __init__(self, labels: Labels, heads: list[int], edges: Floats, pairs: Floats) -> None:
        self.heads = heads
        self._labels, self._edges, self._pairs = labels, edges, pairs
        self._kinds = labels.tags.by_kind(pairs)
        self._tags = labels.suitability + self._kinds
        self._totals = edges + self._tags.max(1)

    def score(self, choice: Choice) -> float:
        labels, row = self._labels, self.heads.index(choice.head)
        edge = self._edges[row, labels.relation_number[choice.relation]]
        return float(finite(edge)) + float(self._kinds[labels.kind_number[choice.tag]])

    def best(self, bans: Bans) -> tuple[float, Choice] | None:
        """The best choice without a banned value whose tag suits its relation, with its score."""
        labels, tags = self._labels, self._tags
        if kinds := [labels.kind_number[ban] for ban in bans if isinstance(ban, TagKind)]:
            tags = tags.copy()
            tags[:, kinds] = -np.inf
        totals = self._edges + tags.max(1) if kinds else self._totals.copy()
        for ban in bans:
            if isinstance(ban, int):
                totals[self.heads.index(ban)] = -np.inf
            elif isinstance(ban, str):
                totals[:, labels.relation_number[ban]] = -np.inf
        row, relation = divmod(int(totals.argmax()), totals.shape[1])
        if (score := float(totals[row, relation])) == -np.inf:
            return None
        kind = labels.tags.kinds[tags[relation].argmax()]
        return score, Choice(self.heads[row], labels.relations[relation], kind)

    def spell_out(self, choice: Choice) -> tuple[str, str]:
        """The tag and the features that a choice stands for."""
        return self._labels.tags.best(self._pairs, self._labels.kind_number[choice.tag])


class Choices(dict[int, WordChoices]):
    """The choices of those words of a sentence that a repair has looked at.

    `upos` and `feats` are logits, shaped (word, class).
    """

    def __init__(
        self, labels: Labels, arcs: Floats, upos: Floats, feats: Floats, scorer: RelationScorer
    ) -> None:
        super().__init__()
        self.labels = labels
        self._arcs, self._upos, self._feats, self._scorer = arcs, upos, feats, scorer
        self._relations: dict[int, Floats] = {}

    def add(self, words: Iterable[int], heads: Sequence[int]) -> None:
        """Score the words that are new, in one call of the network. Each may keep its head."""
        if not (new := sorted(set(words) - self.keys())):
            return
        labels, size = self.labels, len(self._arcs)
        arcs = finite(self._arcs[:, new].T)
        likely = (-arcs).argsort(1)[:, :LIKELY_HEADS].tolist()
        candidates = [
            sorted({*best, heads[word], word - 1, word + 1} - {word, size})
            for word, best in zip(new, likely, strict=True)
        ]
        rows = np.repeat(np.arange(len(new)), [len(own) for own in candidates])
        parents = np.array([head for own in candidates for head in own])
        logits = finite(self._scorer(parents, np.array(new)[rows]))
        relations = np.full((len(rows), len(labels.relations)), -np.inf, np.float32)
        relations[:, :-1] = log_softmax(logits + labels.penalties)
        relations[parents == ROOT] = -np.inf
        relations[parents == ROOT, -1] = 0
        edges, start = relations + arcs[rows, parents, None], 0
        for word, own in zip(new, candidates, strict=True):
            part = slice(start, start := start + len(own))
            pairs = labels.tags.scores(self._upos[word - 1], self._feats[word - 1])
            self[word] = WordChoices(labels, own, edges[part], pairs)
            self._relations[word] = relations[part]

    def relation_score(self, word: int, choice: Choice) -> float:
        """The log-probability of a choice's relation, given its head."""
        row = self[word].heads.index(choice.head)
        return float(self._relations[word][row, self.labels.relation_number[choice.relation]])

"""A treebank's graphs as answers to the questions that their derivations raise."""

from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import replace

from robertnlp_allennlp.enhancing.derivation import Derivation
from robertnlp_allennlp.enhancing.lexicon import Lexicon
from robertnlp_allennlp.enhancing.links import Kind, Link
from robertnlp_allennlp.enhancing.moves import Move, Moves, possible_moves, take
from robertnlp_allennlp.graphs.relations import base_relation
from robertnlp_allennlp.graphs.sentence import NodeId, Sentence
from robertnlp_allennlp.labels.scheme import LabelScheme

_FEWEST_USES = 2
_MOST_TARGETS = 8


class Replay:
    """The derivation of a treebank's sentence, with each decision taken from its graph."""

    def __init__(
        self, sentence: Sentence, scheme: LabelScheme, lexicon: Lexicon, moves: Moves
    ) -> None:
        self.derivation = Derivation(replace(sentence), lexicon, moves)
        self._gold = sentence
        self._scheme = scheme
        self._labels: dict[tuple[NodeId, NodeId], list[str]] = {}
        self._ids: list[NodeId | None] = list(range(len(sentence.words) + 1))
        for edge in sentence.edges:
            self._labels.setdefault((edge.head, edge.dependent), []).append(edge.label)

    def decisions(self) -> Iterator[tuple[Link, str | None]]:
        """Each proposal, before it is decided, and the relation that the graph has for it."""
        has_nodes = bool(self._gold.empty_nodes)
        for proposals in self.derivation.rounds(empty_nodes=has_nodes, several_roots=True):
            for link in proposals:
                label = self.gold_label(link)
                relation = self._scheme.split(label).relation if label else None
                if self._id(link.head) is not None and self._id(link.dependent) is not None:
                    yield link, relation
                link.accepted = relation is not None
                link.label = relation or link.label

    def gold_label(self, link: Link) -> str | None:
        """Of the graph's labels on the link's pair, the one that is most like its own."""
        head, dependent = self._id(link.head), self._id(link.dependent)
        if head is None or dependent is None:
            return None
        labels = self._labels.get((head, dependent), ())
        labels = [label for label in labels if (label == "ref") == (link.label == "ref")]
        if len(labels) < 2:
            return labels[0] if labels else None
        return max(labels, key=lambda label: base_relation(label) == link.relation)

    def _id(self, node: int) -> NodeId | None:
        """An elided predicate is the empty node that heads the word that stood in for it."""
        tree = self.derivation.tree
        while len(self._ids) < len(tree.words):
            promoted = tree.promoted(len(self._ids))
            heads = (edge.head for edge in self._gold.edges if edge.dependent == promoted)
            self._ids.append(next((head for head in heads if not isinstance(head, int)), None))
        return self._ids[node]

    def is_complete(self) -> bool:
        """After `decisions`: whether every edge of the graph was reached."""
        return len(self._gold.edges) <= sum(link.accepted for link in self.derivation.links)

    def further_moves(self) -> Iterator[tuple[str, Move]]:
        """After `decisions`: each relation and move that lead to one of the remaining edges."""
        tree, links = self.derivation.tree, self.derivation.links
        joined = {(link.head, link.dependent) for link in links}
        for source in links:
            if not source.accepted or source.kind == Kind.REF:
                continue
            for move in possible_moves(tree, source):
                for target in move.targets(tree, source)[:_MOST_TARGETS]:
                    link = take(tree, source, move, target)
                    if link and (link.head, link.dependent) not in joined:
                        label = self.gold_label(link)
                        if label and base_relation(label) == link.relation:
                            yield link.relation, move


def learn_moves(sentences: Iterable[Sentence], scheme: LabelScheme, lexicon: Lexicon) -> Moves:
    """The moves by which a treebank makes edges that the guidelines' moves don't reach."""
    usual = Moves()
    uses: Counter[tuple[str, Move]] = Counter()
    for sentence in sentences:
        if sentence.empty_nodes:  # where these differ from ours, any step could seem to mend it
            continue
        replay = Replay(sentence, scheme, lexicon, usual)
        for _ in replay.decisions():
            pass
        if not replay.is_complete():
            uses.update(replay.further_moves())
    return Moves(
        (relation, move)
        for (relation, move), count in uses.items()
        if count >= _FEWEST_USES and move not in usual.of(relation)
    )

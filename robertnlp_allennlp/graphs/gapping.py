"""Which words depend on the same elided predicate, and where that predicate stands.

In `Ada likes tea, Ben coffee and Cy milk`, all six words after `tea` have paths that start with
`conj` from `likes`. The paths don't say that there are two predicates, but the basic tree and the
repeated relations do.
"""

from collections import defaultdict
from collections.abc import Iterable, Set
from typing import NamedTuple

from robertnlp_allennlp.graphs.relations import base_relation
from robertnlp_allennlp.graphs.sentence import Sentence

_OPENERS = {"cc", "punct", "mark"}
_ONE_FOR_A_PREDICATE = {"nsubj", "csubj", "obj", "ccomp", "xcomp"}
_BETWEEN_CLAUSES = {"conj", "parataxis", "advcl", "ccomp", "acl", "csubj"}


class Remnant(NamedTuple):
    """A word that depends on an elided predicate, and the label of that edge."""

    word: int
    label: str

    @property
    def relation(self) -> str:
        return base_relation(self.label)


class Clause(NamedTuple):
    """An elided predicate's dependents, and the word that it follows (0 at the very start)."""

    remnants: list[Remnant]
    after: int


class GappedClauses:
    """Sorts one sentence's remnants into clauses. `remnant_words` are the ids of all of them."""

    def __init__(self, sentence: Sentence, remnant_words: Set[int]) -> None:
        self._heads = [None, *(word.head for word in sentence.words)]
        self._relations = ["", *(base_relation(word.deprel or "") for word in sentence.words)]
        self._tokens = {
            word: (token.first, token.last)
            for token in sentence.multiword_tokens
            for word in range(token.first, token.last + 1)
        }
        self._children: dict[int | None, list[int]] = defaultdict(list)
        for word, head in enumerate(self._heads):
            if word not in remnant_words:
                self._children[head].append(word)

    def split(self, remnants: Iterable[Remnant], head: int) -> list[Clause]:
        """The clauses, in order, of remnants whose paths have the same head and the same stem."""
        remnants = sorted(remnants)
        shared = [remnant for remnant in remnants if self._is_shared(remnant, head)]
        own = sorted(set(remnants).difference(shared))
        if not own:
            own, shared = shared, []
        groups = self._group_by_tree(own) or _group_by_repeats(own)
        return [Clause(group + shared, self.place(group)) for group in groups]

    def _is_shared(self, remnant: Remnant, head: int) -> bool:
        """Whether the word is the overt predicate's too, like `Ada` in `Ada gave X to Y and Z`."""
        return (
            self._heads[remnant.word] == head
            and self._relations[remnant.word] == remnant.relation
            and remnant.relation not in _OPENERS | _BETWEEN_CLAUSES
        )

    def _group_by_tree(self, remnants: list[Remnant]) -> list[list[Remnant]]:
        """In the basic tree, one remnant stands in for the predicate and heads the others."""
        relation_of = {remnant.word: remnant.relation for remnant in remnants}
        groups: dict[int, list[Remnant]] = defaultdict(list)
        for remnant in remnants:
            head, relation = self._heads[remnant.word], self._relations[remnant.word]
            stands_in = relation in _BETWEEN_CLAUSES and relation != remnant.relation
            leader = remnant.word if stands_in or head not in relation_of else head
            groups[leader or remnant.word].append(remnant)
        clauses = {leader: group for leader, group in groups.items() if len(group) > 1}
        for leader, group in groups.items():
            if clauses and leader not in clauses:
                clauses[min(clauses, key=lambda other: abs(other - leader))].extend(group)
        return sorted(sorted(group) for group in clauses.values())

    def place(self, remnants: list[Remnant]) -> int:
        """The word that the predicate of these sorted remnants follows.

        It stands after an opening subject, or else before the first phrase; never inside a token.
        """
        first = next((remnant for remnant in remnants if remnant.relation not in _OPENERS), None)
        if first is None:
            phrase, follows = [remnants[0].word], True
        else:
            phrase, follows = [first.word], first.relation in ("nsubj", "csubj")
            for word in phrase:  # grows; a remnant is nobody's child here, so no cycle is entered
                phrase += self._children.get(word, ())
        edge = max(phrase) if follows else min(phrase)
        start, end = self._tokens.get(edge, (edge, edge))
        return end if follows else start - 1


def _group_by_repeats(remnants: list[Remnant]) -> list[list[Remnant]]:
    """Start a clause at the comma or conjunction before a second subject or object."""
    pieces: list[list[Remnant]] = []
    for remnant in remnants:
        if not pieces or (remnant.relation in _OPENERS and pieces[-1][-1].relation not in _OPENERS):
            pieces.append([])
        pieces[-1].append(remnant)
    groups: list[list[Remnant]] = []
    taken: set[str] = set()
    for piece in pieces:
        relations = {remnant.relation for remnant in piece} & _ONE_FOR_A_PREDICATE
        if not groups or relations & taken:
            groups.append([])
            taken = set()
        groups[-1] += piece
        taken |= relations
    return groups

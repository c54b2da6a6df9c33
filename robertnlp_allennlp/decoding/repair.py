"""The search for the likeliest analysis that keeps the rules."""

from collections.abc import Collection, Iterator
from heapq import heappop, heappush

from robertnlp_allennlp.decoding.choices import Bans, Choice, Choices
from robertnlp_allennlp.decoding.rules import PROJECTIVE_PUNCTUATION, Fault, TaggedTree, faults
from robertnlp_allennlp.graphs.sentence import ROOT

MOST_STEPS = 40  # analyses that one search may try
MOST_WORK = 400_000  # words in all the analyses that are tried for one sentence
MOST_TOGETHER = 3  # faults that one search mends
SETTLING_ROUNDS = 8

Edits = dict[int, tuple[Bans, Choice, float]]  # for a word: its bans, its choice, and its score


def enforced_faults(tree: TaggedTree, waived: Collection[str]) -> Iterator[Fault]:
    return (fault for fault in faults(tree) if fault.rule not in waived)


def choice_of(tree: TaggedTree, word: int) -> Choice:
    return Choice(tree.heads[word], tree.relations[word], tree.tags[word])


class Repair:
    """Mends the faults of one sentence's `tree`, which has one root and no cycle at every step.

    A fault names the heads, relations and tags that can't all stay. The search bans each in turn,
    gives that word its best remaining choice, and goes on from the cheapest analysis so far, until
    it finds one without that fault or a new one. Faults that share a word are mended together.
    """

    def __init__(self, tree: TaggedTree, choices: Choices, waived: Collection[str]) -> None:
        self.tree = tree
        self._choices, self._waived = choices, waived
        self._steps_left = MOST_WORK // len(tree.heads)

    def mend(self, found: list[Fault]) -> None:
        """Mend the tree's faults, which are `found`."""
        hard: set[Fault] = set()
        while self._steps_left > 0 and (
            left := [fault for fault in found if fault.identity() not in hard]
        ):
            words = left[0].words()
            targets = [fault for fault in left if words & fault.words()][:MOST_TOGETHER]
            known = _identities(found)
            remaining = self._search(left[0], known - _identities(targets), alone=False)
            if remaining is None:
                remaining = self._search(left[0], known - {left[0].identity()}, alone=True)
            if remaining is None:
                hard.add(left[0].identity())
            else:
                found = remaining
        if found:
            self._settle(found)

    def _search(self, fault: Fault, tolerated: set[Fault], *, alone: bool) -> list[Fault] | None:
        """Move to the best tree with only `tolerated` faults and return them, if one is found.

        With `alone`, only one word may change, which leaves far fewer trees to try.
        """
        queue: list[tuple[float, int, Edits]] = []
        seen: set[frozenset[tuple[int, Bans]]] = set()
        cost, tree = 0.0, self.tree
        edits: Edits = {}
        for _ in range(min(MOST_STEPS, self._steps_left)):
            self._steps_left -= 1
            for loss, branch in self._branches(tree, edits, fault):
                key = frozenset((word, bans) for word, (bans, _, _) in branch.items())
                if key not in seen and not (alone and len(branch) > 1):
                    seen.add(key)
                    heappush(queue, (cost + loss, len(seen), branch))
            if not queue:
                break
            cost, _, edits = heappop(queue)
            tree = TaggedTree(
                self.tree.heads.copy(), self.tree.relations.copy(), self.tree.tags.copy()
            )
            for word, (_, choice, _) in edits.items():
                _put(tree, word, choice)
            if tangle := _tangle(tree.heads, edits):
                fault = tangle
                continue
            remaining = []
            for fault in enforced_faults(tree, self._waived):
                if fault.identity() not in tolerated:
                    break
                remaining.append(fault)
            else:
                self.tree = tree
                return remaining
        return None

    def _branches(
        self, tree: TaggedTree, edits: Edits, fault: Fault
    ) -> Iterator[tuple[float, Edits]]:
        """Each way to ban one more of the values that a fault names, with what it costs."""
        self._choices.add(fault.words(), self.tree.heads)
        for column, words in enumerate((fault.heads, fault.relations, fault.tags)):
            for word in words:
                own, choice = self._choices[word], choice_of(tree, word)
                bans, _, before = edits.get(word) or (frozenset(), choice, own.score(choice))
                bans |= {choice[column]}
                if best := own.best(bans):
                    yield before - best[0], edits | {word: (bans, best[1], best[0])}

    def _settle(self, found: list[Fault]) -> None:
        """The last resort, for scores so confused that the search gave up.

        Crossing punctuation moves to a neighbour, and any other word at fault takes its best
        relation that no rule governs. If that keeps making new faults, every word does.
        """
        tree, choices = self.tree, self._choices
        moved: set[int] = set()
        for _ in range(SETTLING_ROUNDS):
            blamed = {fault.relations[0]: fault.rule for fault in reversed(found)}
            choices.add(blamed, tree.heads)
            for word, rule in blamed.items():
                if rule != PROJECTIVE_PUNCTUATION or word in moved or not self._move_aside(word):
                    self._relabel(word)
                moved.add(word)
            if not (found := list(enforced_faults(tree, self._waived))):
                return
        words = range(1, len(tree.heads))
        choices.add(words, tree.heads)
        for word in words:
            self._relabel(word)

    def _move_aside(self, word: int) -> bool:
        """Attach a word to its likelier neighbour, and say whether either could be its head."""
        tree, own = self.tree, self._choices[word]
        old = choice_of(tree, word)
        moves = [old._replace(head=head) for head in own.heads if head and abs(head - word) == 1]
        for choice in sorted(moves, key=own.score, reverse=True):
            _put(tree, word, choice)
            if not _tangle(tree.heads, [word]):
                return True
        _put(tree, word, old)
        return False

    def _relabel(self, word: int) -> None:
        own = self._choices[word]
        others = set(own.heads) - {self.tree.heads[word]}
        if best := own.best(self._choices.labels.governed | others):
            _put(self.tree, word, best[1])


def _identities(found: list[Fault]) -> set[Fault]:
    return {fault.identity() for fault in found}


def _put(tree: TaggedTree, word: int, choice: Choice) -> None:
    tree.heads[word], tree.relations[word], tree.tags[word] = choice


def _tangle(heads: list[int], changed: Collection[int]) -> Fault | None:
    """A second root or a cycle, in what was a tree before these words' heads `changed`."""
    if heads.count(ROOT) > 2:  # the root's own item counts too
        first = heads.index(ROOT, 1)
        return Fault("tree", (first, heads.index(ROOT, first + 1)))
    for word in changed:
        path: dict[int, int] = {}
        while word != ROOT and word not in path:
            path[word] = len(path)
            word = heads[word]
        if word != ROOT:
            return Fault("tree", tuple(path)[path[word] :])
    return None

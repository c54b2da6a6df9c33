"""The steps from one edge to another: one of its ends moves along an edge of the tree."""

from collections.abc import Iterable, Iterator, Sequence
from typing import Any, NamedTuple

from robertnlp_allennlp.enhancing.links import Kind, Link
from robertnlp_allennlp.enhancing.tree import Tree
from robertnlp_allennlp.graphs.sentence import ROOT
from robertnlp_allennlp.labels.storage import strings

ENDS = ("head", "dependent")
DIRECTIONS = ("down", "up", "across")
_UNSHARED = ("case", "cc", "conj", "cop", "fixed", "flat", "goeswith", "mark", "orphan", "punct")
_CONTROLLERS = ("nsubj", "csubj", "obj", "iobj", "obl")


class Move(NamedTuple):
    """An edge's `end` goes down or up an edge with the relation `step`, or across to a conjunct."""

    end: str
    direction: str
    step: str

    @property
    def kind(self) -> str:
        return _KINDS.get(self) or " ".join(self)

    def targets(self, tree: Tree, link: Link) -> Sequence[int]:
        """The nodes that the end can move to."""
        node = link.head if self.end == "head" else link.dependent
        if self.direction == "down":
            return tree.children[node].get(self.step, ())
        if tree.relations[node] != self.step:
            return ()
        first = tree.heads[node]
        if self.direction == "up":
            return (first,) if first != ROOT else ()
        if link.kind not in (Kind.TREE, Kind.ANTECEDENT):
            return ()
        earlier, later = tree.fellows(node)
        return [first, *earlier, *later]


_SHARE_HEAD = Move("dependent", "down", "conj")
_SHARE_DEPENDENT = Move("head", "down", "conj")
_SHARE_WITH_FELLOW = Move("head", "across", "conj")
_CONTROL = Move("head", "down", "xcomp")
_KINDS = {
    _SHARE_HEAD: Kind.SHARED_HEAD,
    _SHARE_DEPENDENT: Kind.SHARED_DEPENDENT,
    _SHARE_WITH_FELLOW: Kind.FELLOW,
    _CONTROL: Kind.CONTROL,
}


class Moves:
    """The moves for each relation: those of the guidelines, and those `learned` from a treebank."""

    def __init__(self, learned: Iterable[tuple[str, Move]] = ()) -> None:
        self.learned = sorted(learned)
        self._by_relation: dict[str, list[Move]] = {}
        for relation, move in self.learned:
            self._by_relation[relation] = [*self.of(relation), move]

    def to_json(self) -> list[str]:
        return [" ".join((relation, *move)) for relation, move in self.learned]

    @classmethod
    def from_json(cls, content: Any) -> "Moves":
        learned = [(relation, Move(*move)) for relation, *move in map(str.split, strings(content))]
        if any(move.end not in ENDS or move.direction not in DIRECTIONS for _, move in learned):
            raise ValueError("the enhancer has an unknown move")
        return cls(learned)

    def of(self, relation: str) -> list[Move]:
        """The moves that are tried on an edge with this universal relation."""
        return self._by_relation.get(relation) or _BY_GUIDELINES.get(relation, _FOR_MOST)

    def follow(self, tree: Tree, link: Link) -> Iterator[Link]:
        """The edges that are one move away from `link`."""
        for move in self.of(link.relation):
            for target in move.targets(tree, link):
                if moved := take(tree, link, move, target):
                    yield moved


def take(tree: Tree, link: Link, move: Move, target: int) -> Link | None:
    """The edge that results from moving an end of `link` to `target`, if that can be one."""
    if target in (link.head, link.dependent):
        return None
    if move.end == "head":
        head, dependent, start = target, link.dependent, link.head
    else:
        head, dependent, start = link.head, target, link.dependent
    if start == ROOT:  # only the root heads a `root` edge
        return None
    via = start if tree.heads[start] == target else target
    return Link(head, dependent, link.label, move.kind, link, via, relative=link.relative)


def possible_moves(tree: Tree, link: Link) -> Iterator[Move]:
    """Every move that the tree allows an edge."""
    for end, node in zip(ENDS, (link.head, link.dependent), strict=True):
        yield from (Move(end, "down", step) for step in tree.children[node])
        if tree.relations[node] == "conj" and end == "head":
            yield _SHARE_WITH_FELLOW
        elif node != ROOT:
            yield Move(end, "up", tree.relations[node])


_FOR_MOST = [_SHARE_HEAD, _SHARE_DEPENDENT, _SHARE_WITH_FELLOW]
_BY_GUIDELINES: dict[str, list[Move]] = {
    **{relation: [] for relation in _UNSHARED},
    **{relation: [*_FOR_MOST, _CONTROL] for relation in _CONTROLLERS},
    "case": [_SHARE_HEAD],
    "mark": [_SHARE_HEAD],
    "ref": [_SHARE_DEPENDENT],
    "root": [_SHARE_HEAD],
}

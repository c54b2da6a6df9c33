"""What the classifier is told about a proposed edge."""

from functools import lru_cache

from robertnlp_allennlp.enhancing.lexicon import Lexicon
from robertnlp_allennlp.enhancing.links import Link
from robertnlp_allennlp.enhancing.tree import SUBJECTS, Tree, parse_features

WORD = "word"  # opens the names of the features that hold a lemma or a treebank's own tag
_INFLECTION = ("Case", "Number", "Gender", "Person", "VerbForm", "Tense", "Mood", "Voice")
_TOLD = ("Case", "Number", "VerbForm", "Mood", "Voice", "Person", "PronType", "Polarity", "Poss")
_MOST_CHILDREN = 12


class Describer:
    """Names the features of the links of one tree.

    A link has three nodes that matter: its two ends, and the `old` end of its source that gave way
    to a `new` one. What is said about a node is worked out once.
    """

    def __init__(self, tree: Tree, lexicon: Lexicon) -> None:
        self._tree = tree
        self._lexicon = lexicon

    def __call__(self, link: Link) -> list[str]:
        tree, source = self._tree, link.source
        assert source is not None
        if link.dependent == source.dependent:
            old, new, kept = source.head, link.head, link.dependent
        elif link.head == source.head:
            old, new, kept = source.dependent, link.dependent, link.head
        else:
            old, new, kept = source.dependent, link.head, link.dependent
        if old == new:
            new = link.via
        kind, relation, verdict = link.kind, source.relation, link.verdict.name
        words, places = tree.words, tree.places
        here, there, place = places[old], places[new], places[kept]
        order = f"{kind} {here < there:d}{place < here:d}{place < there:d}"
        first, last = tree.span(new)
        start, end = tree.span(old)
        rivals = tree.children[link.head].get(link.relation, ())
        subjects = tree.dependents(old, *SUBJECTS)
        subject = places[subjects[0]] if subjects else None
        bare = f"{first == there:d}{last == there:d}"
        return [
            kind,
            f"verdict {verdict}",
            f"{kind} {verdict}",
            f"{kind} {relation}",
            f"{kind} {relation} {verdict}",
            f"{kind} after {source.kind}",
            f"{kind} {relation} after {source.kind} {source.relative is not None}",
            f"label {link.label}",
            f"source {source.label}",
            f"via {tree.labels[link.via]}",
            order,
            f"{order} {relation}",
            f"{order} bare {bare}",
            f"{order} {relation} bare {bare}",
            f"{order} outermost {place == start:d}{place == end:d}",
            f"{order} old bare {start == here:d}{end == here:d}",
            f"{order} subject {subject and (place < subject, subject < here)}"
            f" {bool(tree.dependents(new, *SUBJECTS))}",
            f"{order} rival {bool(rivals)}",
            f"{kind} {relation} rival {bool(rivals)}",
            f"rival alike {rivals and self._alike(rivals[0], link.dependent)}",
            f"{kind} tags {words[old].upos} {words[new].upos}",
            f"between {_size(there - here)}",
            f"from old {_size(place - here)}",
            f"from new {_size(place - there)}",
            f"{relation} object {self._lexicon.takes_object(tree, link.head)}",
            f"markers {self._alike(old, new)}",
            f"comma {self._comma_beside(kept, place < here)}",
            f"{WORD} {kind} {relation} old {tree.lemma(old)}",
            f"{WORD} {kind} kept {tree.lemma(kept)}",
            *_agreement("old", words[old].feats, words[new].feats),
            *_agreement("kept", words[kept].feats, words[new].feats),
            *self._node("old", old),
            *self._node("new", new),
            *self._node("kept", kept),
        ]

    def _alike(self, one: int, other: int) -> str:
        tree = self._tree
        markers = tree.marker(one), tree.marker(other)
        cases = tree.feature(one, "Case"), tree.feature(other, "Case")
        return f"{markers[0] == markers[1]:d}{bool(markers[1]):d}{cases[0] == cases[1]:d}"

    def _comma_beside(self, node: int, after: bool) -> bool:
        marks = self._tree.dependents(node, "punct")
        return bool(marks) and (marks[-1] > node if after else marks[0] < node)

    def _node(self, role: str, node: int) -> list[str]:
        if (role, node) not in self._tree.descriptions:
            tree, word = self._tree, self._tree.words[node]
            names = [
                f"{role} {word.upos}",
                f"{role} is {tree.relations[node]}",
                f"{WORD} {role} {tree.lemma(node)}",
                f"{WORD} {role} tag {(word.xpos or '')[:3]}",
                *_inflection(role, word.feats),
            ]
            for relation, children in tree.children[node].items():
                child, side = children[0], "<>"[tree.places[children[0]] > tree.places[node]]
                names.append(f"{role} has {tree.labels[child]}")
                names.append(f"{role} has {relation} {side}")
                if relation in ("cc", "mark", "case", "aux"):
                    names.append(f"{WORD} {role} {relation} {tree.lemma(child)}")
                elif relation == "punct":
                    names.append(f"{role} punct {tree.words[child].form[:1]} {side}")
            self._tree.descriptions[role, node] = names[: 4 * _MOST_CHILDREN]
        return self._tree.descriptions[role, node]


def _size(distance: float) -> int:
    """A distance's sign and rough size."""
    size = int(abs(distance))
    size = size if size < 4 else min(size.bit_length() + 1, 7)
    return size if distance > 0 else -size


@lru_cache(maxsize=8192)
def _inflection(role: str, feats: str | None) -> tuple[str, ...]:
    values = parse_features(feats)
    return tuple(f"{role} {name}={values[name]}" for name in _TOLD if name in values)


@lru_cache(maxsize=8192)
def _agreement(role: str, feats: str | None, others: str | None) -> tuple[str, ...]:
    one, other = parse_features(feats), parse_features(others)
    return tuple(
        f"{role} {name} agrees {one[name] == other[name]}"
        for name in _INFLECTION
        if name in one and name in other
    )

"""Relative clauses: the pronoun's `ref`, and the edge from inside the clause to its noun."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from robertnlp_allennlp.enhancing.lexicon import Lexicon, closed_class, is_among
from robertnlp_allennlp.enhancing.links import Kind, Link, Verdict
from robertnlp_allennlp.enhancing.tree import SUBJECTS, Tree
from robertnlp_allennlp.graphs.sentence import ROOT

_NO_PRONOUNS = ("case", "cc", "fixed", "flat", "goeswith", "punct", "aux", "cop", "root")
_AS_A_NOUN = {"advmod": "obl", "det": "nmod", "amod": "nmod"}
_MOST_STEPS = 12
_MOST_GAPS = 4


class Pronoun(NamedTuple):
    """The three decisions about a relative pronoun. One that is a predicate has no `antecedent`."""

    ref: Link
    own: Link
    antecedent: Link | None


def find_pronouns(tree: Tree, links: Sequence[Link], lexicon: Lexicon) -> Iterator[Pronoun]:
    """Each word that may be a relative pronoun. `links[node - 1]` is the tree's edge into it."""
    introduced: set[int] = set()
    for node in range(1, tree.size + 1):
        if tree.relations[node] in _NO_PRONOUNS:
            continue
        types = tree.feature(node, "PronType")
        is_taught = tree.words[node].form.lower() in lexicon.pronouns
        is_relative = "Rel" in types or _is_listed(tree, node, types in ("", "Int") or is_taught)
        if not (is_relative or is_taught or "Int" in types):
            continue
        clause, conjunct, embedded = _clause_above(tree, node)
        if not clause:
            continue
        subject = tree.dependents(conjunct, *SUBJECTS)[:1]
        opens = node <= tree.places[conjunct] and not (embedded and subject and subject[0] < node)
        is_marked = tree.labels[clause].endswith(":relcl")
        if tree.relations[node] == "mark" or conjunct in introduced:
            verdict = Verdict.NEVER
        elif not opens:
            verdict = Verdict.LIKELY if types == "Rel" else Verdict.NEVER
        elif is_relative and (is_marked or "mark" not in tree.children[clause] and types != "Int"):
            verdict = Verdict.ALWAYS
        else:
            verdict = Verdict.LIKELY if is_marked else Verdict.UNLIKELY
        if verdict.accepts:
            introduced.add(conjunct)
        yield _proposals(tree, links[node - 1], clause, verdict)


def _is_listed(tree: Tree, node: int, may_be_pronoun: bool) -> bool:
    """Whether some language has the word as a relative one. Its features may say otherwise."""
    return is_among(tree, node, closed_class("relative determiners")) or (
        may_be_pronoun
        and tree.relations[node] != "det"
        and is_among(tree, node, closed_class("relative pronouns"))
    )


def _is_modifier_clause(tree: Tree, node: int) -> bool:
    is_one = tree.relations[node] == "acl" or tree.labels[node].endswith(":relcl")
    return is_one and tree.heads[node] != ROOT


def _clause_above(tree: Tree, node: int) -> tuple[int, int, bool]:
    """The nearest modifier clause, its conjunct with `node`, and whether a clause lies between."""
    conjunct, embedded = node, False
    for _ in range(_MOST_STEPS):
        if node == ROOT:
            break
        if _is_modifier_clause(tree, node):
            return node, conjunct, embedded
        if tree.relations[node] != "conj":
            embedded = embedded or tree.relations[node] in ("ccomp", "xcomp", "advcl", "parataxis")
            conjunct = tree.heads[node]
        node = tree.heads[node]
    return ROOT, ROOT, False


def _proposals(tree: Tree, edge: Link, clause: int, verdict: Verdict) -> Pronoun:
    noun, pronoun = tree.heads[clause], edge.dependent
    ref = Link(noun, pronoun, "ref", Kind.REF, edge, clause, verdict)
    if pronoun == clause:
        return Pronoun(ref, Link(noun, pronoun, edge.label, Kind.PRONOUN, edge, clause), None)
    opposite = Verdict(Verdict.ALWAYS.value - verdict.value)
    own = Link(edge.head, pronoun, edge.label, Kind.PRONOUN, edge, clause, opposite)
    label = _AS_A_NOUN.get(edge.relation, edge.label)
    if label == "nmod" and (edge.label.endswith(":poss") or tree.lemma(pronoun) == "whose"):
        label = "nmod:poss"
    antecedent = Link(edge.head, noun, label, Kind.ANTECEDENT, edge, clause, verdict)
    antecedent.relative = antecedent
    return Pronoun(ref, own, antecedent)


def find_gaps(tree: Tree, links: Sequence[Link], introduced: set[int]) -> Iterator[Link]:
    """The places that a noun may have in its clauses, other than those `introduced` by pronouns."""
    for clause in range(1, len(tree.words)):
        if clause in introduced or not _is_modifier_clause(tree, clause):
            continue
        predicates = [clause]
        while len(predicates) < _MOST_GAPS and (
            inner := tree.dependents(predicates[-1], "xcomp", "ccomp")
        ):
            predicates.append(inner[0])
        likeliest, label = _likeliest_gap(tree, predicates)
        for predicate in dict.fromkeys([*predicates, likeliest]):
            if not tree.labels[clause].endswith(":relcl"):
                verdict = Verdict.NEVER
            else:
                verdict = Verdict.LIKELY if predicate == likeliest else Verdict.UNLIKELY
            role = label if predicate == likeliest else "obj"
            edge = links[clause - 1]
            gap = Link(predicate, edge.head, role, Kind.GAP, edge, predicate, verdict)
            gap.relative = gap
            yield gap


def _likeliest_gap(tree: Tree, predicates: list[int]) -> tuple[int, str]:
    """Which of a clause's nested predicates lacks a dependent, and by what relation."""
    for predicate in predicates:
        for host in (predicate, *tree.dependents(predicate, "obj")[:1]):
            for node in tree.dependents(host, "obl", "nmod")[-1:]:
                if tree.words[node].upos == "ADP" and not tree.children[node]:
                    return host, tree.relations[node]
    for predicate in predicates:
        if tree.relations[predicate] != "xcomp" and not tree.dependents(predicate, *SUBJECTS):
            return predicate, "nsubj:pass" if tree.passive_subtype(predicate) else "nsubj"
    for predicate in reversed(predicates):
        is_active = tree.words[predicate].upos == "VERB" and not tree.passive_subtype(predicate)
        if is_active and "obj" not in tree.children[predicate]:
            return predicate, "obj"
    return predicates[0], "obl"

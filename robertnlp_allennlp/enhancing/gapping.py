"""Elided predicates: an empty node for each word that heads an `orphan`."""

from collections.abc import Iterator
from dataclasses import replace

from robertnlp_allennlp.enhancing.links import Kind, Link, Verdict
from robertnlp_allennlp.enhancing.tree import SUBJECTS, Tree
from robertnlp_allennlp.graphs.sentence import ROOT

_REMNANTS = ("nsubj", "obj", "iobj", "obl", "advmod", "csubj", "xcomp", "ccomp", "advcl", "nmod")
_ONLY_ONE = ("nsubj", "obj", "iobj", "csubj", "xcomp", "ccomp")
_OF_THE_CLAUSE = ("cc", "mark", "aux", "cop", "expl", "nsubj", "discourse", "vocative")
_PERHAPS_OF_THE_CLAUSE = ("punct", "parataxis", "advcl")
_BY_TAG = {"ADV": "advmod", "PART": "advmod", "VERB": "advcl", "ADJ": "xcomp", "AUX": "aux"}
_NOMINAL = ("NOUN", "PROPN", "PRON", "NUM", "DET", "SYM", "X")
_MOST_STEPS = 4


def restore_predicates(tree: Tree) -> list[Link]:
    """Add the elided predicates to the tree, and propose the dependents of each."""
    promoted = [node for node in range(1, tree.size + 1) if "orphan" in tree.children[node]]
    if not promoted:
        return []
    predicates = {node: tree.insert_above(node) for node in promoted}
    models = {node: _overt_predicate(tree, predicate) for node, predicate in predicates.items()}
    tree.index()
    links: list[Link] = []
    for node, predicate in predicates.items():
        if tree.words[models[node]].upos in ("VERB", "AUX"):
            tree.words[predicate] = replace(tree.words[models[node]])
        links += _remnants(tree, node, models[node])
        links += _other_dependents(tree, node)
    return links


def _overt_predicate(tree: Tree, predicate: int) -> int:
    """The word that the elided predicate repeats, or the root if the sentence shows none."""
    node = tree.heads[predicate]
    for _ in range(_MOST_STEPS):
        if node <= tree.size and tree.heads[node] <= tree.size:
            return node
        node = tree.heads[node]
    return ROOT


def _remnants(tree: Tree, promoted: int, model: int) -> Iterator[Link]:
    """Each remnant takes the relation of the overt predicate's dependent that is most like it."""
    predicate = tree.heads[promoted]
    remnants = [promoted, *tree.children[promoted]["orphan"]]
    below = tree.dependents(model, "xcomp")[:1]
    counterparts = [
        node
        for head in (model, *below)
        for relation in _REMNANTS
        for node in tree.dependents(head, relation)[:_MOST_STEPS]
        if node <= tree.size and node not in below
    ]
    counterparts.sort()  # of two that are equally alike, the earlier goes to the earlier remnant
    counterparts += [*below, model] if below or "cop" in tree.children[model] else []
    # With more bare nouns among them than the overt predicate has objects, one is a subject.
    bare = sum(tree.words[node].upos not in _BY_TAG and not tree.marker(node) for node in remnants)
    has_subject = bare > sum(tree.relations[node] in ("obj", "iobj") for node in counterparts)
    taken: set[str] = set()
    for remnant in remnants:
        is_promoted = remnant == promoted
        free = [node for node in counterparts if tree.relations[node] not in taken]
        scores = {node: _likeness(tree, remnant, node) for node in free}
        for node in free:  # a subject would have been the one to stand in
            if tree.relations[node] in SUBJECTS and scores[node] > 0:
                scores[node] = scores[node] + has_subject - 0.1 if is_promoted else scores[node] / 4
        best = max(free, key=scores.__getitem__, default=ROOT)
        if best and best != model and scores[best] > 0:
            label, verdict = tree.labels[best], Verdict.ALWAYS
            counterparts.remove(best)
        else:
            label, verdict = _guess(tree, remnant, taken, is_promoted), Verdict.LIKELY
        source = Link(tree.heads[remnant], remnant, tree.labels[remnant])
        link = Link(predicate, remnant, label, Kind.REMNANT, source, promoted, verdict)
        if link.relation in _ONLY_ONE:
            taken.update(SUBJECTS if link.relation in SUBJECTS else [link.relation])
        yield link


def _likeness(tree: Tree, remnant: int, other: int) -> float:
    """Positive if the two could have one relation, and the higher the more they are alike."""
    tags = tree.words[remnant].upos, tree.words[other].upos
    markers = tree.marker(remnant), tree.marker(other)
    cases = tree.feature(remnant, "Case"), tree.feature(other, "Case")
    if bool(markers[0]) != bool(markers[1]):
        return 0
    score = 2.0 if tags[0] == tags[1] else 1.5 if set(tags) <= set(_NOMINAL) else -1.0
    if markers[0] and markers[0] == markers[1]:
        score += 2
    if all(cases):
        score += 2 if cases[0] == cases[1] else -0.5 if markers[0] else -2
    if tree.lemma(remnant) == tree.lemma(other):
        score += 1
    return score


def _guess(tree: Tree, remnant: int, taken: set[str], is_promoted: bool) -> str:
    """The relation of a remnant that has no counterpart."""
    tag, case = tree.words[remnant].upos, tree.feature(remnant, "Case")
    if "case" in tree.children[remnant]:
        return "obl"
    if "mark" in tree.children[remnant]:
        return "advcl"
    if tag in _BY_TAG:
        return _BY_TAG[tag]
    if "nsubj" not in taken and (case == "Nom" or is_promoted and not case):
        return "nsubj"
    return "obj" if "obj" not in taken and case in ("", "Nom", "Acc", "Par") else "obl"


def _other_dependents(tree: Tree, promoted: int) -> Iterator[Link]:
    """The promoted word's dependents that are no orphans: they may be the clause's, or its own."""
    predicate = tree.heads[promoted]
    last = max(tree.places[node] for node in tree.children[promoted]["orphan"])
    for relation, nodes in tree.children[promoted].items():
        for node in nodes if relation != "orphan" else ():
            outside = tree.places[node] > max(last, promoted)
            opens = node < promoted and tree.words[node].form in (",", ";")
            is_clause = relation == "conj" and (outside or node > tree.size)
            if relation in _OF_THE_CLAUSE or opens or is_clause:
                verdict = Verdict.ALWAYS
            elif relation in _PERHAPS_OF_THE_CLAUSE:
                verdict = Verdict.LIKELY
            else:
                verdict = Verdict.UNLIKELY if outside or relation == "advmod" else Verdict.NEVER
            source = Link(promoted, node, tree.labels[node])
            yield Link(predicate, node, tree.labels[node], Kind.LIFTED, source, promoted, verdict)

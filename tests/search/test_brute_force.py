"""Random patterns on random graphs, against a matcher that tries every node for every name.

The graphs have cycles, loops, parallel edges and empty nodes. The reference shares no code with
the search: it defines each relation by a formula over two nodes.
"""

import random
import re
from itertools import count, product
from typing import NamedTuple

import pytest

from robertnlp_allennlp import Edge, EmptyNodeId, Pattern, Sentence, Word

LABELS = ["a", "b", "a:x"]
LABEL_TESTS = {"": ".*", "%": ".*", "a": "a", "b": "b", "a:x": "a:x", "/a.*/": "a.*"}
DESCRIPTIONS = {
    "{word:p}": lambda word, _: word.form == "p",
    "{word:/p|q/}": lambda word, _: word.form in "pq",
    "!{word:q}": lambda word, _: word.form != "q",
    "{word!:p;Case:Nom}": lambda word, _: word.form != "p" and word.feats == "Case=Nom",
    "{morphofeatures:{Case!:Nom}}": lambda word, _: word.feats != "Case=Nom",
    "{Case?:Acc}": lambda word, _: word.feats != "Case=Nom",
    "[{word:r}|{Case:Acc}]": lambda word, _: word.form == "r" or word.feats == "Case=Acc",
    "{$}": lambda word, edges: any(e.head == 0 and e.dependent == word.id for e in edges),
    "!{#}": lambda word, _: type(word.id) is int,
    "{#}": lambda word, _: type(word.id) is not int,
    "{}": lambda *_: True,
}
LABELLED = [">", "<", ">++", ">--", "<++", "<--", "<>", ">>", "<<", "2,3>>", "1,2<<", "3,3<<"]
UNLABELLED = ["==", ".", "-", "..", "--", "$+", "$-", "$++", "$--"]


def random_sentence(rng):
    def word(id):
        return Word(id, rng.choice("pqr"), feats=rng.choice([None, "Case=Nom", "Case=Acc"]))

    size = rng.randint(1, 5)
    words = [word(number) for number in range(1, size + 1)]
    empty = [word(EmptyNodeId(at, 1)) for at in range(size + 1) if rng.random() < 0.15]
    ids = [node.id for node in words + empty]
    triples = [*product([0, *ids], ids, LABELS)]
    edges = rng.sample(triples, rng.randint(1, 2 * len(ids)))
    return Sentence(words, [Edge(*each) for each in edges], empty)


def place(node):
    return node if type(node) is int else node.after + 0.5


def is_related(sentence, symbol, label, a, b):
    edges = [(e.head, e.dependent, e.label) for e in sentence.edges if e.head != 0]
    if "<" in symbol:
        turned = [(end, start, name) for start, end, name in edges]
        edges = edges + turned if symbol == "<>" else turned
    last = {start for start, end, name in edges if end == b and re.fullmatch(label, name)}
    if symbol.endswith((">>", "<<")):
        least, most = map(int, (symbol[:-2] or "1,12").split(","))
        levels = [{a}]
        while len(levels) < most:
            levels.append({end for start, end, _ in edges if start in levels[-1]})
        return a != b and any(level & last for level in levels[least - 1 :])
    if symbol in ("==", ">", "<", "<>"):
        return a == b if symbol == "==" else a in last
    left, right = (place(b), place(a)) if symbol.endswith("-") else (place(a), place(b))
    if symbol[0] in "<>":
        return left < right and a in last
    if symbol[0] == "$":
        heads = [{start for start, end, _ in edges if end == node} for node in (a, b)]
        if not heads[0] & heads[1]:
            return False
    is_apart = any(left < word.id < right for word in sentence.words)
    return left < right and (len(symbol.removeprefix("$")) == 2 or not is_apart)


class Part(NamedTuple):
    """A pattern's text, and what gives every naming with which it holds at a node."""

    text: str
    namings: object


def random_node(rng, names, depth):
    description = rng.choice([*DESCRIPTIONS, *["{}"] * 8])
    name = names and f"n{next(names)}"
    inner = depth and random_relations(rng, names, depth)

    def namings(sentence, word):
        if not DESCRIPTIONS[description](word, sentence.edges):
            return []
        below = inner.namings(sentence, word) if inner else [{}]
        return [each | ({name: word.id} if name else {}) for each in below]

    text = f"{description}={name}" if name else description
    return Part(f"({text} {inner.text})" if inner else text, namings)


def random_relations(rng, names, depth):
    kind = rng.choice(["step", "step", "&", "", "|", "!", "?"]) if depth > 1 else "step"
    if kind == "step":
        return random_step(rng, names, depth)
    one = random_relations(rng, None if kind == "!" else names, depth - 1)
    if kind == "!":
        return Part(f"![{one.text}]", lambda *at: [] if one.namings(*at) else [{}])
    if kind == "?":
        return Part(f"?[{one.text}]", lambda *at: one.namings(*at) or [{}])
    other = random_relations(rng, names, depth - 1)
    text = f"[{one.text} {kind} {other.text}]"
    if kind == "|":
        return Part(text, lambda *at: one.namings(*at) + other.namings(*at))
    return Part(text, lambda *at: [a | b for a, b in product(one.namings(*at), other.namings(*at))])


def random_step(rng, names, depth):
    symbol = rng.choice(LABELLED + UNLABELLED)
    label = rng.choice([*LABEL_TESTS]) if symbol in LABELLED else ""
    target = random_node(rng, names, rng.randrange(depth))

    def namings(sentence, word):
        return [
            each
            for other in sentence.words + sentence.empty_nodes
            if is_related(sentence, symbol, LABEL_TESTS[label], word.id, other.id)
            for each in target.namings(sentence, other)
        ]

    return Part(f"{symbol}{label} {target.text}", namings)


@pytest.mark.parametrize("seed", range(4))
def test_the_matches_are_those_of_brute_force_each_once(seed):
    rng, with_matches = random.Random(seed), 0
    sentences = [random_sentence(rng) for _ in range(60)]
    for _ in range(250):
        part = random_node(rng, count(), rng.randint(1, 3))
        pattern = Pattern(part.text)
        for sentence in rng.sample(sentences, 8):
            expected = {
                frozenset(each.items())
                for word in sentence.words + sentence.empty_nodes
                for each in part.namings(sentence, word)
            }
            found = [frozenset(match.nodes.items()) for match in pattern.matches(sentence)]
            assert (set(found), len(found)) == (expected, len(expected)), (part.text, sentence)
            with_matches += bool(found)
    assert 400 < with_matches < 1600  # of 2,000, so that neither outcome is rare


@pytest.mark.parametrize("symbol", LABELLED + UNLABELLED)
def test_a_repeated_name_is_the_same_node(symbol):
    rng, total = random.Random(symbol), 0
    pattern = Pattern(f"{{}}=a > {{}}=b : {{}}=a !{symbol} {{}}=b")
    for sentence in (random_sentence(rng) for _ in range(60)):
        pairs = {(edge.head, edge.dependent) for edge in sentence.edges if edge.head != 0}
        expected = {pair for pair in pairs if not is_related(sentence, symbol, ".*", *pair)}
        assert {
            (each.nodes["a"], each.nodes["b"]) for each in pattern.matches(sentence)
        } == expected
        total += len(pairs)
    assert total > 100

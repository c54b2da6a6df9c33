"""Any valid tree gives a valid graph that agrees with it, at a cost near linear."""

import gc
import time

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from robertnlp_allennlp import Sentence, Word
from robertnlp_allennlp.graphs.metadata import with_metadata
from robertnlp_allennlp.graphs.relations import base_relation

RELATIONS = [
    *["conj", "xcomp", "acl:relcl", "orphan", "nsubj", "obj"] * 3,
    *("nsubj:pass", "csubj", "iobj", "obl", "obl:arg", "nmod", "nmod:poss", "ccomp", "advcl"),
    *("acl", "advcl:relcl", "case", "mark", "cc", "fixed", "aux:pass", "cop", "det", "advmod"),
    *("amod", "appos", "parataxis", "expl", "punct", "flat", "dep"),
]
WORDS = st.tuples(
    st.sampled_from(["who", "that", "whose", "on", "and", "promise", "sell", ",", "3", "Ünï", "_"]),
    st.sampled_from(["VERB", "NOUN", "PRON", "ADP", "ADV", None]),
    st.sampled_from([None, "PronType=Rel", "Case=Dat", "Case=Acc,Gen|Number=Sing", "Voice=Pass"]),
    st.sampled_from(RELATIONS),
)


@st.composite
def trees(draw):
    rows = draw(st.lists(WORDS, min_size=1, max_size=14))
    order = draw(st.permutations(range(1, len(rows) + 1)))
    words = [
        Word(number, form, upos=upos, feats=feats, deprel=relation)
        for number, (form, upos, feats, relation) in enumerate(rows, 1)
    ]
    words[order[0] - 1].head, words[order[0] - 1].deprel = 0, "root"
    for rank, number in enumerate(order[1:], 1):
        words[number - 1].head = order[draw(st.integers(0, rank - 1))]
    return Sentence(words)


def assert_agrees(sentence):
    """Each edge of the tree is there, unless `ref` or an empty node has taken its place."""
    edges = {(edge.head, edge.dependent, base_relation(edge.label)) for edge in sentence.edges}
    assert len(edges) == len(sentence.edges)
    replaced = {node for head, node, name in edges if name == "ref" or not isinstance(head, int)}
    promoted = {word.head for word in sentence.words if word.deprel == "orphan"}
    for word in sentence.words:
        assert (word.head, word.id, base_relation(word.deprel)) in edges or word.id in replaced
    assert len(sentence.empty_nodes) == len(promoted)
    assert all(0 <= edge.probability <= 1 and "[" not in edge.label for edge in sentence.edges)


def as_valid_text(sentences):
    for sentence in sentences:
        for word in sentence.words:
            word.upos = word.upos or "X"
    return "".join(sentence.to_conllu() for sentence in with_metadata(sentences))


@pytest.mark.parametrize("name", ["universal", "english", "fitted"])
@settings(max_examples=30)
@given(sentences=st.lists(trees(), min_size=5, max_size=5))
def test_any_tree_gives_a_valid_graph_that_agrees_with_it(makers, validate, name, sentences):
    results = list(makers[name](sentences))
    assert [result.words for result in results] == [sentence.words for sentence in sentences]
    assert results == [next(makers[name]([sentence])) for sentence in sentences]
    for result in results:
        assert_agrees(result)
    validate(as_valid_text(results))


SHAPES = {  # the head and the relation of each word but the first, which is the root
    "conjuncts": lambda n: (1, "nsubj" if n == 2 else "conj"),
    "subjects of conjuncts": lambda n: (1, "nsubj") if n == 2 else (1 + n % 2, "conj"),
    "dependents of conjuncts": lambda n: (1, "obl" if n % 2 else "conj"),
    "nested conjuncts": lambda n: (max(n - 2, 1), "conj") if n % 2 else (n - 1, "obj"),
    "open complements": lambda n: (1, "nsubj") if n == 2 else (n - 1 - (n == 3), "xcomp"),
    "relative clauses": lambda n: (max(n - 2, 1), "acl:relcl") if n % 2 else (n + 1, "nsubj"),
    "gapped clauses": lambda n: (n - 1, "orphan") if n % 2 else (1, "conj"),
    "nested orphans": lambda n: (n - 1, "orphan"),
    "orphans": lambda n: (1, "orphan"),
}


@pytest.mark.parametrize("name", ["universal", "english"])
@pytest.mark.parametrize("shape", SHAPES)
def test_a_huge_tree_costs_about_as_much_for_a_word_as_a_large_one(makers, name, shape):
    seconds = []
    for size in (249, 1999):
        edges = [(0, "root"), *map(SHAPES[shape], range(2, size + 1))]
        words = [
            Word(n, "that", None, "VERB", None, None, *edge) for n, edge in enumerate(edges, 1)
        ]
        gc.collect()  # or a pause to walk what other tests have loaded may fall into the timing
        start = time.process_time()
        (result,) = makers[name]([Sentence(words)])
        seconds.append(time.process_time() - start)
        assert len(result.edges) < 20 * size
        assert_agrees(result)
    assert seconds[1] < 24 * seconds[0] + 0.5

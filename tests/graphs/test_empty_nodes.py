import copy
import itertools

import networkx
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from robertnlp_allennlp.errors import Origin, UserError
from robertnlp_allennlp.graphs.conllu_format import read_conllu
from robertnlp_allennlp.graphs.empty_nodes import collapse, expand
from robertnlp_allennlp.graphs.sentence import Edge, EmptyNodeId, MultiwordToken, Sentence, Word


def triples(edges):
    return sorted((edge.head, edge.dependent, edge.label) for edge in edges)


def dependents(sentence):
    """For each empty node, the words that depend on it."""
    return {
        str(node.id): sorted(
            edge.dependent
            for edge in sentence.edges
            if edge.head == node.id and isinstance(edge.dependent, int)
        )
        for node in sentence.empty_nodes
    }


def heads(sentence, node):
    return sorted(f"{e.head}:{e.label}" for e in sentence.edges if str(e.dependent) == node)


def with_paths(text, deps):
    """`deps` has each word's DEPS, separated by spaces."""
    sentence = Sentence.from_forms(text.split())
    for word, cell in enumerate(deps.split(), 1):
        for item in cell.split("|"):
            head, _, label = item.partition(":")
            sentence.edges.append(Edge(int(head), word, label))
    return sentence


def expanded(sentence):
    result = copy.deepcopy(sentence)
    result.edges, result.empty_nodes = collapse(result), []
    expand(result)
    assert not any(">" in edge.label for edge in result.edges)
    assert triples(collapse(result)) == triples(collapse(sentence))
    return result


@pytest.fixture(scope="module")
def two_gaps(fixtures):
    return next(s for s in read_conllu(fixtures / "train.conllu") if len(s.empty_nodes) == 2)


def test_collapse_joins_labels_and_keeps_the_sentence(two_gaps):
    before = copy.deepcopy(two_gaps)
    assert [edge for edge in triples(collapse(two_gaps)) if edge[1] in (3, 5, 9)] == [
        (2, 3, "obj"),
        (2, 5, "conj:and>nsubj"),
        (2, 9, "conj:and>obj"),
    ]
    assert two_gaps == before


NODES = [1, 2, 3, *(EmptyNodeId(1, number) for number in (1, 2, 3))]


@given(st.sets(st.tuples(st.sampled_from([0, *NODES]), st.sampled_from(NODES)), max_size=20))
def test_collapse_finds_the_simple_paths_that_networkx_does(pairs):
    sentence = Sentence.from_forms(["a", "b", "c"])
    sentence.empty_nodes = [Word(node, "_") for node in NODES[3:]]
    sentence.edges = [Edge(head, node, f"to{node}") for head, node in pairs]
    graph = networkx.DiGraph()
    graph.add_nodes_from(itertools.product(["from", "to"], range(4)))
    for head, node in pairs:
        ends = ("from", head), ("to", node)
        graph.add_edge(*(end if isinstance(end[1], int) else ("empty", end[1]) for end in ends))
    assert triples(collapse(sentence)) == sorted(
        (head, word, ">".join(f"to{node}" for _, node in path[1:]))
        for head, word in itertools.product(range(4), range(1, 4))
        for path in networkx.all_simple_paths(graph, ("from", head), ("to", word))
    )


def test_exponentially_many_paths_are_refused():
    nodes = [EmptyNodeId(1, number) for number in range(1, 41)]
    sentence = Sentence.from_forms(["a"], origin=Origin("dense.conllu", 7))
    sentence.empty_nodes = [Word(node, "_") for node in nodes]
    sentence.edges = [Edge(*pair, "dep") for pair in itertools.combinations([0, *nodes, 1], 2)]
    with pytest.raises(UserError, match="dense.conllu, line 7: too many paths"):
        collapse(sentence)


def test_collapse_matches_the_shared_tasks_script_and_expand_finds_the_nodes(ud_root):
    references = sorted(ud_root.glob("collapsed/*-dev.collapsed.conllu"))
    if not references:
        pytest.skip("UD_ROOT has no collapsed/ folder")
    nodes = recovered = 0
    for reference in references:
        (original,) = ud_root.glob(f"UD_*/{reference.name.replace('.collapsed', '')}")
        for sentence, flat in zip(read_conllu(original), read_conllu(reference), strict=True):
            assert triples(collapse(sentence)) == triples(flat.edges), sentence.origin
            if sentence.empty_nodes:
                found = list(dependents(expanded(sentence)).values())
                wanted = [words for words in dependents(sentence).values() if words]
                nodes += len(wanted)
                recovered += sum(words in found for words in wanted)
    assert recovered > 0.98 * nodes > 0


@pytest.mark.parametrize("has_tree", [True, False])
def test_two_predicates_under_one_head_get_a_node_each(two_gaps, has_tree):
    sentence = copy.deepcopy(two_gaps)
    for word in [] if has_tree else sentence.words:
        word.head = word.deprel = None
    assert dependents(expanded(sentence)) == {"5.1": [4, 5, 6], "8.1": [7, 8, 9]}


def test_the_tree_separates_clauses_and_a_shared_subject_joins_both():
    sentence = with_paths(
        "Ada went north today , south later and west never",
        "2:nsubj|2:conj:[cc]>nsubj 0:root 2:advmod 2:obl 2:conj:[cc]>punct 2:conj:[cc]>advmod "
        "2:conj:[cc]>obl 2:conj:[cc]>cc 2:conj:[cc]>advmod 2:conj:[cc]>obl",
    )
    tree = "2:nsubj 0:root 2:advmod 2:obl 6:punct 2:conj 6:orphan 9:cc 2:conj 9:orphan"
    for word, item in zip(sentence.words, tree.split(), strict=True):
        word.head, word.deprel = int(item[0]), item[2:]
    assert dependents(expanded(sentence)) == {"5.1": [1, 5, 6, 7], "8.1": [1, 8, 9, 10]}


def test_one_node_can_have_several_heads():
    both = "0:root>{0}|2:conj>{0}".format
    deps = f"2:nsubj 0:root {both('cc')} {both('nsubj')} {both('obj')}"
    sentence = expanded(with_paths("Ada sings and Ben jazz", deps))
    assert dependents(sentence) == {"4.1": [3, 4, 5]}
    assert heads(sentence, "4.1") == ["0:root", "2:conj"]


def test_a_longer_path_goes_through_two_nodes():
    deps = "0:root>obj 0:root>conj>cc 0:root>conj>nsubj"
    sentence = expanded(with_paths("Tea and you", deps))
    assert dependents(sentence) == {"0.1": [1], "3.1": [2, 3]}
    assert heads(sentence, "3.1") == ["0.1:conj"]


def test_a_node_is_never_put_inside_a_token():
    sentence = with_paths("I 'd tea", "0:root>nsubj 0:root>aux 0:root>obj")
    sentence.multiword_tokens = [MultiwordToken(1, 2, "I'd")]
    assert dependents(expanded(sentence)) == {"2.1": [1, 2, 3]}


@pytest.mark.parametrize(("length", "counts"), [(12, [0, 3, 9]), (27, [9, 9, 9]), (30, [10] * 3)])
def test_crowded_nodes_spread_out(length, counts):
    sentence = expanded(with_paths("Go me", f"0:root 1:{'conj>' * length}nsubj"))
    places = [node.id.after for node in sentence.empty_nodes]
    assert [places.count(place) for place in range(3)] == counts


def test_probabilities_survive():
    sentence = with_paths("Me too", "0:root>nsubj 0:root>advmod")
    sentence.edges[0].probability, sentence.edges[1].probability = 0.9, 0.6
    result = expanded(sentence)
    assert {edge.label: edge.probability for edge in result.edges} == {
        "root": 0.9,
        "nsubj": 0.9,
        "advmod": 0.6,
    }
    assert {edge.dependent: edge.probability for edge in collapse(result)} == {1: 0.9, 2: 0.6}


def test_a_sentence_without_paths_is_left_alone(two_gaps):
    sentence = copy.deepcopy(two_gaps)
    expand(sentence)
    assert sentence == two_gaps


@st.composite
def predictions(draw):
    """A connected graph without loops, and a basic tree that need not agree with it."""
    size = draw(st.integers(1, 8))
    sentence = Sentence.from_forms(["w"] * size)
    relations = st.sampled_from(["conj", "nsubj", "obj", "cc", "punct", "obl:in", "orphan"])
    order = draw(st.permutations(range(1, size + 1)))
    found = set()
    for index, number in enumerate(order):
        word = sentence.words[number - 1]
        word.upos, word.head = "X", draw(st.sampled_from(order[:index] or [0]))
        word.deprel = draw(relations).partition(":")[0] if word.head else "root"
        connecting = draw(st.sampled_from([0, *order[:index]]))
        for head in {connecting, *draw(st.lists(st.integers(0, size), max_size=2))} - {number}:
            for _ in range(draw(st.integers(1, 2))):
                stem = draw(st.sampled_from(["conj", "advcl"])) if head else "root"
                found.add((head, number, ">".join([stem, *draw(st.lists(relations, max_size=3))])))
    sentence.edges = [Edge(*triple) for triple in sorted(found)]
    if size > 2 and draw(st.booleans()):
        sentence.multiword_tokens = [MultiwordToken(2, 3, "ww")]
    return sentence


def test_any_paths_expand_to_valid_conllu_and_collapse_back(validate):
    blocks = []

    @settings(max_examples=200)
    @given(predictions())
    def collect(sentence):
        sentence.comments = [f"# sent_id = {len(blocks)}", f"# text = {sentence.text}"]
        blocks.append(expanded(sentence).to_conllu())

    collect()
    validate("".join(blocks))  # once, since the validator is slow to start


@given(predictions(), st.data())
def test_a_basic_tree_with_cycles_does_no_harm(sentence, data):
    for word in sentence.words:
        word.head = data.draw(st.integers(0, len(sentence.words)))
    assert triples(collapse(expanded(sentence))) == triples(sentence.edges)

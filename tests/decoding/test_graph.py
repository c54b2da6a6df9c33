from collections import Counter
from dataclasses import asdict

import networkx
import numpy as np
import pytest

from robertnlp_allennlp.decoding.constraints import PAPER_UNSHARED, Constraints
from robertnlp_allennlp.decoding.edge_labels import FIXED_CLASSES, PATH, BestEdges, best_edges
from robertnlp_allennlp.decoding.graph import GraphDecoder
from robertnlp_allennlp.decoding.inventory import Inventory
from robertnlp_allennlp.decoding.scores import GraphScores, PathScores
from robertnlp_allennlp.decoding.settings import DecoderSettings, check_settings, overridden
from robertnlp_allennlp.decoding.tagset import Tagset
from robertnlp_allennlp.decoding.tree import decode_tree
from robertnlp_allennlp.errors import UserError
from robertnlp_allennlp.graphs.conllu_format import read_conllu
from robertnlp_allennlp.graphs.empty_nodes import collapse, expand
from robertnlp_allennlp.graphs.metadata import with_metadata
from robertnlp_allennlp.graphs.sentence import Sentence
from robertnlp_allennlp.model.style import Style

LABELS = (*FIXED_CLASSES, "cc", "conj:[cc]", "nsubj", "obl:[case]", "case", "punct", "flat:name")
STEMS, STEPS = ("conj:[cc]", "conj:[cc]>xcomp", "root"), ("cc", "nsubj", "obl:[case]")
INVENTORY = Inventory(edges=LABELS, stems=STEMS, steps=STEPS)
PAPER = overridden(DecoderSettings(), {"preset": "paper"})
LEARNED = Constraints(several_roots=True, unshared=("case", "punct"))


def decoder_of(settings, inventory):
    return GraphDecoder(
        inventory=inventory, tagset=Tagset(), constraints=LEARNED, settings=settings
    )


def scores_of(probabilities, arcs=None, paths=None):
    size, allowed = len(probabilities), np.ones((1, len(LABELS)), bool)
    allowed[0, PATH] = paths is not None
    return GraphScores(
        BestEdges(*(each[0] for each in best_edges(np.float32([probabilities]), allowed))),
        np.full((size, size), -np.inf, np.float32) if arcs is None else arcs,
        paths,
    )


def decode(words, cells, settings=PAPER, arcs=None):
    """`cells` gives some pairs a label and its probability. The rest belongs to no edge."""
    probabilities = np.zeros((words + 1, words + 1, len(LABELS)))
    for (head, dependent), (label, probability) in cells.items():
        probabilities[head, dependent, LABELS.index(label)] = probability
    probabilities[..., 0] = 1 - probabilities.sum(-1)
    decoder = decoder_of(settings, INVENTORY)
    edges = decoder(scores_of(probabilities, arcs))
    return {(edge.head, edge.dependent, edge.label) for edge in edges}


def test_the_graph_is_the_union_of_best_labels_without_loops():
    cells = {(0, 1): ("root", 0.9), (1, 2): ("conj:[cc]", 0.6), (1, 3): ("nsubj", 0.8)}
    cells |= {(2, 3): ("nsubj", 0.7), (2, 2): ("nsubj", 0.9), (3, 1): ("nsubj", 0.4)}
    expected = {(0, 1, "root"), (1, 2, "conj:[cc]"), (1, 3, "nsubj"), (2, 3, "nsubj")}
    assert decode(3, cells) == expected


def test_the_paper_keeps_one_root_and_the_default_keeps_several():
    cells = {(0, 1): ("root", 0.7), (0, 2): ("root", 0.9), (2, 1): ("conj:[cc]", 0.2)}
    assert decode(2, cells) == {(0, 2, "root"), (2, 1, "conj:[cc]")}
    assert decode(2, cells, DecoderSettings()) == {(0, 1, "root"), (0, 2, "root")}


def test_a_loose_cycle_is_joined_by_the_most_confident_edge_into_it():
    cells = {(0, 1): ("root", 0.9), (2, 3): ("nsubj", 0.9), (3, 2): ("nsubj", 0.9)}
    cells |= {(1, 2): ("obl:[case]", 0.1), (1, 3): ("conj:[cc]", 0.3)}
    assert decode(3, cells) == {
        (0, 1, "root"),
        (2, 3, "nsubj"),
        (3, 2, "nsubj"),
        (1, 3, "conj:[cc]"),
    }


@pytest.mark.parametrize("label", ["punct", "cc", "flat:name"])
def test_superfluous_edges_go(label):
    cells = {
        (0, 1): ("root", 0.9),
        (1, 2): ("nsubj", 0.9),
        (1, 3): (label, 0.6),
        (2, 3): (label, 0.8),
    }
    assert decode(3, cells) == {(0, 1, "root"), (1, 2, "nsubj"), (2, 3, label)}


def test_the_tree_and_the_bias_tip_a_doubtful_edge():
    cells = {(0, 1): ("root", 0.9), (1, 2): ("nsubj", 0.9), (1, 3): ("nsubj", 0.9)}
    cells[2, 3] = ("nsubj", 0.4)
    arcs = np.full((4, 4), -np.inf, np.float32)
    arcs[2, 3] = 0
    assert (2, 3, "nsubj") not in decode(3, cells, PAPER, arcs)
    assert (2, 3, "nsubj") in decode(3, cells, DecoderSettings(tree_bonus=1, edge_bias=0), arcs)
    assert (2, 3, "nsubj") in decode(3, cells, DecoderSettings(tree_bonus=0, edge_bias=1))


@pytest.mark.parametrize(
    "settings", [DecoderSettings(), PAPER, DecoderSettings(several_roots=False)]
)
def test_any_scores_give_a_valid_graph(settings, fixtures, validate):
    style = Style.learn(list(read_conllu(fixtures / "train.conllu")), asdict(settings))
    decoder = decoder_of(settings, INVENTORY)
    random, sentences = np.random.default_rng(0), []
    for _ in range(120):
        size = int(random.choice([2, 3, 5, 9, 25]))
        logits = random.normal(size=(size, size, len(LABELS))) * random.choice([0, 1, 5])
        logits[..., random.choice([0, 0, 1, 2])] += random.choice([0, 3, 8, 300])
        probabilities = np.exp(logits) / np.exp(logits).sum(-1, keepdims=True)
        arcs, paths = random.normal(size=(size, size)) - 2, random.normal(size=(size, 2, 6))
        edges = decoder(
            scores_of(probabilities, arcs, PathScores(STEMS, STEPS, paths[0], paths[1:]))
        )

        graph = networkx.DiGraph((edge.head, edge.dependent) for edge in edges)
        assert networkx.descendants(graph, 0) == set(range(1, size))
        unshared = LEARNED.unshared if settings.learned_unshared else PAPER_UNSHARED
        alone = Counter(edge.dependent for edge in edges if edge.label.split(":")[0] in unshared)
        assert set(alone.values()) <= {1}
        roots = {">" in edge.label or -edge.dependent for edge in edges if edge.head == 0}
        assert settings.several_roots or len(roots) == 1

        sentence = Sentence.from_forms(
            random.choice(["In", "Ж", "½", "_", "é:"], size - 1).tolist()
        )
        for word, head in zip(sentence.words, decode_tree(arcs), strict=True):
            word.upos, word.head, word.deprel = "X", head, "dep" if head else "root"
        sentence.edges = list(edges)
        expand(sentence)
        assert triples(collapse(sentence)) == triples(edges)
        assert settings.empty_nodes or not sentence.empty_nodes
        sentences.append(sentence)
    style.relexicalizer(sentences)
    validate("".join(sentence.to_conllu() for sentence in with_metadata(sentences)))


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("size", [100, 1000])
def test_a_large_number_decides_without_overflowing(size):
    cells = {(0, 1): ("root", 0.9), (1, 2): ("nsubj", 0.9), (1, 3): ("nsubj", 0.9)}
    cells[2, 3] = ("nsubj", 1e-9)
    arcs = np.full((4, 4), -np.inf, np.float32)
    arcs[[0, 1, 2], [1, 2, 3]] = 0
    assert (2, 3, "nsubj") in decode(3, cells, DecoderSettings(tree_bonus=size), arcs)
    assert len(decode(3, cells, DecoderSettings(edge_bias=-size), arcs)) == 3


def triples(edges):
    return sorted((edge.head, edge.dependent, edge.label) for edge in edges)


@pytest.mark.parametrize(
    "change",
    [
        {"roots": True},
        {"several_roots": 1},
        {"preset": "x"},
        {"graph": "x"},
        {"tree_bonus": 1e9},
        {"edge_bias": float("nan")},
    ],
)
def test_a_wrong_setting_is_named(change):
    with pytest.raises(UserError, match=next(iter(change))):
        check_settings(change)

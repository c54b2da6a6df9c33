from itertools import product

import networkx
import numpy as np
import pytest

from robertnlp_allennlp.decoding.tree import decode_tree


def is_tree(heads):
    graph = networkx.DiGraph((head, word) for word, head in enumerate(heads, 1))
    return list(heads).count(0) == 1 and networkx.is_arborescence(graph)


def total(arcs, heads):
    return sum(float(arcs[head, word]) for word, head in enumerate(heads, 1))


@pytest.mark.parametrize("words", [1, 2, 3, 4])
def test_matches_brute_force(words):
    trees = [heads for heads in product(range(words + 1), repeat=words) if is_tree(heads)]
    for seed in range(40):
        arcs = np.random.default_rng(seed).normal(size=(words + 1,) * 2).astype(np.float32)
        assert tuple(decode_tree(arcs)) == max(trees, key=lambda heads: total(arcs, heads))


@pytest.mark.parametrize("seed", range(10))
def test_matches_networkx(seed):
    arcs = np.random.default_rng(seed).integers(0, 20, (25, 25)).astype(np.float32)  # with ties
    graph = networkx.DiGraph()
    for head, word in product(range(25), range(1, 25)):
        if head != word:  # the penalty leaves one edge from the root
            graph.add_edge(head, word, weight=float(arcs[head, word]) + 1000 * (head != 0))
    best = networkx.maximum_spanning_arborescence(graph)
    heads = decode_tree(arcs)
    assert is_tree(heads)
    assert total(arcs, heads) == sum(arcs[edge] for edge in best.edges)


@pytest.mark.parametrize("value", [np.nan, np.inf, -np.inf, 0.0])
def test_degenerate_scores_still_give_a_tree(value):
    assert is_tree(decode_tree(np.full((7, 7), value, np.float32)))

"""The network's outputs for a padded batch, as the scores of each sentence."""

from collections.abc import Iterable, Iterator, Sequence
from typing import Any, NamedTuple

from robertnlp_allennlp.decoding.edge_labels import BestEdges
from robertnlp_allennlp.decoding.inventory import Inventory
from robertnlp_allennlp.decoding.scores import Floats, GraphScores, PathScores, TreeScores


class EdgeTable(NamedTuple):
    """The biaffine's output for a batch.

    probabilities: (sentence, head, dependent, class).
    paths: (vector, 2, stems + steps), where the root comes first and then the batch's words.
    """

    probabilities: Floats
    paths: Floats | None


def unpadded(lengths: Iterable[int]) -> Iterator[tuple[tuple[int, slice, slice], slice]]:
    """For each sentence, where its pairs of nodes are in a batch, and where its words are."""
    start = 0
    for row, length in enumerate(lengths):
        yield (row, slice(length + 1), slice(length + 1)), slice(start, start := start + length)


def graph_scores(
    best: Sequence[Any], paths: Floats | None, trees: Sequence[TreeScores], inventory: Inventory
) -> list[GraphScores]:
    """From the result of `best_edges` for a batch, and the `paths` of its `EdgeTable`."""
    places = unpadded(len(tree.upos) for tree in trees)
    return [
        GraphScores(
            BestEdges(*(table[square] for table in best)),
            tree.arcs,
            None
            if paths is None
            else PathScores(inventory.stems, inventory.steps, paths[0], paths[1:][words]),
        )
        for tree, (square, words) in zip(trees, places, strict=True)
    ]

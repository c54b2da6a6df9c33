"""The network's outputs for a batch, as the scores of each sentence."""

from collections.abc import Iterator, Sequence

from robertnlp_allennlp.decoding.edge_labels import BestEdges
from robertnlp_allennlp.decoding.inventory import Inventory
from robertnlp_allennlp.decoding.scores import PathScores, SentenceScores, WordTags
from robertnlp_allennlp.runtime.inputs import Arrays
from robertnlp_allennlp.runtime.model import REDUCED


def sentence_scores(
    outputs: Arrays, lengths: Sequence[int], inventory: Inventory
) -> Iterator[SentenceScores]:
    columns: dict[str, list] = {}
    for column in ("relations", "upos", "xpos", "feats"):
        if column in outputs:
            names = [None if name == "_" else name for name in getattr(inventory, column)]
            columns[column] = [names[index] for index in outputs[column].tolist()]
    if "lemma_rules" in outputs:
        by_rank = outputs["lemma_rules"].T.tolist()
        rules = (map(inventory.lemma_rules.__getitem__, indices) for indices in by_rank)
        columns["lemma_rules"] = list(zip(*rules, strict=True))
    label, probability, no_edge = (outputs[name] for name in REDUCED)
    start = 0
    for row, length in enumerate(lengths):
        square, end = (row, slice(length + 1), slice(length + 1)), start + length
        paths = None
        if "paths" in outputs:
            paths = PathScores(
                inventory.stems,
                inventory.steps,
                outputs["paths"][0],
                outputs["paths"][start + 1 : end + 1],
            )
        yield SentenceScores(
            BestEdges(label[square], probability[square], no_edge[square]),
            outputs["arcs"][square],
            WordTags(**{column: values[start:end] for column, values in columns.items()}),
            paths,
            outputs["mean_arcs"][square] if "mean_arcs" in outputs else None,
        )
        start = end

"""The training losses, summed over a batch."""

from dataclasses import dataclass

import torch
from torch import Tensor
from torch.nn import functional

from robertnlp_allennlp.decoding.edge_labels import NO_EDGE
from robertnlp_allennlp.network.network import Network
from robertnlp_allennlp.segmentation.boundaries import FIRST_EDIT
from robertnlp_allennlp.training.examples import IGNORED, WORD_TARGETS

Tensors = dict[str, Tensor]


@dataclass(frozen=True, kw_only=True)
class LossWeights:
    """The weight of each other head, where the enhanced graph's is 1."""

    tree: float = 0.5
    tags: float = 0.25
    tokens: float = 2.0
    sentences: float = 4.0


def parser_loss(
    network: Network, inputs: Tensors, targets: Tensors, weights: LossWeights, stems: int
) -> Tensor:
    heads, nodes = targets["words"][:, 0], inputs["nodes"]
    scores = network.score_trees(**inputs)
    vectors, arcs = scores.pop("vectors"), scores.pop("arcs")
    sentences, places = (nodes > 0).nonzero_static(size=len(heads)).T  # a GPU needn't be awaited
    head_vectors = vectors.index_select(0, nodes[sentences, heads.clamp(min=0)])
    scores |= network.score_relations(torch.cat([head_vectors, vectors[1:]], 1))

    loss = weights.tree * _cross_entropy(arcs[sentences, :, places], heads)
    for column, logits in scores.items():
        target = targets["words"][:, 1 + WORD_TARGETS.index(column)]
        if column == "relations":  # of no use without the head that it belongs to
            loss = loss + weights.tree * _cross_entropy(logits, target.where(heads >= 0, IGNORED))
        else:
            loss = loss + weights.tags * _cross_entropy(logits, target)
    if len(targets["graphs"]):
        loss = loss + _graph_loss(network, vectors, nodes[targets["graphs"]], targets, stems)
    return loss


def _graph_loss(
    network: Network, vectors: Tensor, nodes: Tensor, targets: Tensors, stems: int
) -> Tensor:
    """Cross entropy over all pairs, without dense targets.

    Every pair pays for having no edge, and a pair with an edge then trades that for its label.
    """
    edges, paths = network.edge_logits(vectors, nodes)
    log_probabilities = edges.log_softmax(-1)
    others = ~torch.eye(nodes.shape[1], dtype=torch.bool, device=nodes.device)
    pairs = (nodes >= 0)[:, :, None] & (nodes > 0)[:, None, :] & others
    sentence, head, dependent, label = targets["edges"].T
    no_edge = log_probabilities[..., NO_EDGE]
    gain = log_probabilities[sentence, head, dependent, label] - no_edge[sentence, head, dependent]
    loss = -(no_edge * pairs).sum() - (targets["weights"] * gain).sum()
    if paths is not None:
        sentence, head, dependent, stem, step = targets["paths"].T
        path = paths[nodes[sentence, head], 0] + paths[nodes[sentence, dependent], 1]
        loss = loss + _cross_entropy(path[:, :stems], stem) + _cross_entropy(path[:, stems:], step)
    return loss


def segmenter_loss(
    network: Network, inputs: Tensors, targets: Tensors, weights: LossWeights
) -> Tensor:
    logits, wanted = network.score_boundaries(**inputs)["boundaries"], targets["characters"]
    decisions = wanted[:, :FIRST_EDIT]
    tokens, sentences, multiword = (
        functional.binary_cross_entropy_with_logits(
            logits[:, :FIRST_EDIT], decisions.clamp(min=0).float(), reduction="none"
        )
        * (decisions != IGNORED)
    ).sum(0)
    edits = _cross_entropy(logits[:, FIRST_EDIT:], wanted[:, FIRST_EDIT])
    # Every character of a token says whether it is multiword, so each counts for less.
    return weights.tokens * (tokens + multiword / 4 + edits) + weights.sentences * sentences


def _cross_entropy(logits: Tensor, targets: Tensor) -> Tensor:
    return functional.cross_entropy(logits.float(), targets, ignore_index=IGNORED, reduction="sum")

"""The whole network: one encoder under the parser's heads and the segmenter's."""

from typing import NamedTuple

import torch
from torch import Tensor, nn

from robertnlp_allennlp.decoding.edge_labels import NO_EDGE
from robertnlp_allennlp.decoding.inventory import Inventory
from robertnlp_allennlp.network.biaffine import Biaffine, feedforward
from robertnlp_allennlp.network.dropout import Dropout
from robertnlp_allennlp.network.encoder import Encoder
from robertnlp_allennlp.network.layer_mix import LayerMix
from robertnlp_allennlp.network.segmenter import SegmenterHead
from robertnlp_allennlp.network.settings import EncoderShape, NetworkSettings

TAG_COLUMNS = ("upos", "xpos", "feats", "lemma_rules")
LEMMA_CANDIDATES = 3
NO_EDGE_PRIOR = 6.0  # nearly all pairs have no edge, which training needn't find out


class Logits(NamedTuple):
    """A vector is the root's or a word's: the root comes first, then the words of the batch.

    edges: (sentence, head, dependent, class). arcs: (sentence, head, dependent).
    words: by classifier, (word, class). paths: (vector, 2, stems + steps), as head and dependent.
    """

    edges: Tensor
    arcs: Tensor
    words: dict[str, Tensor]
    paths: Tensor | None


class Network(nn.Module):
    def __init__(
        self, shape: EncoderShape, settings: NetworkSettings, inventory: Inventory
    ) -> None:
        super().__init__()
        self.last_wordpiece = settings.last_wordpiece
        self.segmenter_layers = min(settings.segmenter_layers, shape.layers)
        width, dropout = shape.width * (1 + settings.last_wordpiece), settings.classifier_dropout
        self.encoder = Encoder(shape, settings, styles=len(inventory.styles))
        self.mix = LayerMix(layers=shape.layers + 1, dropout=settings.layer_dropout)
        self.root = nn.Parameter(torch.empty(1, width))
        nn.init.normal_(self.root, std=0.5)
        self.dropout = Dropout(settings.output_dropout)

        classes = len(inventory.edges)
        self.edges = Biaffine(
            input_width=width, width=settings.biaffine_width, classes=classes, dropout=dropout
        )
        self.edges.set_prior(NO_EDGE, NO_EDGE_PRIOR)
        self.arcs = Biaffine(
            input_width=width, width=settings.tree_width, classes=1, dropout=dropout
        )
        self.relation_hidden = feedforward(2 * width, settings.tree_width, dropout)
        self.relations = nn.Linear(settings.tree_width, len(inventory.relations))
        self.tag_hidden = feedforward(width, settings.tagger_width, dropout)
        self.taggers = nn.ModuleDict(
            {
                column: nn.Linear(settings.tagger_width, len(names))
                for column in TAG_COLUMNS
                if (names := getattr(inventory, column))
            }
        )
        path_classes = len(inventory.stems) + len(inventory.steps)
        self.paths = nn.Linear(width, 2 * path_classes) if path_classes else None
        self.segmenter = SegmenterHead(shape.width, settings, inventory)

    def logits(
        self,
        pieces: Tensor,
        capitals: Tensor,
        styles: Tensor,
        grid: Tensor,
        places: Tensor,
        word_ends: Tensor,
        nodes: Tensor,
        word_places: Tensor,
        gold_heads: Tensor | None = None,
    ) -> Logits:
        """The first five inputs are the encoder's.

        word_ends: (word, 2), each word's first and last piece.
        nodes: (sentence, node), the vector of each node, or -1.
        word_places: (word,), where each word is in the flattened `nodes`.
        gold_heads: (word,), the heads to find the basic relations for, instead of the best ones.
        """
        layers = self.encoder(pieces, capitals, styles, grid, places)
        chosen = word_ends.flatten() if self.last_wordpiece else word_ends[:, 0]
        words = self.mix(layers, chosen).reshape(-1, self.root.shape[1])
        vectors = torch.cat([self.root.to(words.dtype), self.dropout(words)])

        numbers = torch.arange(nodes.shape[1], device=nodes.device)
        impossible = (nodes < 0)[:, :, None] | (numbers[:, None] == numbers)
        arcs = self.arcs(vectors, nodes).squeeze(-1).float().masked_fill(impossible, -1e9)
        heads = arcs.argmax(1).flatten()[word_places] if gold_heads is None else gold_heads
        root_places = word_places - numbers.expand_as(nodes).flatten()[word_places]
        head_vectors = vectors.index_select(0, nodes.flatten()[root_places + heads])
        pairs = self.relation_hidden(torch.cat([head_vectors, vectors[1:]], 1))
        tagged = self.tag_hidden(vectors[1:])
        return Logits(
            edges=self.edges(vectors, nodes),
            arcs=arcs,
            words={"relations": self.relations(pairs)}
            | {column: tagger(tagged) for column, tagger in self.taggers.items()},
            paths=None if self.paths is None else self.paths(vectors).unflatten(1, (2, -1)),
        )

    def parse(self, **inputs: Tensor) -> dict[str, Tensor]:
        """What decoding needs, from the inputs of `logits`."""
        logits = self.logits(**inputs)
        outputs = {"edges": logits.edges.float().softmax(-1), "arcs": logits.arcs.log_softmax(1)}
        for column, scores in logits.words.items():
            if column == "lemma_rules":
                outputs[column] = scores.topk(min(LEMMA_CANDIDATES, scores.shape[1])).indices
            else:
                outputs[column] = scores.argmax(1)
        if logits.paths is not None:
            outputs["paths"] = logits.paths.float()
        return outputs

    def segment(
        self,
        pieces: Tensor,
        capitals: Tensor,
        styles: Tensor,
        grid: Tensor,
        places: Tensor,
        characters: Tensor,
        shapes: Tensor,
        owners: Tensor,
    ) -> dict[str, Tensor]:
        layers = self.encoder(pieces, capitals, styles, grid, places, self.segmenter_layers)
        return {"boundaries": self.segmenter(layers[-1], characters, shapes, owners).float()}

"""The whole network: one encoder under the parser's heads and the segmenter's."""

from collections.abc import Callable

import torch
from torch import Tensor, nn

from robertnlp_allennlp.decoding.edge_labels import NO_EDGE
from robertnlp_allennlp.decoding.inventory import TAG_COLUMNS, Inventory
from robertnlp_allennlp.model.layout import Stage
from robertnlp_allennlp.model.settings import EncoderShape, NetworkSettings
from robertnlp_allennlp.network.biaffine import Biaffine, feedforward
from robertnlp_allennlp.network.dropout import Dropout
from robertnlp_allennlp.network.encoder import Encoder
from robertnlp_allennlp.network.layer_mix import LayerMix
from robertnlp_allennlp.network.segmenter import SegmenterHead

NO_EDGE_PRIOR = 6.0  # nearly all pairs have no edge, which training needn't find out


class Network(nn.Module):
    """The encoder and every head. Parsing runs it in stages, which are the `score_` methods.

    `score_trees` comes first, and its `vectors` are what the stages that follow the tree read. A
    vector is the root's or a word's: the root comes first, then the words of the batch.
    """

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

    def stage(self, name: Stage) -> Callable[..., dict[str, Tensor]]:
        return getattr(self, f"score_{name}")

    def score_trees(
        self,
        pieces: Tensor,
        capitals: Tensor,
        styles: Tensor,
        grid: Tensor,
        places: Tensor,
        word_ends: Tensor,
        nodes: Tensor,
    ) -> dict[str, Tensor]:
        """The `vectors`, the `arcs`, and the logits of each column of tags, shaped (word, class).

        The first five inputs are the encoder's.
        word_ends: (word, 2), each word's first and last piece.
        nodes: (sentence, node), the vector of each node, or -1.
        arcs: (sentence, head, dependent), the log-probability of each dependent's head.
        """
        layers = self.encoder(pieces, capitals, styles, grid, places)
        chosen = word_ends.flatten() if self.last_wordpiece else word_ends[:, 0]
        words = self.mix(layers, chosen).reshape(-1, self.root.shape[1])
        vectors = torch.cat([self.root.to(words.dtype), self.dropout(words)])

        numbers = torch.arange(nodes.shape[1], device=nodes.device)
        impossible = (nodes < 0)[:, :, None] | (numbers[:, None] == numbers)
        arcs = self.arcs(vectors, nodes).squeeze(-1).float().masked_fill(impossible, -1e9)
        tagged = self.tag_hidden(vectors[1:])
        tags = {column: tagger(tagged).float() for column, tagger in self.taggers.items()}
        return {"vectors": vectors, "arcs": arcs.log_softmax(1)} | tags

    def score_relations(self, pairs: Tensor) -> dict[str, Tensor]:
        """Logits shaped (pair, relation). A pair is a head's vector, and then a dependent's."""
        return {"relations": self.relations(self.relation_hidden(pairs)).float()}

    def edge_logits(self, vectors: Tensor, nodes: Tensor) -> tuple[Tensor, Tensor | None]:
        """The biaffine's logits, shaped (sentence, head, dependent, class), and those for paths.

        The latter are shaped (vector, 2, stems + steps), for the vector as head and as dependent.
        """
        paths = None if self.paths is None else self.paths(vectors).unflatten(1, (2, -1)).float()
        return self.edges(vectors, nodes).float(), paths

    def score_edges(self, vectors: Tensor, nodes: Tensor) -> dict[str, Tensor]:
        """The probabilities of `edges`, and the logits of `paths` where the model has any."""
        edges, paths = self.edge_logits(vectors, nodes)
        return {"edges": edges.softmax(-1)} | ({} if paths is None else {"paths": paths})

    def score_boundaries(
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
        """The segmenter's logits. `SegmenterHead` describes them and the last three inputs."""
        layers = self.encoder(pieces, capitals, styles, grid, places, self.segmenter_layers)
        return {"boundaries": self.segmenter(layers[-1], characters, shapes, owners).float()}

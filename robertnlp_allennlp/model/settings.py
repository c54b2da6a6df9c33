"""The sizes and rates that define a network. A model file stores all of them."""

from dataclasses import dataclass

MOST_CAPITALS = 2  # that the encoder is told of, in one wordpiece


@dataclass(frozen=True, kw_only=True)
class EncoderShape:
    """A transformer of BERT's build. `positions` is its window, in wordpieces."""

    vocabulary: int
    positions: int
    layers: int
    width: int
    heads: int
    inner_width: int
    epsilon: float


@dataclass(frozen=True, kw_only=True)
class NetworkSettings:
    """The defaults for the encoder and the edge classifier are those of the paper's Table 3."""

    hidden_dropout: float = 0.2
    attention_dropout: float = 0.2
    layer_dropout: float = 0.1
    output_dropout: float = 0.5
    last_wordpiece: bool = False
    biaffine_width: int = 1024
    classifier_dropout: float = 0.33
    tree_width: int = 256
    tagger_width: int = 256
    segmenter_layers: int = 6
    segmenter_width: int = 128

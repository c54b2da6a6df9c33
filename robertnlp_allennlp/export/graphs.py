"""A trained model as one ONNX graph for each stage of scoring, with shared weights."""

import logging
import warnings
from collections.abc import Collection, Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

import onnx
import torch
from torch import Tensor, nn

from robertnlp_allennlp.export.narrowing import keep_default_styles
from robertnlp_allennlp.export.trimming import trim_vocabulary
from robertnlp_allennlp.export.weights import SharedWeights
from robertnlp_allennlp.inference.backend import Array
from robertnlp_allennlp.inference.inputs import InputBuilder
from robertnlp_allennlp.inference.torch_backend import load_network, to_tensors
from robertnlp_allennlp.model.layout import GRAPHS, Stage
from robertnlp_allennlp.model.stored import StoredModel, write_parts
from robertnlp_allennlp.network.network import Network
from robertnlp_allennlp.network.quantized import FourBitEmbedding, even_out, quantize

OPSET = 21
# The axes that vary, by input. Inputs share a name where they share a size.
_AXES = {
    "pieces": ["piece"],
    "capitals": ["piece"],
    "styles": ["piece"],
    "places": ["piece"],
    "grid": ["row", "position"],
    "word_ends": ["word"],
    "vectors": ["vector"],
    "pairs": ["pair"],
    "nodes": ["sentence", "node"],
    "characters": ["character"],
    "shapes": ["character"],
    "owners": ["character"],
}


def export_model(
    source: Path,
    folder: Path,
    *,
    int8: bool = True,
    four_bit_embeddings: bool = False,
    default_styles: bool = False,
    vocabulary: Collection[str] | None = None,
    vocabulary_size: int = 0,
) -> None:
    """With `vocabulary`, which holds words, the wordpieces are trimmed to suit them."""
    stored = StoredModel(source)
    network = load_network(stored, "export a model")
    description, wordpieces, styles = stored.description, stored.wordpieces(), stored.styles()
    if default_styles:
        network, description, styles = keep_default_styles(network, description, styles)
    if vocabulary is not None:
        wordpieces, kept = trim_vocabulary(wordpieces, vocabulary, vocabulary_size)
        table = network.encoder.pieces.get_parameter("weight")
        network.encoder.pieces = nn.Embedding.from_pretrained(table[kept])
        description = replace(description, shape=replace(description.shape, vocabulary=len(kept)))
    if four_bit_embeddings:
        network.encoder.pieces = FourBitEmbedding(network.encoder.pieces.get_parameter("weight"))
    if int8:
        even_out(network.encoder)
        quantize(network)
    weights = SharedWeights(network.state_dict(), folder)
    inputs = InputBuilder.for_model(wordpieces, description)
    for stage, example in _examples(network, inputs).items():
        graph = _trace(network, stage, example)
        weights.share_with(graph)
        (folder / GRAPHS[stage]).write_bytes(graph.SerializeToString())
    write_parts(folder, description, wordpieces, styles)


def _examples(network: Network, inputs: InputBuilder) -> dict[Stage, dict[str, Array]]:
    texts, width = ["Any text will do here", "for tracing", "these graphs ."], network.root.shape[1]
    sentences = inputs.for_sentences([inputs.split(text.split()) for text in texts], [0] * 3)
    vectors = torch.zeros(len(sentences.word_ends) + 1, width)
    return {
        "trees": sentences._asdict(),
        "relations": {"pairs": torch.zeros(7, 2 * width)},
        "edges": {"vectors": vectors, "nodes": sentences.nodes},
        "boundaries": inputs.for_passages(texts, [0] * 3)._asdict(),
    }


class _Stage(nn.Module):
    def __init__(self, network: Network, stage: Stage) -> None:
        super().__init__()
        self.network = network
        self.stage = stage

    def forward(self, inputs: dict[str, Tensor]) -> dict[str, Tensor]:
        return self.network.stage(self.stage)(**inputs)


def _trace(network: Network, stage: Stage, example: Mapping[str, Array]) -> onnx.ModelProto:
    module, inputs = _Stage(network, stage).eval(), to_tensors(example, torch.device("cpu"))
    logging.getLogger("torch.onnx").setLevel(logging.ERROR)  # it lists packages that it can't find
    with torch.no_grad(), warnings.catch_warnings(action="ignore"):
        program = torch.onnx.export(
            module,
            kwargs={"inputs": inputs},
            input_names=list(inputs),
            output_names=list(module(inputs)),
            dynamic_shapes={"inputs": {name: dict(enumerate(_AXES[name])) for name in inputs}},
            opset_version=OPSET,
            verbose=False,
        )
    assert program is not None
    graph = program.model_proto
    body = graph.graph
    parts: list[Any] = [graph, body, *body.node, *body.input, *body.output]
    for part in [*parts, *body.initializer, *body.value_info]:
        del part.metadata_props[:]  # stack traces, with the paths of the machine that exported
    return graph

"""A trained model as two ONNX graphs, the parser's and the segmenter's, with shared weights."""

import hashlib
import logging
import warnings
from collections.abc import Collection
from dataclasses import replace
from pathlib import Path
from typing import Any

import onnx
import torch
from torch import Tensor, nn

from robertnlp_allennlp.errors import UserError
from robertnlp_allennlp.network.network import Network
from robertnlp_allennlp.network.quantized import even_out, quantize
from robertnlp_allennlp.runtime import model_files
from robertnlp_allennlp.runtime.inputs import Arrays
from robertnlp_allennlp.runtime.torch_backend import load_network, to_tensors
from robertnlp_allennlp.runtime.trimming import trim_vocabulary

OPSET = 21
_ALIGNMENT = 64
_SMALLEST_SHARED = 1024  # bytes
# The axes that vary, by input. Inputs share a name where they share a size.
_AXES = {
    "pieces": ["piece"],
    "capitals": ["piece"],
    "styles": ["piece"],
    "places": ["piece"],
    "grid": ["row", "position"],
    "word_ends": ["word"],
    "word_places": ["word"],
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
    vocabulary: Collection[str] | None = None,
    vocabulary_size: int = 0,
) -> None:
    """With `vocabulary`, which holds words, the wordpieces are trimmed to suit them."""
    with model_files.model_folder(source) as trained:
        if not (trained / model_files.WEIGHTS).exists():
            raise UserError(f"{source}: is exported already; name its training archive")
        description, wordpieces = model_files.read_parts(trained)
        network = load_network(description, trained / model_files.WEIGHTS)
        conventions = model_files.read_conventions(trained, description)
    if vocabulary is not None:
        wordpieces, kept = trim_vocabulary(wordpieces, vocabulary, vocabulary_size)
        table = network.encoder.pieces.get_parameter("weight")
        network.encoder.pieces = nn.Embedding.from_pretrained(table[kept])
        description = replace(description, shape=replace(description.shape, vocabulary=len(kept)))
    if int8:
        even_out(network.encoder)
        quantize(network)
    model_files.write_parts(folder, description, wordpieces, conventions)

    inputs = description.input_builder(wordpieces)
    texts = ["Any text will do here", "for tracing", "these graphs ."]
    examples = {
        "parse": inputs.for_sentences([inputs.split(text.split()) for text in texts], [0] * 3),
        "segment": inputs.for_passages(texts, [0] * 3),
    }
    offsets: dict[bytes, int] = {}
    for method, example in examples.items():
        graph = _trace(network, method, example)
        _share_weights(graph, folder / model_files.GRAPH_WEIGHTS, offsets)
        (folder / model_files.GRAPHS[method]).write_bytes(graph.SerializeToString())


class _Method(nn.Module):
    def __init__(self, network: Network, method: str) -> None:
        super().__init__()
        self.network = network
        self.method = method

    def forward(self, inputs: dict[str, Tensor]) -> dict[str, Tensor]:
        return getattr(self.network, self.method)(**inputs)


def _trace(network: Network, method: str, example: Arrays) -> onnx.ModelProto:
    module, inputs = _Method(network, method).eval(), to_tensors(example, torch.device("cpu"))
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


def _share_weights(graph: onnx.ModelProto, path: Path, offsets: dict[bytes, int]) -> None:
    """Move the graph's weights to the file at `path`, unless `offsets` has them there already."""
    with path.open("ab") as file:
        for tensor in graph.graph.initializer:
            data = tensor.raw_data
            if len(data) < _SMALLEST_SHARED:
                continue
            if (digest := hashlib.sha256(data).digest()) not in offsets:
                file.write(bytes(-file.tell() % _ALIGNMENT))
                offsets[digest] = file.tell()
                file.write(data)
            onnx.external_data_helper.set_external_data(
                tensor, path.name, offsets[digest], len(data)
            )
            tensor.ClearField("raw_data")

"""The ONNX graphs of an exported model of format 1, as today's format has them.

Format 1 scored everything in one graph, which chose each word's tags, and named the relation to
its likeliest head. That graph is cut into today's stages here, in memory and over the same weights.
"""

from collections.abc import Iterable, Mapping
from pathlib import Path

import onnx
from onnx import NodeProto, TensorProto, helper

from robertnlp_allennlp.decoding.inventory import TAG_COLUMNS
from robertnlp_allennlp.model import layout

_PARSER = "parser.onnx"
_ZEROS = bytes(64)  # no trained or random matrix ends in so many


def migrate_graphs(folder: Path) -> dict[layout.Stage, bytes]:
    parser, segmenter = (
        onnx.load(folder / name, load_external_data=False)
        for name in (_PARSER, layout.GRAPHS["boundaries"])
    )
    _refuse_zeroed_end([*parser.graph.initializer, *segmenter.graph.initializer], folder)
    makers = {name: node for node in parser.graph.node for name in node.output}
    vectors, pairs = _find_vectors_and_pairs(makers)
    outputs = [output.name for output in parser.graph.output]
    tags = {makers[name].input[0]: name for name in TAG_COLUMNS if name in outputs}
    graph = {name: name for name in ("edges", "paths") if name in outputs}
    relations = {makers["relations"].input[0]: "relations"}
    return {
        "trees": _cut(parser, {}, {vectors: "vectors", "arcs": "arcs", **tags}),
        "relations": _cut(parser, {pairs: "pairs"}, relations),
        "edges": _cut(parser, {vectors: "vectors"}, graph),
        "boundaries": segmenter.SerializeToString(),
    }


def _refuse_zeroed_end(tensors: Iterable[TensorProto], folder: Path) -> None:
    """Format 1 has no checksums, but a copy that was cut short shows in the file's last matrix."""
    places = (
        onnx.external_data_helper.ExternalDataInfo(tensor)
        for tensor in tensors
        if tensor.external_data and len(tensor.dims) == 2
    )
    end = max(((place.offset or 0) + (place.length or 0) for place in places), default=0)
    with (folder / layout.GRAPH_WEIGHTS).open("rb") as file:
        file.seek(max(0, end - len(_ZEROS)))
        if end and file.read(len(_ZEROS)) == _ZEROS:
            raise ValueError(f"{layout.GRAPH_WEIGHTS} ends in zeros")


def _find_vectors_and_pairs(makers: Mapping[str, NodeProto]) -> tuple[str, str]:
    """The names of `vectors`, and of `cat([vectors[heads], vectors[1:]])`."""
    for name, node in makers.items():
        parts = [makers.get(part, NodeProto()) for part in node.input]
        kinds = [each.op_type for each in (node, *parts)]
        if kinds == ["Concat", "Gather", "Slice"] and parts[0].input[0] == parts[1].input[0]:
            return parts[0].input[0], name
    raise ValueError(f"{_PARSER} has no classifier of relations")


def _cut(model: onnx.ModelProto, inputs: dict[str, str], outputs: dict[str, str]) -> bytes:
    """What computes `outputs` from `inputs` and the graph's own. Both map old names to new."""
    graph, renamed = model.graph, inputs | outputs
    needed, nodes = set(outputs), []
    for node in reversed(graph.node):
        if not (needed - inputs.keys()).isdisjoint(node.output):
            needed.update(node.input)
            nodes.append(kept := NodeProto())
            kept.CopyFrom(node)
            for names in (kept.input, kept.output):
                names[:] = [renamed.get(name, name) for name in names]

    def floats(names: Iterable[str]) -> list[onnx.ValueInfoProto]:
        return [helper.make_tensor_value_info(name, TensorProto.FLOAT, None) for name in names]

    inner = {name for node in nodes for name in node.output} - set(outputs.values())
    part = helper.make_graph(
        nodes[::-1],
        graph.name,
        floats(inputs.values()) + [each for each in graph.input if each.name in needed],
        floats(outputs.values()),
        [tensor for tensor in graph.initializer if tensor.name in needed],
        value_info=[each for each in graph.value_info if each.name in inner],
    )
    cut = helper.make_model(part, ir_version=model.ir_version, opset_imports=model.opset_import)
    return cut.SerializeToString()

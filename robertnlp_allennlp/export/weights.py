"""An exported model's weights: safetensors files, into which its ONNX graphs point."""

import hashlib
import json
from collections.abc import Iterator, Mapping
from pathlib import Path

import onnx
from safetensors.torch import save_file
from torch import Tensor

from robertnlp_allennlp.model.layout import graph_weights_file

LARGEST_FILE = 90_000_000  # bytes; git hosts refuse files not much larger
_SMALLEST_SHARED = 1024  # bytes


class SharedWeights:
    """Writes a network's state into `folder`. Each tensor is stored once, for all the graphs."""

    def __init__(self, state: Mapping[str, Tensor], folder: Path) -> None:
        self._places: dict[bytes, tuple[str, int]] = {}
        for number, part in enumerate(_parts(state)):
            save_file(part, path := folder / graph_weights_file(number))
            content = memoryview(path.read_bytes())
            start = 8 + int.from_bytes(content[:8], "little")
            for entry in json.loads(bytes(content[8:start])).values():
                first, end = (start + offset for offset in entry["data_offsets"])
                self._places[hashlib.sha256(content[first:end]).digest()] = path.name, first

    def share_with(self, graph: onnx.ModelProto) -> None:
        """Replace each of the graph's large tensors with its place in the files."""
        for tensor in graph.graph.initializer:
            data = tensor.raw_data
            place = self._places.get(hashlib.sha256(data).digest())
            if place and len(data) >= _SMALLEST_SHARED:
                onnx.external_data_helper.set_external_data(tensor, *place, len(data))
                tensor.ClearField("raw_data")


def _parts(state: Mapping[str, Tensor]) -> Iterator[dict[str, Tensor]]:
    part: dict[str, Tensor] = {}
    for name, tensor in state.items():
        if part and tensor.nbytes + sum(each.nbytes for each in part.values()) > LARGEST_FILE:
            yield part
            part = {}
        part[name] = tensor.contiguous()
    yield part

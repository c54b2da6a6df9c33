"""The files of a model. None of them is code, and none names code or a file outside the model."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any, Literal

from robertnlp_allennlp.errors import UserError
from robertnlp_allennlp.files.checksums import checksum

FORMAT_VERSION = 2
MODEL_TYPE = "enhanced_ud"
ARCHIVE = "model.tar.gz"
DESCRIPTION = "model.json"
TRAINING_CONFIG = "config.json"
TOKENIZER = "tokenizer.json"
WEIGHTS = "weights.safetensors"
GRAPH_WEIGHTS = "weights.bin"
# An exported model has a graph for each stage of scoring, which `Network` describes.
Stage = Literal["trees", "relations", "edges", "boundaries"]
GRAPHS: dict[Stage, str] = {
    "trees": "trees.onnx",
    "relations": "relations.onnx",
    "edges": "edges.onnx",
    "boundaries": "segmenter.onnx",
}
CHECKED_FILES = (TOKENIZER, WEIGHTS, "weights*.bin", "*.onnx", "styles/*/[!.]*")


def graph_weights_file(number: int) -> str:
    """The name of one of the files that a large exported model's weights are spread over."""
    return f"weights-{number + 1}.bin" if number else GRAPH_WEIGHTS


def style_folder(folder: Path, style: int) -> Path:
    return folder / "styles" / str(style)


def checksums_of(folder: Path) -> dict[str, str]:
    """The checksum of each file that `model.json` answers for, by its name within `folder`."""
    paths = (path for pattern in CHECKED_FILES for path in folder.glob(pattern) if path.is_file())
    return {path.relative_to(folder).as_posix(): checksum(path) for path in sorted(paths)}


def check_format(header: Mapping[str, Any], path: Path) -> int:
    """The format version in a model's or an ensemble's JSON, if this release can read it."""
    version = header["format_version"]
    if version not in range(1, FORMAT_VERSION + 1):
        raise UserError(
            f"{path}: has format version {version}, and this robertnlp reads up to"
            f" {FORMAT_VERSION}; upgrade robertnlp_allennlp"
        )
    return version

"""The one loader under every interface: archives, exported models and ensembles of either."""

import json
import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from robertnlp_allennlp.errors import Origin, UserError, error_at
from robertnlp_allennlp.files import StrPath, read_lines
from robertnlp_allennlp.labels.relexicalizer import Relexicalizer
from robertnlp_allennlp.runtime import model_files
from robertnlp_allennlp.runtime.conventions import Conventions
from robertnlp_allennlp.runtime.ensemble import Ensemble
from robertnlp_allennlp.runtime.model import Backend, Description, Model
from robertnlp_allennlp.runtime.pipeline import Pipeline
from robertnlp_allennlp.segmentation.cleaning import clean_word

BUILT_IN = "en"
BUILT_IN_FOLDER = Path(__file__).parent.parent / "models" / BUILT_IN
Models = StrPath | Sequence[StrPath]


@dataclass(frozen=True, kw_only=True)
class LoadOptions:
    """`checkpoint` is a file of weights from the archive's own training run, to use instead."""

    device: str | None = None
    threads: int | None = None
    style: str | None = None
    checkpoint: str | None = None


def load_pipeline(
    models: Models, options: LoadOptions, overrides: Mapping[str, Any] | None = None
) -> Pipeline:
    """Several models make an ensemble. `overrides` change the model's `Additions`."""
    paths = [model_path(model) for model in as_list(models)]
    if not paths:
        raise UserError("no model was given")
    if options.threads is not None and options.threads < 1:
        raise UserError(f"the number of threads must be at least 1, not {options.threads}")
    members = [load_model(member, options) for path in paths for member in members_of(path)]
    styles = dict.fromkeys(name for member in members for name in member.inventory.styles)
    if options.style is not None and options.style not in styles:
        raise UserError(f"{paths[0]}: has no style {options.style}; it has {', '.join(styles)}")
    conventions = members[0].conventions
    if transducer := is_ensemble(paths[0]) and read_ensemble(paths[0])[1]:
        with model_files.model_folder(transducer) as folder:
            conventions = replace(conventions, relexicalizer=Relexicalizer.load(folder))
    return Pipeline(
        Ensemble(members) if len(members) > 1 else members[0],
        conventions=conventions,
        additions=members[0].description.additions.overridden(overrides or {}),
        name="+".join(member.description.name for member in members),
        source=", ".join(map(_short_name, paths)),
    )


def _short_name(path: Path) -> str:
    """Enough to tell models apart, without the folders of the user's machine."""
    parts = path.absolute().parts[-2 if path.name == model_files.ARCHIVE else -1 :]
    return clean_word("/".join(parts))


def as_list(models: Models) -> list[StrPath]:
    return [models] if isinstance(models, str | os.PathLike) else list(models)


def model_path(model: StrPath) -> Path:
    return BUILT_IN_FOLDER if model == BUILT_IN else Path(model)


def is_ensemble(path: Path) -> bool:
    return path.suffix == ".json"


def members_of(path: Path, within: tuple[Path, ...] = ()) -> list[Path]:
    """The single models that `path` stands for."""
    if not is_ensemble(path):
        return [path]
    if path.resolve() in within:
        raise UserError(f"{path}: the ensemble contains itself")
    listed, _ = read_ensemble(path)
    return [each for member in listed for each in members_of(member, (*within, path.resolve()))]


def read_ensemble(path: Path) -> tuple[list[Path], Path | None]:
    """An ensemble's members, and its own transducer if any. Paths start from the file's folder."""
    try:
        listing = json.loads("".join(line for _, line in read_lines(path)))
    except json.JSONDecodeError as error:
        raise error_at(Origin(str(path), error.lineno), f"not JSON ({error.msg})") from None
    listing = listing if isinstance(listing, dict) else {"members": listing}
    model_files.check_format({"format_version": 1} | listing, path)  # a user may write one
    members, transducer = listing.get("members"), listing.get("transducer", "")
    if not (members and isinstance(members, list)) or not all(
        isinstance(name, str) for name in [*members, transducer]
    ):
        raise UserError(f'{path}: expected an ensemble, like {{"members": ["a.tar.gz", "b"]}}')
    paths = [path.parent / model_path(member) for member in members]
    return paths, path.parent / transducer if transducer else None


def load_model(path: Path, options: LoadOptions) -> Model:
    with model_files.model_folder(path) as folder:
        description, wordpieces = model_files.read_parts(folder)
        style = _choose_style(description.inventory.styles, options.style, path)
        return Model(
            description=description,
            inputs=description.input_builder(wordpieces),
            backend=_load_backend(folder, description, options),
            style=style,
            conventions=Conventions.load(model_files.style_folder(folder, style)),
        )


def _choose_style(styles: Sequence[str], wanted: str | None, path: Path) -> int:
    """Several styles have no default: they may be different languages."""
    if wanted in styles:
        return styles.index(wanted)
    if len(styles) > 1:
        raise UserError(
            f"{path}: {f'has no style {wanted}' if wanted else 'has several styles'};"
            f" set --style (or `style`) to one of {', '.join(styles)}"
        )
    return 0


def _load_backend(folder: Path, description: Description, options: LoadOptions) -> Backend:
    """Only the kind of model at hand pays for its library's import."""
    if (folder / model_files.GRAPH_WEIGHTS).exists():
        from robertnlp_allennlp.runtime.onnx_backend import OnnxBackend

        if options.device not in (None, "cpu"):
            raise UserError(f"an exported model runs on the CPU, not on {options.device}")
        if options.checkpoint:
            raise UserError("an exported model takes no file of weights")
        return OnnxBackend(folder, threads=options.threads)

    import torch

    from robertnlp_allennlp.runtime.torch_backend import TorchBackend, choose_device, load_network

    if options.threads:
        torch.set_num_threads(options.threads)
    network = load_network(description, folder / model_files.WEIGHTS, options.checkpoint)
    return TorchBackend.for_inference(network, choose_device(options.device))

"""The one loader under every interface: archives, exported models and ensembles of either."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from robertnlp_allennlp.decoding.settings import check_settings
from robertnlp_allennlp.errors import UserError
from robertnlp_allennlp.inference.backend import Backend
from robertnlp_allennlp.inference.ensemble import Ensemble
from robertnlp_allennlp.inference.model import Model
from robertnlp_allennlp.labels.relexicalizer import Relexicalizer
from robertnlp_allennlp.model.ensembles import Members
from robertnlp_allennlp.model.stored import StoredModel
from robertnlp_allennlp.parsing.pipeline import Pipeline
from robertnlp_allennlp.requirements import explaining_missing_packages


@dataclass(frozen=True, kw_only=True)
class LoadOptions:
    """The options of `Parser.load`, and `checkpoint`: other weights from an archive's own run."""

    device: str | None = None
    threads: int | None = None
    style: str | None = None
    language: str | None = None
    settings: Mapping[str, Any] = field(default_factory=dict)
    checkpoint: str | None = None


def load_pipeline(members: Members, options: LoadOptions) -> Pipeline:
    check_settings(options.settings)
    if options.threads is not None and options.threads < 1:
        raise UserError(f"the number of threads must be at least 1, not {options.threads}")
    models = [load_model(StoredModel(path), options) for path in members.paths]
    if len(models) == 1 and not members.transducer:
        return Pipeline(models[0], options.settings)
    relexicalizer = Relexicalizer.load(members.transducer) if members.transducer else None
    return Pipeline(Ensemble(models, relexicalizer), options.settings)


def load_model(stored: StoredModel, options: LoadOptions) -> Model:
    backend = _load_backend(stored, options)
    return Model(stored.description, stored.wordpieces(), backend, stored.style)


def _load_backend(stored: StoredModel, options: LoadOptions) -> Backend:
    """Only the kind of model at hand pays for its library's import."""
    if stored.is_exported:
        from robertnlp_allennlp.inference.onnx_backend import OnnxBackend

        if options.device not in (None, "cpu"):
            raise UserError(f"an exported model runs on the CPU, not on {options.device}")
        if options.checkpoint:
            raise UserError("an exported model takes no file of weights")
        return OnnxBackend(stored, threads=options.threads)

    with explaining_missing_packages():
        from robertnlp_allennlp.inference.torch_backend import load_backend

    return load_backend(stored, options.device, options.threads, options.checkpoint)

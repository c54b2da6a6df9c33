"""One model with the mean of several models' weights."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import torch
from safetensors.torch import load_file, save_file

from robertnlp_allennlp.errors import UserError
from robertnlp_allennlp.runtime import model_files

# This matrix starts at random, so only models from one start have it alike. On Tamil, its cosine
# is 0.74 between two fine-tunings of one archive, and 0.33 against a run without that start.
PROBE = "edges.as_head.0.weight"
LEAST_COSINE = 0.5


def average_models(sources: Sequence[Path], folder: Path) -> None:
    """Of two models or more. All but the weights comes from the first."""
    first, *others = sources
    with model_files.model_folder(first) as trained:
        description, wordpieces = model_files.read_parts(trained)
        total = _weights(trained, first)
        conventions = model_files.read_conventions(trained, description)
        config = (trained / model_files.TRAINING_CONFIG).read_bytes()
    probe = total[PROBE].flatten()
    for source in others:
        with model_files.model_folder(source) as trained:
            own, own_pieces = model_files.read_parts(trained)
            weights = _weights(trained, source)
        own = replace(own, name=description.name, additions=description.additions)
        if own != description or own_pieces.tokenizer.to_str() != wordpieces.tokenizer.to_str():
            raise _cannot(source, f"has another network or other labels than {first}")
        if torch.cosine_similarity(probe, weights[PROBE].flatten(), 0) < LEAST_COSINE:
            raise _cannot(source, f"is too far from {first}, as with another START_FROM or none")
        total = {name: tensor + weights[name] for name, tensor in total.items()}
    for tensor in total.values():
        tensor /= len(sources)
    model_files.write_parts(folder, description, wordpieces, conventions)
    (folder / model_files.TRAINING_CONFIG).write_bytes(config)
    save_file(total, folder / model_files.WEIGHTS)


def _weights(folder: Path, source: Path) -> dict[str, torch.Tensor]:
    if not (folder / model_files.WEIGHTS).exists():
        raise UserError(f"{source}: is exported; average the training archives, and export that")
    return load_file(folder / model_files.WEIGHTS)


def _cannot(source: Path, cause: str) -> UserError:
    return UserError(f"{source}: {cause}; `robertnlp ensemble` can join them instead")

"""One model with the mean of several models' weights."""

import shutil
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import torch
from safetensors.torch import load_file, save_file

from robertnlp_allennlp.errors import UserError
from robertnlp_allennlp.model.layout import TRAINING_CONFIG, WEIGHTS
from robertnlp_allennlp.model.stored import StoredModel, write_parts

# This matrix starts at random, so only models from one start have it alike. On Tamil, its cosine
# is 0.74 between two fine-tunings of one archive, and 0.33 against a run without that start.
PROBE = "edges.as_head.0.weight"
LEAST_COSINE = 0.5


def average_models(sources: Sequence[Path], folder: Path) -> None:
    """Write the mean of two or more training archives. All but the weights is the first's."""
    first, *others = map(StoredModel, sources)
    description, wordpieces, total = first.description, first.wordpieces(), _weights(first)
    probe = total[PROBE].flatten()
    for other in others:
        weights, own = _weights(other), replace(other.description, card=description.card)
        if (
            own != description
            or other.wordpieces().tokenizer.to_str() != wordpieces.tokenizer.to_str()
        ):
            raise _cannot(other.path, f"has another network or other labels than {first.path}")
        if torch.cosine_similarity(probe, weights[PROBE].flatten(), 0) < LEAST_COSINE:
            cause = f"is too far from {first.path}, as with another START_FROM or none"
            raise _cannot(other.path, cause)
        total = {name: tensor + weights[name] for name, tensor in total.items()}
    for tensor in total.values():
        tensor /= len(sources)
    save_file(total, folder / WEIGHTS)
    shutil.copy(first.folder / TRAINING_CONFIG, folder)
    card = replace(description.card, version=None, dev_scores={})  # those were the first's alone
    write_parts(folder, replace(description, card=card), wordpieces, first.styles())


def _weights(stored: StoredModel) -> dict[str, torch.Tensor]:
    with stored.reading():
        return load_file(stored.weights("average models"))


def _cannot(source: Path, cause: str) -> UserError:
    return UserError(f"{source}: {cause}; `robertnlp ensemble` can join them instead")

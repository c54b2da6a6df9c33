"""The edge classifier's classes, and the reduction of its output to one label for each pair."""

from collections.abc import Iterable
from dataclasses import dataclass
from types import ModuleType
from typing import Any

import numpy as np
from numpy.typing import NDArray

from robertnlp_allennlp.graphs.relations import PATH_SEPARATOR

# Every model's classes start with these three, so that arrays can be sliced without names.
# PATH stands for every path through empty nodes. Two small classifiers then name the path:
# its `stem` (`conj:[cc]` in `conj:[cc]>nsubj`) and its last `step` (`nsubj`).
FIXED_CLASSES = ("<none>", "root", "<path>")
NO_EDGE, ROOT_EDGE, PATH = range(len(FIXED_CLASSES))
_HEADS_AT_ONCE = 64


def edge_class(label: str) -> str:
    return FIXED_CLASSES[PATH] if PATH_SEPARATOR in label else label


def split_path(label: str) -> tuple[str, str]:
    """A path's stem and its last step."""
    stem, _, step = label.rpartition(PATH_SEPARATOR)
    return stem, step


def edge_inventory(labels: Iterable[str]) -> dict[str, tuple[str, ...]]:
    """The `edges`, `stems` and `steps` of an inventory that can say these labels."""
    labels = set(labels)
    paths = [split_path(label) for label in labels if PATH_SEPARATOR in label]
    # `dep` is there for a treebank so small that it has nothing but roots.
    simple = set(map(edge_class, labels)).difference(FIXED_CLASSES) or {"dep"}
    return {
        "edges": (*FIXED_CLASSES, *sorted(simple)),
        "stems": tuple(sorted({stem for stem, _ in paths})),
        "steps": tuple(sorted({step for _, step in paths})),
    }


@dataclass(slots=True)
class BestEdges:
    """For each (head, dependent) pair of one sentence, with the root as node 0.

    `label` is the likeliest class that the pair may have, never `NO_EDGE`. `probability` is that
    class's probability, and `no_edge` is that of `NO_EDGE`. All have the shape (nodes, nodes).
    """

    label: NDArray[np.int64]
    probability: NDArray[np.float32]
    no_edge: NDArray[np.float32]


def best_edges(
    probabilities: Any, allowed: NDArray[np.bool_], *, arrays: ModuleType = np
) -> tuple[Any, Any, Any]:
    """The three fields of `BestEdges`, each with a first axis for the sentences of a batch.

    probabilities: (sentence, head, dependent, class), and written to. allowed: (sentence, class).

    Head 0 takes `root` or a path, and no other head takes `root`. `arrays` is NumPy or torch, so
    that a GPU can do this before anything is copied from it.
    """
    paths = bool(allowed[:, PATH].any())
    first = PATH + (not paths)
    if not allowed[:, first:].all():
        factors = np.where(allowed, np.float32(1), np.float32(-1))[:, None, None, :]
        probabilities *= arrays.asarray(factors, device=probabilities.device)
    # Some heads at a time, since NumPy copies what it searches.
    starts = range(1, probabilities.shape[1], _HEADS_AT_ONCE)
    parts = [(ROOT_EDGE, probabilities[:, :1, :, ROOT_EDGE : PATH + paths])]
    parts += [(first, probabilities[:, at : at + _HEADS_AT_ONCE, :, first:]) for at in starts]
    return (
        arrays.concatenate([part.argmax(-1) + offset for offset, part in parts], -2),
        arrays.concatenate([arrays.amax(part, -1) for _, part in parts], -2),
        probabilities[..., NO_EDGE] + 0,  # a copy, which lets the whole table go
    )

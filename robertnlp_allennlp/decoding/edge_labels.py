"""The edge classifier's classes, and the reduction of its output to one label for each pair."""

from dataclasses import dataclass
from types import ModuleType
from typing import Any

import numpy as np
from numpy.typing import NDArray

# Every model's classes start with these three, so that arrays can be sliced without names.
# PATH stands for every path through empty nodes. Two small classifiers then name the path:
# its `stem` (`conj:[cc]` in `conj:[cc]>nsubj`) and its last `step` (`nsubj`).
FIXED_CLASSES = ("<none>", "root", "<path>")
NO_EDGE, ROOT_EDGE, PATH = range(len(FIXED_CLASSES))


@dataclass(slots=True)
class BestEdges:
    """For each (head, dependent) pair of one sentence, with the root as node 0.

    `label` is the likeliest class that the pair may have, never `NO_EDGE`. `probability` is that
    class's probability, and `no_edge` is that of `NO_EDGE`. All have the shape (nodes, nodes).
    """

    label: NDArray[np.integer]
    probability: NDArray[np.float32]
    no_edge: NDArray[np.float32]


def best_edges(probabilities: Any, *, paths: bool, arrays: ModuleType = np) -> tuple[Any, Any, Any]:
    """The three fields of `BestEdges`, from probabilities shaped (..., head, dependent, class).

    Head 0 takes `root` or a path, and no other head takes `root`. `arrays` is NumPy or torch, so
    that a GPU can do this before anything is copied from it.
    """
    from_root = probabilities[..., :1, :, ROOT_EDGE : PATH + paths]
    first = PATH + (not paths)
    from_words = probabilities[..., 1:, :, first:]
    label = [from_root.argmax(-1) + ROOT_EDGE, from_words.argmax(-1) + first]
    probability = [arrays.amax(from_root, -1), arrays.amax(from_words, -1)]
    return (
        arrays.concatenate(label, -2),
        arrays.concatenate(probability, -2),
        probabilities[..., NO_EDGE],
    )

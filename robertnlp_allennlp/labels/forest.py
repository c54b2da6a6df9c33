"""A scikit-learn random forest over binary features, kept as plain arrays and run with NumPy."""

from collections.abc import Sequence
from dataclasses import dataclass, fields
from itertools import chain
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray
from safetensors.numpy import load, save

if TYPE_CHECKING:
    from sklearn.ensemble import RandomForestClassifier

MAXIMUM_DEPTH = 48
_ROWS_AT_ONCE = 512
_MOST_TREES = _MOST_CLASSES = 256  # in a file, so that a damaged one can't exhaust memory


@dataclass(frozen=True)
class Forest:
    """The nodes of all trees, numbered together.

    Node `n` asks about `features[n]`, and goes on to `children[n, 0]` if a row lacks it and to
    `children[n, 1]` if not. A leaf is its own child. It gives the classes
    `vote_classes[vote_starts[n] : vote_starts[n + 1]]` the probabilities in `vote_shares`. Leaves
    are nearly pure, so that is far smaller than scikit-learn's table of nodes by classes.
    """

    roots: NDArray[np.int32]
    features: NDArray[np.int32]
    children: NDArray[np.int32]
    vote_starts: NDArray[np.int32]
    vote_classes: NDArray[np.int32]
    vote_shares: NDArray[np.float64]

    @classmethod
    def from_scikit_learn(cls, classifier: "RandomForestClassifier") -> "Forest":
        """Convert a forest over 0 and 1, at most `MAXIMUM_DEPTH` deep, with numbers as classes."""
        roots, features, children, vote_counts, vote_classes, vote_shares = [], [], [], [], [], []
        offset = 0
        for estimator in classifier.estimators_:
            tree = estimator.tree_
            is_leaf = tree.children_left[:, None] < 0
            branches = np.stack([tree.children_left, tree.children_right], axis=1)
            shares = tree.value[:, 0] * is_leaf
            nodes, classes = shares.nonzero()
            roots.append(offset)
            features.append(np.maximum(tree.feature, 0))
            children.append(
                offset + np.where(is_leaf, np.arange(tree.node_count)[:, None], branches)
            )
            vote_counts.append(np.bincount(nodes, minlength=tree.node_count))
            vote_classes.append(classifier.classes_[classes])
            vote_shares.append(shares[nodes, classes])
            offset += tree.node_count
        return cls(
            roots=np.array(roots, dtype=np.int32),
            features=np.concatenate(features).astype(np.int32),
            children=np.concatenate(children).astype(np.int32),
            vote_starts=np.concatenate([[0], *vote_counts]).cumsum().astype(np.int32),
            vote_classes=np.concatenate(vote_classes).astype(np.int32),
            vote_shares=np.concatenate(vote_shares),
        )

    def predict(self, rows: Sequence[Sequence[int]]) -> list[int]:
        """The class with the highest mean probability for each row, given as its features."""
        predictions: list[int] = []
        for start in range(0, len(rows), _ROWS_AT_ONCE):
            leaves = self._leaves(rows[start : start + _ROWS_AT_ONCE])
            predictions += self._vote(leaves).tolist()
        return predictions

    def _leaves(self, rows: Sequence[Sequence[int]]) -> NDArray[np.int32]:
        """The leaf that each row reaches in each tree, of shape (rows, trees)."""
        present = np.fromiter(chain.from_iterable(rows), dtype=np.intp)
        width = max(int(self.features.max()), int(present.max(initial=0))) + 1
        row_starts = np.arange(len(rows)) * width
        table = np.zeros(len(rows) * width, dtype=np.int8)
        table[np.repeat(row_starts, [len(row) for row in rows]) + present] = 1
        nodes = np.tile(self.roots, (len(rows), 1))
        for _ in range(MAXIMUM_DEPTH):
            answers = table.take(row_starts[:, None] + self.features.take(nodes))
            nodes = self.children.take(2 * nodes + answers)
        return nodes

    def _vote(self, leaves: NDArray[np.int32]) -> NDArray[np.intp]:
        starts = self.vote_starts[leaves].ravel()
        counts = self.vote_starts[leaves + 1].ravel() - starts
        votes = np.repeat(starts - counts.cumsum() + counts, counts) + np.arange(counts.sum())
        voters = np.repeat(np.arange(leaves.size) // len(self.roots), counts)
        classes = self.vote_classes[votes]
        width = int(classes.max(initial=0)) + 1
        sums = np.bincount(voters * width + classes, self.vote_shares[votes], len(leaves) * width)
        return (sums.reshape(len(leaves), width) / len(self.roots)).argmax(axis=1)

    def save(self, path: Path) -> None:
        path.write_bytes(save({item.name: getattr(self, item.name) for item in fields(self)}))

    @classmethod
    def load(cls, path: Path, *, feature_count: int, class_count: int) -> "Forest":
        """Read a forest, and raise ValueError unless every index in it is in range."""
        forest = cls(**load(path.read_bytes()))
        nodes, votes = forest.features.size, forest.vote_classes.size
        if forest.roots.size > _MOST_TREES or class_count > _MOST_CLASSES:
            raise ValueError("the forest has too many trees or classes")
        for name, shape, limit in [
            ("roots", (max(forest.roots.size, 1),), nodes),
            ("features", (nodes,), feature_count),
            ("children", (nodes, 2), nodes),
            ("vote_starts", (nodes + 1,), votes + 1),
            ("vote_classes", (votes,), class_count),
            ("vote_shares", (votes,), 2),
        ]:
            array = getattr(forest, name)
            kind = np.float64 if name == "vote_shares" else np.int32
            if array.shape != shape or array.dtype != kind:
                raise ValueError(f"{name} has the wrong shape or type")
            if not ((array >= 0) & (array < limit)).all():
                raise ValueError(f"{name} is out of range")
        if not np.isin(np.diff(forest.vote_starts), np.arange(class_count + 1)).all():
            raise ValueError("vote_starts is out of order")
        return forest

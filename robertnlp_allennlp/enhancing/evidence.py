"""How sure a network is of its tree, and the probabilities of the edges that follow from it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from robertnlp_allennlp.enhancing.links import Kind, Link
from robertnlp_allennlp.graphs.sentence import Sentence

_BOUND = 1e-6
_MOST_STEPS = 50
_PRIOR_WEIGHT = 1.0  # holds the fit near the identity where there are only a few words


@dataclass(frozen=True, slots=True)
class Evidence:
    """What a network says of one sentence.

    `tree`, of shape (words,), is the probability of each word's head together with its relation.
    The root word's relation is always `root`, so for that word it is the head's alone.
    """

    tree: NDArray[np.floating]


@dataclass(frozen=True)
class Calibration:
    """Turns a network's probabilities into the shares of its edges that are right.

    calibrated = sigmoid(slope * logit(probability) + bias)
    """

    slope: float = 1.0
    bias: float = 0.0

    @classmethod
    def fit(
        cls, parsed: Sequence[Sentence], evidence: Sequence[Evidence], gold: Sequence[Sentence]
    ) -> "Calibration":
        """Logistic regression on held-out trees. Both sides must have the same words."""
        rows = [
            (chance, (word.head, word.deprel) == (right.head, right.deprel))
            for sentence, known, answer in zip(parsed, evidence, gold, strict=True)
            for word, chance, right in zip(sentence.words, known.tree, answer.words, strict=True)
            if right.head is not None
        ]
        chances, correct = np.array(rows, dtype=np.float64).reshape(-1, 2).T
        inputs = np.stack([_logit(chances), np.ones(len(rows))], axis=1)
        identity, weights = np.array([1.0, 0.0]), np.zeros(2)
        for _ in range(_MOST_STEPS):  # Newton's method, which is stable from zero
            fitted = _sigmoid(inputs @ weights)
            gradient = inputs.T @ (fitted - correct) + _PRIOR_WEIGHT * (weights - identity)
            curvature = (inputs.T * fitted * (1 - fitted)) @ inputs + _PRIOR_WEIGHT * np.eye(2)
            weights -= np.linalg.solve(curvature, gradient)
        return cls(*weights.round(4).tolist())

    def __call__(self, evidence: Evidence) -> list[float]:
        return _sigmoid(self.slope * _logit(evidence.tree) + self.bias).tolist()

    @classmethod
    def from_json(cls, content: Mapping[str, Any]) -> "Calibration":
        numbers = float(content["slope"]), float(content["bias"])
        if not np.isfinite(numbers).all():
            raise ValueError("the calibration is not a number")
        return cls(*numbers)


def probabilities(links: Sequence[Link], tree: Sequence[float]) -> dict[Link, float]:
    """Each link's chance, times those of all the edges and decisions that it follows from.

    `tree` has the probability of each word's edge, or is empty for a tree that was given.
    """
    known: dict[Link, float] = {}
    for link in links:
        chance = link.chance
        node = (
            link.dependent if link.kind == Kind.TREE and link.dependent <= len(tree) else link.via
        )
        if 0 < node <= len(tree):
            chance *= tree[node - 1]
        known[link] = chance * known[link.source] if link.source else chance
    return known


def _logit(chances: NDArray[np.floating]) -> NDArray[np.float64]:
    bounded = np.nan_to_num(chances.astype(np.float64)).clip(_BOUND, 1 - _BOUND)
    return np.log(bounded / (1 - bounded))


def _sigmoid(logits: NDArray[np.float64]) -> NDArray[np.float64]:
    return (1 + np.tanh(logits / 2)) / 2

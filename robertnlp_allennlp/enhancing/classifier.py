"""A small neural classifier over named features, fitted and run with NumPy."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import chain, repeat
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from robertnlp_allennlp.labels.storage import strings

StoredArrays = Mapping[str, NDArray[Any]]
_HEAD_START = 2.0
_ROWS_AT_ONCE = 256
_MOST_WIDTH = _MOST_CLASSES = 256
# These bound the time of fitting, and the size of the model, on any treebank.
_MOST_FEATURES = 8000
_WIDTH = 48
_BATCH = 64
_EPOCHS = 10
_FEWEST_STEPS, _MOST_STEPS = 150, 6000
_RATE = 0.04
_DAMPING = 0.1  # keeps the first steps of a rare feature small
_DROPOUT = 0.2


class Question(NamedTuple):
    """The names of the features that are present, and the class that the rules expect."""

    features: Sequence[str]
    expected: int


@dataclass(frozen=True)
class Classifier:
    """One hidden layer over a bag of features, with a head start for the expected class.

        logits = relu(sum of embeddings[feature]) @ output + head start * one-hot(expected)

    So it learns only where a treebank departs from the rules, and follows them where it has seen
    nothing. `embeddings` is (1 + features, width), with zeros first for unknown features, and
    `output` is (width, classes).
    """

    features: list[str]
    classes: list[str]
    embeddings: NDArray[np.float32]
    output: NDArray[np.float32]

    @classmethod
    def fit(
        cls, questions: Sequence[Question], answers: Sequence[int], classes: list[str]
    ) -> "Classifier":
        counts = Counter(chain.from_iterable(question.features for question in questions))
        fewest = 1 if len(questions) < 500 else 3
        features = [name for name, count in counts.most_common(_MOST_FEATURES) if count >= fewest]
        random = np.random.default_rng(0)
        embeddings = random.normal(0, 0.03, (1 + len(features), _WIDTH)).astype(np.float32)
        output = random.normal(0, 0.1, (_WIDTH, len(classes))).astype(np.float32)
        embeddings[0] = 0
        fitted = cls(features, classes, embeddings, output)
        if questions:
            fitted._train(questions, np.array(answers), random)
        for array in (embeddings, output):  # as they will be after saving
            array[:] = array.astype(np.float16)
        return fitted

    def _train(
        self, questions: Sequence[Question], answers: NDArray[np.int_], random: np.random.Generator
    ) -> None:
        """Adagrad on the cross-entropy, with features and hidden units dropped at random."""
        numbers, starts = self._encode(questions)
        lengths = np.diff(starts, append=len(numbers))
        expected = np.array([question.expected for question in questions])
        steps = min(max(_EPOCHS * len(questions) // _BATCH, _FEWEST_STEPS), _MOST_STEPS)
        epochs = -(-steps * _BATCH // len(questions))
        order = np.concatenate([random.permutation(len(questions)) for _ in range(epochs)])
        squares = np.full(len(self.embeddings), 1e-3, np.float32)
        output_squares = np.full_like(self.output, 1e-1)
        everyone = np.arange(_BATCH)
        for step, batch in enumerate(order[: steps * _BATCH].reshape(steps, _BATCH)):
            sizes = lengths[batch]
            rows = np.repeat(everyone, sizes)
            present = numbers[(starts[batch] - sizes.cumsum() + sizes)[rows] + np.arange(len(rows))]
            kept = (random.random(len(present)) >= _DROPOUT) & (present > 0)
            used, columns = np.unique(present[kept], return_inverse=True)
            inputs = np.zeros((_BATCH, len(used)), np.float32)
            inputs[rows[kept], columns] = 1 / (1 - _DROPOUT)
            sums = inputs @ self.embeddings[used]
            gates = ((sums > 0) & (random.random(sums.shape) >= _DROPOUT)) / np.float32(
                1 - _DROPOUT
            )
            hidden = sums * gates
            errors = self._probabilities(hidden, expected[batch])
            errors[everyone, answers[batch]] -= 1
            gradient = inputs.T @ (errors @ self.output.T * gates)
            output_gradient = hidden.T @ errors
            rate = np.float32(_RATE * min(1, 2 * (1 - step / steps)))
            squares[used] += np.square(gradient).mean(1)
            self.embeddings[used] -= rate / np.sqrt(squares[used, None] + _DAMPING) * gradient
            output_squares += np.square(output_gradient)
            self.output[:] -= rate * output_gradient / np.sqrt(output_squares)

    def __call__(self, questions: Sequence[Question]) -> NDArray[np.float32]:
        """The probabilities of the classes, of shape (questions, classes)."""
        parts = [np.zeros((0, len(self.classes)), np.float32)]
        for start in range(0, len(questions), _ROWS_AT_ONCE):
            batch = questions[start : start + _ROWS_AT_ONCE]
            numbers, starts = self._encode(batch)
            sums = np.add.reduceat(self.embeddings.take(numbers, 0), starts)
            expected = np.array([question.expected for question in batch])
            parts.append(self._probabilities(np.maximum(sums, 0), expected))
        return np.concatenate(parts)

    def _probabilities(
        self, hidden: NDArray[np.float32], expected: NDArray[np.int_]
    ) -> NDArray[np.float32]:
        logits = hidden @ self.output
        logits[np.arange(len(logits)), expected] += _HEAD_START
        shares = np.exp(logits - logits.max(1, keepdims=True))
        return shares / shares.sum(1, keepdims=True)

    def _encode(self, questions: Sequence[Question]) -> tuple[NDArray[np.intp], NDArray[np.intp]]:
        """The numbers of all the questions' features, and where each question's start."""
        names = chain.from_iterable(question.features for question in questions)
        numbers = np.fromiter(map(self._numbers.get, names, repeat(0)), np.intp)
        lengths = np.array([len(question.features) for question in questions])
        return numbers, lengths.cumsum() - lengths

    @cached_property
    def _numbers(self) -> dict[str, int]:
        return {name: number for number, name in enumerate(self.features, 1)}

    def to_json(self) -> dict[str, list[str]]:
        return {"features": self.features, "classes": self.classes}

    def arrays(self, name: str) -> dict[str, NDArray[np.float16]]:
        return {
            f"{name}.embeddings": self.embeddings.astype(np.float16),
            f"{name}.output": self.output.astype(np.float16),
        }

    @classmethod
    def restore(cls, name: str, tables: Mapping[str, Any], arrays: StoredArrays) -> "Classifier":
        """The reverse of `to_json` and `arrays`. Raises ValueError unless all the parts fit."""
        features, classes = strings(tables["features"]), strings(tables["classes"])
        embeddings, output = arrays[f"{name}.embeddings"], arrays[f"{name}.output"]
        width = output.size // max(len(classes), 1)
        if not (0 < width <= _MOST_WIDTH and len(classes) <= _MOST_CLASSES):
            raise ValueError(f"the classifier of {name} is empty or too large")
        if (embeddings.shape, output.shape) != ((1 + len(features), width), (width, len(classes))):
            raise ValueError(f"the arrays of {name} have the wrong shape")
        if embeddings.dtype != np.float16 or output.dtype != np.float16:
            raise ValueError(f"the arrays of {name} have the wrong type")
        loaded = cls(features, classes, embeddings.astype(np.float32), output.astype(np.float32))
        if not (np.isfinite(loaded.embeddings).all() and np.isfinite(loaded.output).all()):
            raise ValueError(f"the arrays of {name} hold values that are not numbers")
        return loaded

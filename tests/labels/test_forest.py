from dataclasses import replace

import numpy as np
import pytest

from robertnlp_allennlp.labels.forest import Forest
from robertnlp_allennlp.labels.transducer import fit_classifier

FEATURES, CLASSES = 150, 12


def rows_of(matrix):
    return [row.nonzero()[0].tolist() for row in matrix]


@pytest.fixture(scope="module")
def classifier():
    """Noisy and sparse, so that leaves are mixed, votes tie and trees reach the depth limit."""
    random = np.random.default_rng(0)
    matrix = random.random((1500, FEATURES)) < 0.01
    matrix[0, -1] = True
    noise = random.integers(CLASSES, size=len(matrix))
    classes = np.where(random.random(len(matrix)) < 0.3, noise, matrix.argmax(1) % CLASSES)
    return fit_classifier(rows_of(matrix), classes.tolist())


def test_saved_arrays_predict_what_scikit_learn_does(classifier, tmp_path):
    Forest.from_scikit_learn(classifier).save(tmp_path / "forest")
    forest = Forest.load(tmp_path / "forest", feature_count=FEATURES, class_count=CLASSES)
    matrix = np.random.default_rng(1).random((1300, FEATURES)) < 0.015
    expected = classifier.predict(matrix).tolist()
    assert len(set(expected)) == CLASSES
    assert forest.predict(rows_of(matrix)) == expected
    assert [forest.predict([row])[0] for row in rows_of(matrix[:30])] == expected[:30]
    assert forest.predict([]) == []


@pytest.mark.parametrize(
    ("name", "damage"),
    [
        ("children", lambda array: array + len(array)),
        ("children", lambda array: array[:, 0].copy()),
        ("features", lambda array: array - 1),
        ("features", lambda array: array.astype(np.float32)),
        ("roots", lambda array: array[:0]),
        ("roots", lambda array: np.tile(array, 1000)),
        ("vote_starts", lambda array: array[::-1].copy()),
        ("vote_classes", lambda array: array + CLASSES),
        ("vote_shares", lambda array: array * np.nan),
    ],
)
def test_damaged_arrays_are_refused(classifier, tmp_path, name, damage):
    forest = Forest.from_scikit_learn(classifier)
    replace(forest, **{name: damage(getattr(forest, name))}).save(tmp_path / "forest")
    with pytest.raises(ValueError, match=f"{name}|too many"):
        Forest.load(tmp_path / "forest", feature_count=FEATURES, class_count=CLASSES)


def test_a_cycle_of_nodes_still_ends(classifier):
    forest = Forest.from_scikit_learn(classifier)
    assert replace(forest, children=np.zeros_like(forest.children)).predict([[1], []]) == [0, 0]

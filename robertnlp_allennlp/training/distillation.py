"""A teacher's probabilities as a student's targets."""

from collections.abc import Sequence

import numpy as np
from tqdm import tqdm

from robertnlp_allennlp.decoding.edge_labels import NO_EDGE
from robertnlp_allennlp.inference.model import Scorer, Unscored
from robertnlp_allennlp.training.examples import Example

NEGLIGIBLE = 0.002  # a smaller probability counts towards no edge, which keeps the targets sparse


def soften(
    examples: Sequence[Example],
    teacher: Scorer,
    style: str,
    labels: Sequence[str],
    *,
    weight: float,
) -> None:
    """Replace `weight` of each example's edge targets with the teacher's, matched by label name."""
    known = [name for name in teacher.inventory.edges if name in labels[NO_EDGE + 1 :]]
    theirs = [teacher.inventory.edges.index(name) for name in known]
    ours = np.array([labels.index(name) for name in known])
    forms = [example.sentence.forms() for example in examples]
    for batch, _ in tqdm(teacher.members[0].plan(forms), "teacher", disable=None):
        probabilities = teacher.read(
            [Unscored(forms[index], style) for index in batch]
        ).edge_table()[0]
        for index, padded in zip(batch, probabilities, strict=True):
            example, size = examples[index], len(forms[index]) + 1
            doubt = padded[:size, :size, NO_EDGE] < 1 - NEGLIGIBLE
            heads, dependents = doubt.nonzero()
            pairs = np.column_stack([heads, dependents])[(dependents != heads) & (dependents > 0)]
            own = padded[pairs[:, 0], pairs[:, 1]][:, theirs]
            pair, label = (own > NEGLIGIBLE).nonzero()
            example.edges = np.vstack([example.edges, np.column_stack([pairs[pair], ours[label]])])
            example.weights = np.hstack([example.weights * (1 - weight), own[pair, label] * weight])

"""Fitting a style's quick model of boundaries, from the tokens of its treebank."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array
from sklearn.linear_model import SGDClassifier

from robertnlp_allennlp.decoding.scores import Floats, Mask
from robertnlp_allennlp.graphs.sentence import Sentence
from robertnlp_allennlp.segmentation.boundaries import (
    FIRST_EDIT,
    IN_MULTIWORD,
    SENTENCE_END,
    TOKEN_END,
)
from robertnlp_allennlp.segmentation.multiword import FIXED_EDITS, KEEP, SPLIT
from robertnlp_allennlp.segmentation.quick import (
    CUT_INSIDE,
    DECISIONS,
    IRREGULAR,
    WORD_END,
    QuickModel,
)
from robertnlp_allennlp.segmentation.runs import Runs, find, find_runs, lowercase_words
from robertnlp_allennlp.training.examples import IGNORED
from robertnlp_allennlp.training.passages import LabelledPassage, PassageSampler

MOST_CHARACTERS = 2_000_000  # of a larger treebank, a sample serves
MOST_FEATURES = 20_000  # that are kept, at 16 bytes each
PASSES, RATE = 6, 0.2  # of averaged stochastic gradient descent
RUN_ON = 0.25


def fit_quick_model(
    sentences: Sequence[Sentence], added: Sequence[Sentence] = ()
) -> QuickModel | None:
    """From a treebank, and from what is `added` to it. There is none where they have no text."""
    passages = _sample(sentences, MOST_CHARACTERS) + _sample(added, MOST_CHARACTERS // 2)
    if not passages:
        return None
    texts = [each.text for each in passages]
    lowercase = lowercase_words(texts)
    runs = find_runs(texts, lowercase)
    hashes, counts = np.unique(runs.features, return_counts=True)
    common = np.insert(hashes[counts > 1], 0, 0)
    columns = find(common, runs.features)
    rows, places = columns.nonzero()
    where = rows.astype(np.int32), columns[rows, places].astype(np.int32)
    table = csr_array((np.ones(len(rows)), where), (len(columns), len(common)))
    weights = np.stack([_fit(table, own) for own in _targets(passages, runs).T], 1)
    kept = np.union1d(0, (-abs(weights).max(1)).argsort(kind="stable")[:MOST_FEATURES])
    return QuickModel(common[kept], weights[kept].astype(np.float16), lowercase)


def _sample(sentences: Sequence[Sentence], characters: int) -> list[LabelledPassage]:
    random = np.random.default_rng(0)
    passages = PassageSampler(sentences, 0, FIXED_EDITS).paragraphs(random, RUN_ON)
    random.shuffle(passages)  # type: ignore[arg-type]
    sizes = np.cumsum([len(each.text) for each in passages])
    return passages[: sizes.searchsorted(characters) + 1]


def _targets(passages: Sequence[LabelledPassage], runs: Runs) -> NDArray[np.int16]:
    """Shaped (run, decision), from the targets of the characters."""
    characters = np.concatenate([each.targets for each in passages])
    sizes = np.array([len(each.text) for each in passages])
    offsets = (sizes.cumsum() - sizes)[runs.passages]
    firsts, lasts = runs.starts + offsets, runs.ends + offsets - 1
    targets = np.empty((len(lasts), DECISIONS), np.int16)
    for decision in (TOKEN_END, SENTENCE_END, IN_MULTIWORD):
        targets[:, decision] = characters[lasts, decision]

    def within(marks: Mask) -> Mask:
        """Whether any character of a run but its last is marked."""
        before = marks.cumsum() - marks
        return before[lasts] > before[firsts]

    edits = characters[:, FIRST_EDIT]
    targets[:, CUT_INSIDE] = within(characters[:, TOKEN_END] > 0)
    targets[:, WORD_END] = edits[lasts] == FIXED_EDITS.index(SPLIT)
    targets[:, IRREGULAR] = within(edits != FIXED_EDITS.index(KEEP)) | (edits[lasts] == IGNORED)
    targets[targets[:, IN_MULTIWORD] <= 0, WORD_END:] = IGNORED
    return targets


def _fit(table: csr_array, targets: NDArray[np.int16]) -> Floats:
    """Each feature's weight. One row without features gives either answer, so both occur."""
    rows = (targets != IGNORED).nonzero()[0]
    table = table[rows]
    table.resize(len(rows) + 2, table.shape[1])
    model = SGDClassifier(
        "log_loss",
        alpha=1 / table.shape[0],
        fit_intercept=False,
        max_iter=PASSES,
        tol=None,
        learning_rate="constant",
        eta0=RATE,
        average=True,
        random_state=0,
    )
    return model.fit(table, [*targets[rows], 0, 1]).coef_[0]

"""The segmenter that every model brings."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from robertnlp_allennlp.decoding.scores import Floats
from robertnlp_allennlp.errors import UserError
from robertnlp_allennlp.inference.batching import plan_batches, run_batches
from robertnlp_allennlp.inference.model import Model, Scorer
from robertnlp_allennlp.segmentation.boundaries import FIRST_EDIT, decode_boundaries
from robertnlp_allennlp.segmentation.characters import GAP
from robertnlp_allennlp.segmentation.spans import SentenceSpans

WINDOW = 800  # characters that the network reads at once
MARGIN = 60  # of which so many at each cut are only context
CHARACTERS_A_PIECE = 8  # that take as much memory as one wordpiece


class Window(NamedTuple):
    """`text` starts at `start` in its passage, and decides the characters in `decides`."""

    passage: int
    text: str
    start: int
    decides: slice


def cut_windows(passage: str, number: int) -> list[Window]:
    """Overlapping windows of about equal size."""
    count = max(1, -(-(len(passage) - 2 * MARGIN) // (WINDOW - 2 * MARGIN)))
    cuts = [len(passage) * index // count for index in range(count + 1)]
    windows = []
    for first, end in zip(cuts, cuts[1:], strict=False):
        start = max(0, first - MARGIN)
        text = passage[start : end + MARGIN]
        start += text[0] == " "
        windows.append(Window(number, text.strip(" "), start, slice(first, end)))
    return windows


class ModelSegmenter:
    """Segments in one style. The members of an ensemble pool their logits for the boundaries."""

    def __init__(self, scorer: Scorer, style: str) -> None:
        self._models = [member for member in scorer.members if member.description.segments]
        self._style = style

    def segment(self, passages: Sequence[str]) -> list[list[SentenceSpans]]:
        if not passages:
            return []
        if not self._models:
            raise UserError("the model was trained without a segmenter, so it needs given words")
        first, *others = self._models
        logits = self._logits(first, passages)
        for model in others:
            for total, own in zip(logits, self._logits(model, passages), strict=True):
                total[:, :FIRST_EDIT] += own[:, :FIRST_EDIT]
        for total in logits if others else ():
            total[:, :FIRST_EDIT] /= len(self._models)
        habits, edits = first.style(self._style).habits, first.inventory.edits
        return [
            decode_boundaries(passage, own, habits=habits, edits=edits)
            for passage, own in zip(passages, logits, strict=True)
        ]

    def _logits(self, model: Model, passages: Sequence[str]) -> list[Floats]:
        windows = [
            each for number, text in enumerate(passages) for each in cut_windows(text, number)
        ]
        width, backend = FIRST_EDIT + len(model.inventory.edits), model.backend
        logits = [np.empty((len(passage), width), np.float32) for passage in passages]

        def score(items: list[int]) -> None:
            batch = [windows[index] for index in items]
            styles = [model.style_number(self._style)] * len(batch)
            inputs = model.inputs.for_passages([window.text for window in batch], styles)
            boundaries = backend.fetch(backend.run("boundaries", inputs._asdict())["boundaries"])
            offset = 0
            for passage, text, start, decides in batch:
                rows = slice(offset + decides.start - start, offset + decides.stop - start)
                logits[passage][decides] = boundaries[rows]
                offset += len(text) + GAP

        # A long word may be a single unknown piece, and each of its characters still costs.
        sizes = [
            max(model.inputs.passage_size(window.text), len(window.text) // CHARACTERS_A_PIECE)
            for window in windows
        ]
        run_batches(score, plan_batches(sizes, [0] * len(sizes), backend.budget), backend.threads)
        return logits

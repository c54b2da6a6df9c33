"""The segmenter that every model brings."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from robertnlp_allennlp.decoding.scores import Floats
from robertnlp_allennlp.errors import UserError
from robertnlp_allennlp.runtime.batching import plan_batches, run_ahead
from robertnlp_allennlp.runtime.model import Model
from robertnlp_allennlp.segmentation.boundaries import FIRST_EDIT, decode_boundaries
from robertnlp_allennlp.segmentation.characters import GAP
from robertnlp_allennlp.segmentation.spans import SentenceSpans

WINDOW = 800  # characters that the network reads at once
MARGIN = 60  # of which so many at each cut are only context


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
    def __init__(self, model: Model) -> None:
        self._model = model

    def segment(self, passages: Sequence[str]) -> list[list[SentenceSpans]]:
        if passages and not self._model.description.segments:
            raise UserError("the model was trained without a segmenter, so it needs given words")
        habits, edits = self._model.conventions.habits, self._model.inventory.edits
        return [
            decode_boundaries(passage, logits, habits=habits, edits=edits)
            for passage, logits in zip(passages, self._logits(passages), strict=True)
        ]

    def _logits(self, passages: Sequence[str]) -> list[Floats]:
        model = self._model
        windows = [
            each for number, text in enumerate(passages) for each in cut_windows(text, number)
        ]
        sizes = [sum(map(len, model.inputs.split(window.text.split(" ")))) for window in windows]
        plan = plan_batches(sizes, [0] * len(sizes), model.backend.budget)
        batches = [[windows[index] for index in batch] for batch in plan]
        started = (
            model.backend.segment(
                model.inputs.for_passages([each.text for each in batch], [model.style] * len(batch))
            )
            for batch in batches
        )
        width = FIRST_EDIT + len(model.inventory.edits)
        logits = [np.empty((len(passage), width), np.float32) for passage in passages]
        for batch, outputs in zip(
            batches, run_ahead(started, model.backend.lookahead), strict=True
        ):
            offset = 0
            for passage, text, start, decides in batch:
                rows = slice(offset + decides.start - start, offset + decides.stop - start)
                logits[passage][decides] = outputs["boundaries"][rows]
                offset += len(text) + GAP
        return logits

"""The segmenter that every model brings."""

from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from robertnlp_allennlp.decoding.scores import Floats
from robertnlp_allennlp.errors import UserError
from robertnlp_allennlp.inference.batching import plan_batches, run_batches
from robertnlp_allennlp.inference.model import Model, Scorer
from robertnlp_allennlp.segmentation.boundaries import FIRST_EDIT, decode_boundaries
from robertnlp_allennlp.segmentation.characters import GAP
from robertnlp_allennlp.segmentation.quick import Doubt, Guess, settled
from robertnlp_allennlp.segmentation.spans import SentenceSpans

WINDOW = 800  # characters that the network reads at once
MARGIN = 60  # of which so many at each cut are only context
CHARACTERS_A_PIECE = 8  # that take as much memory as one wordpiece
LONGEST_WORD = 20  # characters that a window grows by, so that it holds whole words


class Window(NamedTuple):
    """`text` starts at `start` in its passage, and decides the characters in `decides`."""

    passage: int
    text: str
    start: int
    decides: slice


def cut_windows(passage: str, number: int, read: slice, decided: slice) -> list[Window]:
    """Overlapping windows of about equal size over the `read` part, for the `decided` within it."""
    size = read.stop - read.start
    count = max(1, -(-(size - 2 * MARGIN) // (WINDOW - 2 * MARGIN)))
    cuts = [read.start + size * index // count for index in range(count + 1)]
    windows = []
    for first, end in pairwise(cuts):
        start = max(read.start, first - MARGIN)
        text = passage[start : min(read.stop, end + MARGIN)]
        start += text[0] == " "
        decides = slice(max(first, decided.start), min(end, decided.stop))
        if decides.start < decides.stop:
            windows.append(Window(number, text.strip(" "), start, decides))
    return windows


def windows_around(passage: str, number: int, doubts: Sequence[Doubt]) -> list[Window]:
    """Windows that decide the doubts. Those whose contexts touch are read together."""
    spans: list[tuple[slice, slice]] = []
    for start, end, context in doubts:
        left, right = max(0, start - context), min(len(passage), end + context)
        # To the next space, unless that is far: half a word would mislead.
        space = passage.rfind(" ", max(0, left - LONGEST_WORD), left + 1)
        left = space + 1 if space >= 0 else max(0, left - LONGEST_WORD)
        space = passage.find(" ", right - 1, right + LONGEST_WORD)
        right = space if space >= 0 else min(len(passage), right + LONGEST_WORD)
        while spans and left <= spans[-1][0].stop:
            read, decided = spans.pop()
            left, right, start = min(left, read.start), max(right, read.stop), decided.start
        spans.append((slice(left, right), slice(start, end)))
    return [each for span in spans for each in cut_windows(passage, number, *span)]


class ModelSegmenter:
    """Segments in one style. Its quick model goes first, and the network settles what is in doubt.

    The members of an ensemble pool their logits for the boundaries.
    """

    def __init__(self, scorer: Scorer, style: str, *, quick: bool = True) -> None:
        self._models = [member for member in scorer.members if member.description.segments]
        self._style, self._quick = style, quick

    def segment(self, passages: Sequence[str]) -> list[list[SentenceSpans]]:
        if not passages:
            return []
        if not self._models:
            raise UserError("the model was trained without a segmenter, so it needs given words")
        first = self._models[0]
        style, edits = first.style(self._style), first.inventory.edits
        if quick_model := style.quick_model if self._quick else None:
            guesses = list(quick_model(passages, style.habits, len(edits)))
        else:
            width = FIRST_EDIT + len(edits)
            guesses = [
                Guess(np.zeros((len(each), width), np.float32), [Doubt(0, len(each), 0)])
                for each in passages
            ]
        windows = [
            window
            for number, passage in enumerate(passages)
            for window in windows_around(passage, number, guesses[number].doubts)
        ]
        own, *others = (self._score(model, windows) for model in self._models)
        for (passage, _, _, decides), logits, *more in zip(windows, own, *others, strict=True):
            for each in more:
                logits[:, :FIRST_EDIT] += each[:, :FIRST_EDIT]
            logits[:, :FIRST_EDIT] /= len(self._models)
            guessed = guesses[passage].logits
            guessed[decides] = settled(guessed[decides], logits) if quick_model else logits
        return [
            decode_boundaries(passage, guess.logits, habits=style.habits, edits=edits)
            for passage, guess in zip(passages, guesses, strict=True)
        ]

    def _score(self, model: Model, windows: Sequence[Window]) -> list[Floats]:
        """The logits of the characters that each window decides."""
        backend, scored = model.backend, {}

        def score(items: list[int]) -> None:
            batch = [windows[index] for index in items]
            styles = [model.style_number(self._style)] * len(batch)
            inputs = model.inputs.for_passages([window.text for window in batch], styles)
            boundaries = backend.fetch(backend.run("boundaries", inputs._asdict())["boundaries"])
            offset = 0
            for index, window in zip(items, batch, strict=True):
                shift, decides = offset - window.start, window.decides
                scored[index] = boundaries[shift + decides.start : shift + decides.stop]
                offset += len(window.text) + GAP

        # A long word may be a single unknown piece, and each of its characters still costs.
        sizes = [
            max(model.inputs.passage_size(window.text), len(window.text) // CHARACTERS_A_PIECE)
            for window in windows
        ]
        run_batches(score, plan_batches(sizes, [0] * len(sizes), backend.budget), backend.threads)
        return [scored[index] for index in range(len(windows))]

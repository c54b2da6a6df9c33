"""The network's inputs, as arrays. `Network` describes each."""

from bisect import bisect
from collections.abc import Sequence
from itertools import chain
from math import ceil
from typing import NamedTuple

import numpy as np

from robertnlp_allennlp.decoding.scores import Integers
from robertnlp_allennlp.model.description import Description
from robertnlp_allennlp.model.wordpieces import CAPITAL, Wordpieces
from robertnlp_allennlp.segmentation.characters import GAP, Alphabet

SplitSentence = list[tuple[int, ...]]  # the codes of each word's pieces
WORD_EDGE = 64  # of a word longer than twice this many characters, the encoder reads the two ends
MOST_PIECES = 2048  # that the encoder reads of one sentence: two for each word of the longest
# Training sees few longer sentences. Rows of this many pieces parse one better, and quicker too.
SENTENCE_WINDOW = 192


class SentenceInputs(NamedTuple):
    """What `Network.score_trees` takes."""

    pieces: Integers
    capitals: Integers
    styles: Integers
    grid: Integers
    places: Integers
    word_ends: Integers
    nodes: Integers


class PassageInputs(NamedTuple):
    """What `Network.score_boundaries` takes."""

    pieces: Integers
    capitals: Integers
    styles: Integers
    grid: Integers
    places: Integers
    characters: Integers
    shapes: Integers
    owners: Integers


class InputBuilder:
    def __init__(self, wordpieces: Wordpieces, *, window: int, characters: Sequence[str]) -> None:
        self.wordpieces = wordpieces
        self._window = window
        self._alphabet = Alphabet(characters)

    @classmethod
    def for_model(cls, wordpieces: Wordpieces, description: Description) -> "InputBuilder":
        characters = description.inventory.characters
        return cls(wordpieces, window=description.shape.positions, characters=characters)

    def split(self, forms: Sequence[str]) -> SplitSentence:
        """A sentence's pieces. Where they are too many, the longest words lose their middles."""
        split = self.wordpieces.split
        words = [
            split(form if len(form) <= 2 * WORD_EDGE else form[:WORD_EDGE] + form[-WORD_EDGE:])[0]
            for form in forms
        ]
        if sum(map(len, words)) <= MOST_PIECES:
            return words
        lengths = np.array([len(word) for word in words])
        fitting = bisect(
            range(MOST_PIECES), MOST_PIECES, key=lambda most: int(lengths.clip(0, most).sum())
        )
        most = max(2, fitting - 1)
        return [word if len(word) <= most else (*word[: most - 1], word[-1]) for word in words]

    def passage_size(self, passage: str) -> int:
        """The number of pieces in a passage, all of which the segmenter reads."""
        return sum(len(self.wordpieces.split(chunk).codes) for chunk in passage.split(" "))

    def for_sentences(
        self, sentences: Sequence[SplitSentence], styles: Sequence[int]
    ) -> SentenceInputs:
        sequences = [list(chain.from_iterable(sentence)) for sentence in sentences]
        inputs, where = self._lay_out(sequences, styles, min(self._window, SENTENCE_WINDOW))
        lengths = np.fromiter(map(len, chain.from_iterable(sentences)), np.int64)
        ends = lengths.cumsum()
        counts = np.array([len(sentence) for sentence in sentences])
        nodes, _ = _grid(counts, skip=1)
        nodes += nodes >= 0
        nodes[:, 0] = 0
        word_ends = where[np.stack([ends - lengths, ends - 1], 1)]
        return SentenceInputs(*inputs, word_ends, nodes)

    def for_passages(self, passages: Sequence[str], styles: Sequence[int]) -> PassageInputs:
        """Each passage's characters are followed by `GAP` empty places."""
        sequences: list[list[int]] = []
        lengths: list[int] = []
        for passage in passages:
            sequences.append([])
            for pieces, sizes in map(self.wordpieces.split, passage.split(" ")):
                sequences[-1] += pieces
                lengths += sizes
                lengths[-1] += 1
            lengths[-1] += GAP - 1
        inputs, where = self._lay_out(sequences, styles, self._window)
        owners = where.repeat(lengths)
        text = "".join(passage + "\0" * GAP for passage in passages)
        codes = np.frombuffer(text.encode("utf-32-le"), np.uint32)
        # A space is no part of the piece that it follows, though it reads that piece's vector.
        characters, shapes = self._alphabet.describe(codes, np.where(codes > ord(" "), owners, -1))
        owners[codes == 0] = -1
        return PassageInputs(*inputs, characters, shapes, owners)

    def _lay_out(
        self, sequences: list[list[int]], styles: Sequence[int], window: int
    ) -> tuple[tuple[Integers, Integers, Integers, Integers, Integers], Integers]:
        """The encoder's inputs, and where in them each piece of the sequences is.

        A sequence longer than the window becomes overlapping rows of one length, and each of its
        pieces is read from a row in which it has context on both sides.
        """
        special, most = self.wordpieces.special, window - 2
        margin = most // 8
        pieces: list[int] = []
        where: list[int] = []
        rows: list[tuple[int, int]] = []
        for sequence, style in zip(sequences, styles, strict=True):
            between = len(sequence) - 2 * margin
            count = max(1, ceil(between / (most - 2 * margin)))
            done, room = 0, ceil(between / count) + 2 * margin
            while done < len(sequence):
                start = max(0, min(done - margin, len(sequence) - room))
                row = sequence[start : start + room]
                stop = len(sequence) if start + room >= len(sequence) else start + room - margin
                shift = len(pieces) + 1 - start
                where += range(done + shift, stop + shift)
                pieces += special.start, *row, special.end
                rows.append((len(row) + 2, style))
                done = stop
        lengths, row_styles = np.array(rows).T
        grid, places = _grid(lengths)
        capitals, ids = np.divmod(pieces, CAPITAL)
        return (ids, capitals, row_styles.repeat(lengths), grid, places), np.array(where)


def _grid(lengths: Integers, skip: int = 0) -> tuple[Integers, Integers]:
    """Items numbered along padded rows that start `skip` places in, and each item's flat place."""
    columns = np.arange(-skip, lengths.max())
    filled = (columns >= 0) & (columns < lengths[:, None])
    return np.where(filled, filled.cumsum().reshape(filled.shape) - 1, -1), np.flatnonzero(filled)

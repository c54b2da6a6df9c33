"""What every segmenter takes and gives."""

from collections.abc import Sequence
from typing import NamedTuple, Protocol


class TokenSpan(NamedTuple):
    """`passage[start:end]`. `words` is empty unless this is a multiword token."""

    start: int
    end: int
    words: tuple[str, ...] = ()


SentenceSpans = list[TokenSpan]


class Segmenter(Protocol):
    def segment(self, passages: Sequence[str]) -> list[list[SentenceSpans]]:
        """The sentences of each passage.

        A passage is a paragraph or a part of one. It is never empty, it is in NFC, and its only
        white space is single inner spaces. The tokens are in order, neither start nor end with a
        space, and together cover every other character once.
        """
        ...

"""What every segmenter takes and gives."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple, Protocol

MAX_TOKENS = 400  # a sentence found in raw text is cut to this; treebanks' longest are just below


class TokenSpan(NamedTuple):
    """`passage[start:end]`. `words` is empty unless this is a multiword token.

    `ending` says how likely a sentence is to end after the token, on any scale.
    """

    start: int
    end: int
    words: tuple[str, ...] = ()
    ending: float = 0.0


SentenceSpans = list[TokenSpan]


class Segmenter(Protocol):
    def segment(self, passages: Sequence[str]) -> list[list[SentenceSpans]]:
        """The sentences of each passage.

        A passage is a paragraph or a part of one. It is never empty, it is in NFC, and its only
        white space is single inner spaces. The tokens are in order, neither start nor end with a
        space, and together cover every other character once.
        """
        ...


def limit_length(tokens: SentenceSpans) -> Iterator[SentenceSpans]:
    """Cut a sentence that is too long at its likeliest ends, but not into crumbs."""
    start = 0
    while len(tokens) - start > MAX_TOKENS:
        candidates = range(start + MAX_TOKENS // 20, start + MAX_TOKENS)
        last = max(reversed(candidates), key=lambda index: tokens[index].ending)
        yield tokens[start : last + 1]
        start = last + 1
    yield tokens[start:]

"""Words to the encoder's wordpieces."""

from collections.abc import Iterable
from functools import lru_cache
from itertools import accumulate, pairwise
from typing import NamedTuple

from tokenizers import Tokenizer

from robertnlp_allennlp.labels.plain import plain_with_places
from robertnlp_allennlp.model.settings import MOST_CAPITALS

CACHED_WORDS = 1 << 15
LONGEST_CACHED = 40  # characters, which bounds the cache's memory
# An uncased vocabulary loses capitals, which tell names and sentence starts. So a piece's code is
# its id, plus this for each of its first two capitals. In a cased vocabulary, it is just the id.
CAPITAL = 1 << 24


class SpecialPieces(NamedTuple):
    start: int
    end: int
    mask: int
    unknown: int


class Split(NamedTuple):
    """The codes of a word's pieces, never none, and how many of its characters belong to each."""

    codes: tuple[int, ...]
    lengths: tuple[int, ...]


class Wordpieces:
    """`split` takes one word at a time, so a word's pieces never depend on its neighbours.

    It reads the word's plain spelling.
    """

    def __init__(self, tokenizer: Tokenizer, special: SpecialPieces) -> None:
        self.tokenizer = tokenizer
        self.special = special
        self._uncased = tokenizer.encode("The").ids == tokenizer.encode("the").ids
        self._cached_split = lru_cache(CACHED_WORDS)(self._split)

    def split(self, word: str) -> Split:
        return self._cached_split(word) if len(word) <= LONGEST_CACHED else self._split(word)

    def ids_in(self, words: Iterable[str]) -> set[int]:
        """The ids that reading these words takes, the special ones included."""
        codes = (code for word in words for code in self.split(word).codes)
        return {*self.special, *(code % CAPITAL for code in codes)}

    def _split(self, word: str) -> Split:
        spelled, places = plain_with_places(word)
        encoding = self.tokenizer.encode(spelled)
        pieces = tuple(encoding.ids) or (self.special.unknown,)
        starts = accumulate((places[start] for start, _ in encoding.offsets[1:]), max, initial=0)
        spans = list(pairwise([*starts, len(word)]))
        if self._uncased and not word.islower():
            pieces = tuple(
                piece + CAPITAL * min(sum(map(str.isupper, word[start:end])), MOST_CAPITALS)
                for piece, (start, end) in zip(pieces, spans, strict=True)
            )
        return Split(pieces, tuple(end - start for start, end in spans))

"""What the segmenter's network sees of each character."""

import unicodedata
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from robertnlp_allennlp.decoding.scores import Integers

UNKNOWN_CHARACTER = "<unknown>"  # the first of every alphabet
GAP = 2
_CATEGORIES = (
    "Lu Ll Lt Lm Lo Mn Mc Me Nd Nl No Pc Pd Ps Pe Pi Pf Po Sm Sc Sk So Zs Zl Zp Cc Cf Cs Co Cn"
)
# A shape is a Unicode category, and whether a wordpiece starts here, and whether one ends here.
SHAPES = 4 * len(_CATEGORIES.split())


class Alphabet:
    def __init__(self, characters: Sequence[str]) -> None:
        self._numbers = {character: number for number, character in enumerate(characters)}

    def describe(self, codes: NDArray[np.uint32], owners: Integers) -> tuple[Integers, Integers]:
        """Each code point's number and shape. `owners` is the wordpiece that each belongs to."""
        distinct, which = np.unique(codes, return_inverse=True)
        characters = [chr(code) for code in distinct.tolist()]
        numbers = np.array([self._numbers.get(character, 0) for character in characters])
        categories = np.array([_CATEGORIES.index(unicodedata.category(c)) // 3 for c in characters])
        changes = np.diff(owners, prepend=-1, append=-1) != 0
        return numbers[which], 4 * categories[which] + 2 * changes[:-1] + changes[1:]

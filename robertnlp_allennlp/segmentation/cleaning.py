"""Raw text to text that CoNLL-U can hold, with the way back to the raw offsets."""

import unicodedata
from bisect import bisect_right
from dataclasses import dataclass

import regex

# Spaces, line separators and control characters all separate tokens. So do the zero-width space
# and a stray byte order mark. Other invisible characters, such as joiners, stay with their token.
_SPACE = r"\p{Z}\p{Cc}\u200b\ufeff"
_INVISIBLE = r"\p{Default_Ignorable_Code_Point}"
_BLANK = _SPACE + _INVISIBLE
_IRREGULAR = regex.compile(
    rf"(?P<gap>\A[{_BLANK}]*(?:[{_SPACE}]|\Z)"
    rf"|(?! [^{_BLANK}])[{_SPACE}](?:[{_BLANK}]*(?:[{_SPACE}]|\Z))?)"
    rf"|[^{_SPACE}][\p{{M}}\p{{NFC_QC=M}}]+|\p{{NFC_QC=N}}"
)
_SURROGATE = regex.compile(r"\p{Cs}")
is_blank = regex.compile(rf"[{_BLANK}]*").fullmatch


@dataclass(slots=True)
class CleanText:
    """Text in NFC whose only white space is single inner spaces.

    From each of the `anchors` up to the next, offsets differ from the raw ones by its `shifts`.
    """

    text: str
    anchors: list[int]
    shifts: list[int]

    def raw_offset(self, offset: int) -> int:
        return offset + self.shifts[bisect_right(self.anchors, offset) - 1]


def clean(raw: str) -> CleanText:
    raw = _SURROGATE.sub("\ufffd", raw)
    parts: list[str] = []
    anchors, shifts = [0], [0]
    done = 0
    for match in _IRREGULAR.finditer(raw):
        start, end = match.span()
        if match.lastgroup != "gap":
            replacement = unicodedata.normalize("NFC", match[0])
        elif end < len(raw):
            replacement = " " if start else ""
        else:
            raw = raw[:start]
            break
        parts += raw[done:start], replacement
        done = end
        if removed := end - start - len(replacement):
            shifts.append(shifts[-1] + removed)
            anchors.append(end - shifts[-1])
    return CleanText("".join(parts) + raw[done:], anchors, shifts)


def clean_word(word: str) -> str:
    """A word that a user gave, changed only as far as CoNLL-U demands. It may come out empty."""
    if not word.isascii():
        word = unicodedata.normalize("NFC", _SURROGATE.sub("\ufffd", word))
    return " ".join(word.split())

"""Raw text to text that CoNLL-U can hold, with the way back to the raw offsets."""

import re
import unicodedata
from bisect import bisect_right
from collections.abc import Sequence
from dataclasses import dataclass

import regex

LINE_BREAKS = "\n\r\v\f\x85\u2028\u2029"
# Spaces, line separators and control characters all separate tokens. So do the zero-width space
# and a stray byte order mark. Other invisible characters, such as joiners, stay with their token.
_SPACE = r"\p{Z}\p{Cc}\u200b\ufeff"
_INVISIBLE = r"\p{Default_Ignorable_Code_Point}"
_BLANK = _SPACE + _INVISIBLE
_IRREGULAR = regex.compile(
    r"(?P<hyphenation>(?<=\p{L}\xad)[ \t]{0,8}+(?:\r\n?|\n)[ \t]{0,80}+(?=\p{Ll}))"
    rf"|(?P<gap>\A[{_BLANK}]*(?:[{_SPACE}]|\Z)"
    rf"|(?! [^{_BLANK}])[{_SPACE}](?:[{_BLANK}]*(?:[{_SPACE}]|\Z))?)"
    rf"|[^{_SPACE}][\p{{M}}\p{{NFC_QC=M}}]+|\p{{NFC_QC=N}}"
)
_SURROGATE = regex.compile(r"\p{Cs}")
# What a terminal acts on and doesn't show: a colour or a move, a title or a link, a character set.
_TERMINAL_CODE = re.compile(
    r"\x1b(?:\[[0-?]*+[ -/]?[@-~]|\][^\x07\x1b\n\r]*+(?:\x07|\x1b\\)|[()][0-B])"
)
_is_all_blank = regex.compile(rf"[{_BLANK}]*").fullmatch
_has_line_break = re.compile(f"[{LINE_BREAKS}]").search


@dataclass(slots=True)
class CleanText:
    """Text in NFC whose only white space is single inner spaces.

    `shown` is the raw text without terminal codes, and `places` has the raw offset of each of its
    characters. From each of the `anchors` up to the next, offsets in `text` differ from those in
    `shown` by its `shifts`. `line_breaks` are the offsets of the spaces that stand for one.
    """

    text: str
    shown: str
    places: Sequence[int]
    anchors: list[int]
    shifts: list[int]
    line_breaks: list[int]

    def shown_offset(self, offset: int) -> int:
        return offset + self.shifts[bisect_right(self.anchors, offset) - 1]

    def raw_span(self, start: int, end: int) -> tuple[int, int]:
        """Where `text[start:end]`, which is not empty, stands in the raw text."""
        return self.places[self.shown_offset(start)], self.places[self.shown_offset(end) - 1] + 1

    def is_unchanged(self, start: int, end: int) -> bool:
        return self.shown[self.shown_offset(start) : self.shown_offset(end)] == self.text[start:end]

    def written(self, start: int | None, end: int | None) -> str:
        """`text[start:end]` with its own white space, and with that at an end that is `None`.

        Every kind of line end reads as `\\n`, and byte order marks are left out.
        """
        first, last = (at if at is None else self.shown_offset(at) for at in (start, end))
        written = self.shown[first:last]
        return written.replace("\r\n", "\n").replace("\r", "\n").replace("\ufeff", "")


def is_blank(raw: str) -> bool:
    """Whether nothing of the text can be seen."""
    return bool(_is_all_blank(_TERMINAL_CODE.sub("", raw) if "\x1b" in raw else raw))


def clean(raw: str) -> CleanText:
    shown, places = _without_terminal_codes(_SURROGATE.sub("\ufffd", raw))
    parts: list[str] = []
    anchors, shifts, line_breaks = [0], [0], []
    done, stop = 0, len(shown)
    for match in _IRREGULAR.finditer(shown):
        start, end = match.span()
        if match.lastgroup is None:
            replacement = unicodedata.normalize("NFC", match[0])
        elif end < len(shown):
            replacement = " " if start and match.lastgroup == "gap" else ""
            if replacement and _has_line_break(match[0]):
                line_breaks.append(start - shifts[-1])
        else:
            stop = start
            break
        parts += shown[done:start], replacement
        done = end
        if removed := end - start - len(replacement):
            shifts.append(shifts[-1] + removed)
            anchors.append(end - shifts[-1])
    return CleanText("".join(parts) + shown[done:stop], shown, places, anchors, shifts, line_breaks)


def _without_terminal_codes(raw: str) -> tuple[str, Sequence[int]]:
    if "\x1b" not in raw:
        return raw, range(len(raw))
    places: list[int] = []
    done = 0
    for code in _TERMINAL_CODE.finditer(raw):
        places += range(done, code.start())
        done = code.end()
    return _TERMINAL_CODE.sub("", raw), [*places, *range(done, len(raw))]


def clean_word(word: str) -> str:
    """A word that a user gave, changed only as far as CoNLL-U demands. It may come out empty."""
    if not word.isascii():
        word = unicodedata.normalize("NFC", _SURROGATE.sub("\ufffd", word))
    return " ".join(word.split())

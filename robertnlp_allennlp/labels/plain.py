"""The plain spelling of a word, which is what a model reads whatever the typesetter did to it."""

import unicodedata
from collections.abc import Sequence

import regex

_LIGATURES = r"\u0132\u0133\u01c4-\u01cc\ufb00-\ufb17\ufb50-\ufdff\ufe70-\ufefc"
_UNSEEN = r"\xad\u2060\p{Bidi_Control}"  # a soft hyphen, a word joiner and marks of direction
_ARABIC_MARKS = r"\u064b-\u0652\u0670\u0640"  # vowel marks, and the tatweel that stretches a word
_has_any = regex.compile(rf"[{_LIGATURES}{_UNSEEN}{_ARABIC_MARKS}]").search
# What is dropped follows a character that stays, so that no word is left empty.
_TYPESET = regex.compile(
    rf"(?V1)(?P<ligature>[[{_LIGATURES}]&&\p{{L}}])"
    rf"|(?<=[^ ])[{_UNSEEN}]+"
    rf"|(?<=[\p{{Script_Extensions=Arabic}}&&[\p{{L}}\p{{M}}]])[{_ARABIC_MARKS}]+"
)


def plain(text: str) -> str:
    """The text with its ligatures as letters, and without soft hyphens or Arabic vowel marks."""
    return text if text.isascii() else plain_with_places(text)[0]


def plain_with_places(text: str) -> tuple[str, Sequence[int]]:
    """The plain spelling, and the offset in `text` of each of its characters and of its end."""
    if text.isascii() or not _has_any(text):
        return text, range(len(text) + 1)
    parts: list[str] = []
    places: list[int] = []
    done = 0
    for match in _TYPESET.finditer(text):
        start, end = match.span()
        letters = unicodedata.normalize("NFKC", match["ligature"] or "")
        letters = match[0] if " " in letters else letters  # a whole phrase in one sign
        parts += text[done:start], letters
        places += [*range(done, start), *[start] * len(letters)]
        done = end
    return "".join(parts) + text[done:], [*places, *range(done, len(text) + 1)]

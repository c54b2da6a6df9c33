"""How wide text is, without knowing the viewer's fonts: estimates, mostly on the wide side."""

import unicodedata
from functools import cache

# Characters that are much narrower or wider than is usual in their script, in ems.
_EXCEPTIONS = {
    0.38: "fijlrtI .,:;!'()[]/-اأإآ",
    1.0: "mwMW@%æœÆŒжмфшщыюљњЖМФШЩЫЮ",
    0.9: "بتثطظفك",
    1.2: "سشصض",
    1.35: "ஆஞனஷஸ\u0bca",
    1.7: "ஊணஹ\u0bcc",
    2.1: "ஔ",
}


def text_width(text: str, size: float) -> float:
    """The width in pixels of `text` in a sans-serif font of `size` pixels."""
    return size * sum(map(_character_width, text))


@cache
def _character_width(character: str) -> float:
    category = unicodedata.category(character)
    if category in ("Mn", "Me", "Cf"):
        return 0.0
    for width, characters in _EXCEPTIONS.items():
        if character in characters:
            return width
    if character < "\u0590":  # Latin, Greek, Cyrillic, Armenian
        return 0.63 if category in ("Ll", "Nd") else 0.8
    if character < "\u0900":  # Hebrew, Arabic
        return 0.68
    if character < "\u1100":  # South and South-East Asian scripts
        return 1.05
    return 1.3 if category == "So" else 1.05

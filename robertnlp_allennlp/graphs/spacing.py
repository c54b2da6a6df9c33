"""The white space around tokens, in the MISC attributes and the escapes that UDPipe uses."""

import re
import unicodedata
from collections.abc import Iterable

from robertnlp_allennlp.graphs.sentence import Sentence, Token, add_misc, has_space_after

SPACES_BEFORE, SPACES_IN_TOKEN, SPACES_AFTER = "SpacesBefore", "SpacesInToken", "SpacesAfter"
_ESCAPES = {" ": r"\s", "\t": r"\t", "\r": r"\r", "\n": r"\n", "|": r"\p", "\\": "\\\\"}
_ESCAPED = {escape: character for character, escape in _ESCAPES.items()}
_ESCAPE = re.compile(r"\\(?:[strnp\\]|u[0-9A-Fa-f]{4}|U00(?:0[0-9A-Fa-f]|10)[0-9A-Fa-f]{4})")


def record_spaces(token: Token, attribute: str, spaces: str) -> None:
    """Add one of the attributes. What UDPipe has no escape for and can't be seen is a code."""
    add_misc(token, f"{attribute}={''.join(map(_escape, spaces))}")


def _escape(character: str) -> str:
    if character in _ESCAPES:
        return _ESCAPES[character]
    if character.isprintable() and unicodedata.category(character) != "Mn":
        return character
    return f"\\u{code:04X}" if (code := ord(character)) <= 0xFFFF else f"\\U{code:08X}"


def rebuild_text(sentences: Iterable[Sentence]) -> str:
    """The text of one document, with the white space that its tokens record."""
    parts: list[str] = []
    is_implied = False
    for token in (token for sentence in sentences for token in sentence.tokens()):
        misc = dict(item.partition("=")[::2] for item in (token.misc or "").split("|"))
        before, inside, after = (
            _ESCAPE.sub(_unescape, misc.get(attribute, ""))
            for attribute in (SPACES_BEFORE, SPACES_IN_TOKEN, SPACES_AFTER)
        )
        parts += " " * is_implied, before, inside or token.form, after
        is_implied = not after and has_space_after(token)
    return "".join(parts)


def _unescape(match: re.Match[str]) -> str:
    return _ESCAPED.get(match[0]) or chr(int(match[0][2:], 16))


def normalize_spaces(sentence: Sentence) -> None:
    """Keep no record of white space but `SpaceAfter=No`."""
    prefixes = tuple(f"{name}=" for name in (SPACES_BEFORE, SPACES_IN_TOKEN, SPACES_AFTER))
    for token in sentence.tokens():
        kept = (item for item in (token.misc or "").split("|") if not item.startswith(prefixes))
        token.misc = "|".join(kept) or None

"""Which single line breaks end a heading or a list item, and which only wrap a sentence.

A sentence may have been wrapped anywhere, and the lines of text from a PDF are uneven. So no one
sign decides. A line's length and the words on both sides of its end each give some points.
"""

from collections.abc import Callable, Sequence, Set
from itertools import pairwise

import regex

from robertnlp_allennlp.labels.plain import plain

WordTags = Callable[[str], Set[str]]  # the UPOS tags that a form is known to have, in its casing

_NEARBY = 4  # lines on each side, which show how wide the text is
_NARROWEST = 40  # characters; text is not taken to be wrapped closer, unless its lines show that
_LONGEST_HEADING = 64
_ENOUGH = 3  # points
_LEADING = frozenset({"ADP", "AUX", "CCONJ", "DET", "PART", "SCONJ"})  # need a word after them
_OPENING = _LEADING | {"PRON"}

_MARKER = regex.compile(
    r"(?P<bullet>[•‣⁃◦▪▫■□●○◆◇►▶▸➢➤✓✔✗☐☑\uf0a7\uf0b7])"
    r"|(?:(?P<dash>[-*+–—·>→])|(?P<hash>#{1,6})|(?P<picture>\p{Emoji_Presentation}\ufe0f?)"
    r"|(?P<reference>\[\d{1,3}\])"
    r"|(?P<number>\(?\d{1,2}[.)]|\d{1,2}(?:\.\d{1,2}){1,4}\.?(?= \p{Lu}))"
    r"|(?P<letter>\(?(?:\p{Ll}|[ivx]{2,4})\)|[a-h]\.|(?:[A-H]|[IVX]{1,4})[.)]))(?= )"
)
_is_rule = regex.compile(r"([-=_*~#─═])\1{2,}+").fullmatch
# These two match at the end of a line.
_ends_sentence = regex.compile(
    r"(?r)[\p{Sentence_Terminal}…][\p{Pe}\p{Pf}\p{Pi}\"']{0,3}(?: ?\[\d{1,3}\]){0,9}"
).match
_may_be_abbreviated = regex.compile(r"(?r)\b(?:\p{Lu}\p{Ll}{0,2}|Prof)\.").match
_is_name = regex.compile(r"\S{1,40} \p{Lu}\p{Ll}").match  # of several words
_FIRST_WORD = regex.compile(r"[\p{Pi}\p{Pf}\"'„¿¡]{0,2}(\w[\w\xad]{0,40})")


def hard_breaks(
    text: str, line_breaks: Sequence[int], tags: WordTags, *, starts_line: bool = True
) -> list[int]:
    """Those of a clean text's `line_breaks` that no sentence crosses.

    Unless the text `starts_line`, its first line may be only the end of one.
    """
    if not line_breaks:
        return []
    lines = [text[start + 1 : end] for start, end in pairwise([-1, *line_breaks, len(text)])]
    page = _Page(lines, tags, starts_line)
    hard = [False] * len(line_breaks)
    is_fresh, item = True, page.markers[0]
    for number, line in enumerate(lines[:-1]):
        marker, is_closed = page.markers[number + 1], bool(_ends_sentence(line))
        if _is_rule(line) or _is_rule(lines[number + 1]):
            hard[number] = True
        elif marker and page.starts_item(number + 1, item):
            hard[number], item = True, marker
        elif not is_closed and page.points(number, is_fresh) >= _ENOUGH:
            hard[number], item = True, None
            if number and is_fresh:
                hard[number - 1] = True
        is_fresh = hard[number] or (is_closed and not _may_be_abbreviated(line))
    return [offset for offset, is_hard in zip(line_breaks, hard, strict=True) if is_hard]


class _Page:
    """The lines of one paragraph, each with the kind of list marker that it seems to start with."""

    def __init__(self, lines: list[str], tags: WordTags, starts_line: bool) -> None:
        self._lines, self._tags, self._starts_line = lines, tags, starts_line
        self.markers = [match and match.lastgroup for match in map(_MARKER.match, lines)]

    def _nearby(self, number: int) -> range:
        return range(max(0, number - _NEARBY), min(len(self._lines), number + _NEARBY + 1))

    def _fullness(self, number: int) -> float:
        """How much of the width a line would take up with the next line's first word on it."""
        if not (number or self._starts_line):
            return 1.0
        lines, nearby = self._lines, self._nearby(number)
        width = max(_NARROWEST, *(len(lines[other]) for other in nearby))
        for other in nearby[:-1]:  # a line that is surely wrapped is full, however short it is
            if other != number and lines[other + 1][0].islower() and not self.markers[other + 1]:
                width = min(width, self._with_next_word(other))
        return self._with_next_word(number) / width

    def _with_next_word(self, number: int) -> int:
        return len(self._lines[number]) + 1 + len(self._lines[number + 1][:100].partition(" ")[0])

    def starts_item(self, number: int, item: str | None) -> bool:
        """Whether a line's marker is one, and no dash or number in a sentence that was wrapped.

        `item` is the kind of marker of the list that the line before belongs to.
        """
        marker, before = self.markers[number], self._lines[number - 1]
        if marker in ("bullet", item):
            return True
        following = self.markers[number + 1 : number + 1 + _NEARBY]
        if following[:1] == [marker]:
            return True
        if marker != "reference" and (before.endswith(":") or _ends_sentence(before)):
            return marker != "dash" or marker in following or not self._lines[number][2].islower()
        if self._is_unfinished(before) and not before.endswith((",", ";")):
            return False
        return self._fullness(number - 1) < (0.95 if marker in following else 0.6)

    def _is_unfinished(self, line: str) -> bool:
        last = line[-40:].rpartition(" ")[2]
        return line[-1] in ",;-–—/&([“«=+" or (
            last.islower() and bool(self._tags(plain(last)) & _LEADING)
        )

    def points(self, number: int, is_fresh: bool) -> int:
        """The evidence that a line without final punctuation ends a sentence.

        `is_fresh` is whether a sentence may start with the line.
        """
        line, following = self._lines[number], self._lines[number + 1]
        if not (match := _FIRST_WORD.match(following)) or match[1][0].islower():
            return 0
        words, fullness = line[:200].split(" "), self._fullness(number)
        points = 2 if fullness < 0.6 else 1 if fullness < 0.85 else 0
        if line[0].isdigit() and following[0].isdigit() and fullness < 0.6:  # amounts in a list
            points += 2
        else:
            points += self._opening(plain(match[1]), following)
        if self.markers[number] and is_fresh:
            points += 1 + (fullness < 0.85)
        elif not is_fresh or line[0].islower():
            points -= 1
        elif len(line) <= _LONGEST_HEADING:
            points += 1 + (len(words) == 1 or line.isupper() and not following.isupper())
            points -= self._is_like_clause(words)
        if line.endswith(":"):
            return points
        if self._is_unfinished(line):
            return points - 2 - bool(_is_name(following))
        # A name may go on.
        if len(words) > 1 and words[-1].istitle() and match[1].istitle():
            points -= not all(word[0].isupper() or len(word) < 5 for word in words)
        return points

    def _is_like_clause(self, words: Sequence[str]) -> bool:
        """Headings seldom start with a pronoun, have an auxiliary, or end with a verb."""
        first, last = self._tags(words[0].lower()), self._tags(words[-1])
        return "PRON" in first or last == {"VERB"} or any("AUX" in self._tags(w) for w in words)

    def _opening(self, word: str, line: str) -> int:
        """The evidence that a word starts a sentence: a capital that it doesn't always have."""
        if not word.istitle() or len(word) == 1 and self._tags(word) & {"PRON"}:
            return -1 if word[0].isdigit() else 0
        as_common, as_written = self._tags(word.lower()), self._tags(word)
        if as_common & _OPENING and not as_written & {"NOUN"} - as_common:
            return 3 if "PROPN" not in as_written or as_common & {"DET", "PRON", "ADP"} else 1
        if not as_common or "PROPN" in as_written:
            return 0
        return 0 if _is_name(line) else 2

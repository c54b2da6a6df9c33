"""A stream of text to paragraphs, in parts of bounded size."""

import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from robertnlp_allennlp.segmentation.cleaning import is_blank

PART_SIZE = 1 << 16
_BREAKS = "\n\r\v\f\x85\u2028\u2029"
_PARAGRAPH_SEPARATOR = "\u2029"
_LINE = re.compile(rf"(?s)(?=.)[^{_BREAKS}]{{0,{PART_SIZE}}}(\r\n|[{_BREAKS}])?")


class Part(NamedTuple):
    """Raw text that starts at `offset` in its document, on the given `line`.

    `closes` is whether a sentence must end with it, and `opens` whether it starts a paragraph.
    """

    raw: str
    offset: int
    line: int
    document: int
    opens: bool
    closes: bool


def paragraph_parts(
    chunks: Iterable[str], document: int, *, line_by_line: bool = False
) -> Iterator[Part]:
    """A blank line ends a paragraph. With `line_by_line`, every line end also closes a part."""
    lines: list[str] = []
    start = offset = 0
    first_line = number = 1
    opens = blank = True
    for chunk in chunks:
        for line in _LINE.finditer(chunk):
            lines.append(line[0])
            offset, number = offset + len(line[0]), number + line[0].endswith(("\n", "\r"))
            blank = blank and is_blank(line[0]) is not None
            ends_paragraph = bool(line[1]) and (blank or line[1] == _PARAGRAPH_SEPARATOR)
            closes = ends_paragraph or (bool(line[1]) and line_by_line)
            if closes or offset - start >= PART_SIZE:
                yield Part("".join(lines), start, first_line, document, opens, closes)
                lines, start, first_line, opens = [], offset, number, ends_paragraph
            blank = blank or bool(line[1])
    yield Part("".join(lines), start, first_line, document, opens, True)

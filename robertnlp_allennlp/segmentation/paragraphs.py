"""A stream of text to paragraphs, in blocks of bounded size."""

import re
from collections.abc import Iterable, Iterator

from robertnlp_allennlp.graphs.document import Block
from robertnlp_allennlp.segmentation.cleaning import is_blank

BLOCK_SIZE = 1 << 16
_BREAKS = "\n\r\v\f\x85\u2028\u2029"
_PARAGRAPH_SEPARATOR = "\u2029"
_LINE = re.compile(rf"(?s)(?=.)[^{_BREAKS}]{{0,{BLOCK_SIZE}}}(\r\n|[{_BREAKS}])?")


def text_blocks(chunks: Iterable[str], *, line_by_line: bool = False) -> Iterator[Block]:
    """The blocks of one text. A blank line ends a paragraph.

    With `line_by_line`, each line is a block of its own, and one sentence.
    """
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
            if closes or offset - start >= BLOCK_SIZE:
                yield Block("".join(lines), start, first_line, opens, closes, line_by_line)
                lines, start, first_line, opens = [], offset, number, ends_paragraph
            blank = blank or bool(line[1])
    yield Block("".join(lines), start, first_line, opens, True, line_by_line)

"""A stream of text to paragraphs, in blocks of bounded size."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import replace

from robertnlp_allennlp.graphs.document import Block
from robertnlp_allennlp.segmentation.cleaning import LINE_BREAKS, is_blank

BLOCK_SIZE = 1 << 16
_PARAGRAPH_SEPARATOR = "\u2029"
_LINE = re.compile(rf"(?s)(?=.)[^{LINE_BREAKS}]{{0,{BLOCK_SIZE}}}(\r\n|[{LINE_BREAKS}])?")


def text_blocks(chunks: Iterable[str], *, line_by_line: bool = False) -> Iterator[Block]:
    """The blocks of one text. A blank line ends a paragraph.

    With `line_by_line`, each line is a block of its own, and one sentence. A block ends with the
    blank lines that follow it, so that they can be recorded, unless the text ends with them.
    """
    held: Block | None = None
    blanks: list[str] = []
    for block in _blocks(chunks, line_by_line):
        if held and is_blank(block.raw) and block.offset - held.offset < 2 * BLOCK_SIZE:
            blanks.append(block.raw)
            continue
        if held:
            yield replace(held, raw=held.raw + "".join(blanks))
        held, blanks = block if block.closes and not is_blank(block.raw) else None, []
        if not held:
            yield block
    if held:
        yield _up_to_its_last_line(held)


def _up_to_its_last_line(block: Block) -> Block:
    lines = [line[0] for line in _LINE.finditer(block.raw)]
    while is_blank(lines[-1]):
        lines.pop()
    return replace(block, raw="".join(lines))


def _blocks(chunks: Iterable[str], line_by_line: bool) -> Iterator[Block]:
    """A block ends with its first blank line, and each further one is a block of its own."""
    lines: list[str] = []
    start = offset = 0
    first_line = number = 1
    opens = blank = True
    for chunk in chunks:
        for line in _LINE.finditer(chunk):
            lines.append(line[0])
            offset, number = offset + len(line[0]), number + line[0].endswith(("\n", "\r"))
            blank = blank and is_blank(line[0])
            ends_paragraph = bool(line[1]) and (blank or line[1] == _PARAGRAPH_SEPARATOR)
            closes = ends_paragraph or (bool(line[1]) and line_by_line)
            if closes or offset - start >= BLOCK_SIZE:
                yield Block("".join(lines), start, first_line, opens, closes, line_by_line)
                lines, start, first_line, opens = [], offset, number, ends_paragraph
            blank = blank or bool(line[1])
    yield Block("".join(lines), start, first_line, opens, True, line_by_line)

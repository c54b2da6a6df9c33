"""The prose of a Markdown file, with each character's offset in the file.

markdown-it finds the structure, but tells only the lines of each block. So a block's text is looked
for in its lines, and each inline rule is made to note where its markup ends.
"""

import io
import re
from array import array
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from functools import cache
from typing import Any

from markdown_it import MarkdownIt
from markdown_it.rules_inline import StateInline
from markdown_it.token import Token as MarkdownToken
from mdit_py_plugins.footnote import footnote_plugin
from mdit_py_plugins.front_matter import front_matter_plugin

from robertnlp_allennlp.errors import Origin, UserError
from robertnlp_allennlp.files.reading import LONGEST_RECORD, too_long
from robertnlp_allennlp.graphs.document import Block
from robertnlp_allennlp.segmentation.paragraphs import text_blocks

MOST_MARKDOWN_LINES = 200_000  # the structure of a whole file is in memory at once
_LINE_END = re.compile(r"\r\n?|\n")
_CHECKBOX = re.compile(r"\[[ xX]\]\s")
_SEPARATING_TAG = re.compile(r"(?i)</?(br|p|li|div|td|hr|img)\b")
_HIDING_TAG = re.compile(r"(?i)<(/?)(code|kbd|samp|script|style)\b")
Rule = Callable[[StateInline, bool], bool]


def markdown_blocks(chunks: Iterable[str], name: str) -> Iterator[Block]:
    """Each paragraph, heading, item and cell, without markup, link targets, images or code."""
    source = _whole(chunks, name)
    starts = [0, *(match.end() for match in _LINE_END.finditer(source)), len(source)]
    if len(starts) > MOST_MARKDOWN_LINES:
        raise UserError(f"{name}: is over the limit of {MOST_MARKDOWN_LINES:,} lines of Markdown")
    parser, references, cursor = _parser(), dict[str, Any](), 0
    for token in parser.parse(source, references):
        if token.type != "inline" or not token.map:
            continue
        cursor, end = max(cursor, starts[token.map[0]]), starts[min(token.map[1], len(starts) - 1)]
        in_file = array("q")
        for line in token.content.splitlines(keepends=True):
            cursor = _locate(line, source, cursor, end, in_file)
        content = token.content
        if checkbox := _CHECKBOX.match(content):
            content, in_file = content[checkbox.end() :], in_file[checkbox.end() :]
        prose, in_content = _prose(parser.inline.parse(content, parser, references, []), content)
        places = array("q", (in_file[min(place, len(content) - 1)] for place in in_content))
        for block in text_blocks([prose]):
            own = places[block.offset : block.offset + len(block.raw)]
            yield replace(block, line=token.map[0] + block.line, places=own)


def _whole(chunks: Iterable[str], name: str) -> str:
    whole = io.StringIO(newline="")
    for chunk in chunks:
        if whole.write(chunk) and whole.tell() > LONGEST_RECORD:
            raise too_long("Markdown file", Origin(name))
    return whole.getvalue().replace("\0", " ")  # which the parser would make U+FFFD


@cache
def _parser() -> MarkdownIt:
    parser = MarkdownIt("commonmark").enable(["table", "strikethrough"])
    parser.use(front_matter_plugin).use(footnote_plugin, inline=False, move_to_end=False)
    parser.disable(["text_join"]).core.ruler.disable(["inline"])  # that is done block by block
    rules = parser.inline.ruler
    for rule_name, rule in zip(rules.get_active_rules(), rules.getRules(""), strict=True):
        rules.at(rule_name, _noting_end(rule))
    return parser


def _noting_end(rule: Rule) -> Rule:
    def run(state: StateInline, silent: bool) -> bool:
        count, matched = len(state.tokens), rule(state, silent)
        if matched and len(state.tokens) > count and state.tokens[-1].type != "text":
            state.tokens[-1].meta["end"] = state.pos
        return matched

    return run


def _prose(tokens: Iterable[MarkdownToken], content: str) -> tuple[str, Sequence[int]]:
    """The text that a reader sees, and where in `content` each of its characters is."""
    parts: list[str] = []
    places, cursor, hidden = array("q"), 0, False
    for token in tokens:
        if token.markup == "autolink":
            hidden = token.type == "link_open"
        elif token.type == "html_inline" and (tag := _HIDING_TAG.match(token.content)):
            hidden = not tag[1]
        if token.type == "text" and not hidden:
            parts.append(token.content)
            cursor = _locate(token.content, content, cursor, len(content), places)
        elif token.type == "text_special" and not hidden:  # an entity or an escape
            start = (
                token.meta["end"]
                - len(token.markup) * (token.info == "entity")
                - (token.info != "entity")
            )
            parts.append(token.content.replace("\n", " "))
            places.extend([start] * len(token.content))
        elif _separates(token):
            parts.append(" ")
            places.append(cursor)
        cursor = token.meta.get("end", cursor)
    return "".join(parts), places


def _separates(token: MarkdownToken) -> bool:
    if token.type == "html_inline":
        return bool(_SEPARATING_TAG.match(token.content))
    return token.type in ("softbreak", "hardbreak", "code_inline", "image")


def _locate(text: str, source: str, start: int, end: int, places: "array[int]") -> int:
    """Add the place of each character of `text` in `source[start:end]`, and return their end."""
    core = text.removesuffix("\n")
    if (found := source.find(core, start, end)) >= 0:
        places.extend(range(found, found + len(text)))
        return found + len(core)
    for character in text:  # a tab has become spaces, or a cell's `\|` has lost its backslash
        found = -1 if character.isspace() else source.find(character, start, min(end, start + 80))
        places.append(start if found < 0 else found)
        start = max(start, found + 1)
    return start

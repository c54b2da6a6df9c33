"""CoNLL-U in and out."""

import logging
import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import lru_cache
from itertools import chain
from typing import Literal

from conllu.exceptions import ParseException
from conllu.parser import parse_id_value

from robertnlp_allennlp.errors import Origin, UserError, error_at
from robertnlp_allennlp.files.paths import StrPath, display_name
from robertnlp_allennlp.files.reading import LONGEST_RECORD, read_lines, split_lines, too_long
from robertnlp_allennlp.graphs.probabilities import (
    EDGE_PROBABILITIES,
    take_probabilities,
    with_probabilities,
)
from robertnlp_allennlp.graphs.sentence import (
    ROOT,
    Edge,
    EmptyNodeId,
    MultiwordToken,
    NodeId,
    Sentence,
    Word,
    position,
)

logger = logging.getLogger(__name__)

COLUMNS = 10
MOST_LINES = 100_000  # in a sentence
_LONGEST_CACHED = 100  # characters of DEPS
_PLUS_HEADER = "# global.columns = ID FORM LEMMA UPOS XPOS FEATS HEAD DEPREL DEPS MISC"
# The validator takes U+FFFD for a bad byte, so a boxed question mark is written in its place.
_REPLACEMENT, _STAND_IN = "\ufffd", "\u2370"
# How much of a file is read. What is not read is not checked either, and can't affect a result.
#   "words": forms, multiword tokens, MISC and comments.
#   "tree":  also lemmas, tags and the basic tree.
#   "graph": also DEPS and empty nodes.
Layer = Literal["words", "tree", "graph"]


def read_conllu(path: StrPath, layer: Layer = "graph") -> Iterator[Sentence]:
    """The sentences of a file, which may be compressed, or of standard input for `-`.

    With the `layer` "tree", DEPS and empty nodes are not read. With "words", no annotation is.
    """
    return parse_lines(read_lines(path), display_name(path), layer)


def parse_conllu(text: str, layer: Layer = "graph", *, name: str = "<text>") -> list[Sentence]:
    """The sentences in a string of CoNLL-U. `name` stands for it in messages."""
    return list(parse_lines(split_lines([text], name), name, layer))


def parse_lines(lines: Iterable[tuple[int, str]], name: str, layer: Layer) -> Iterator[Sentence]:
    """The sentences in numbered lines of the file `name`."""
    block: list[tuple[int, str]] = []
    has_words, size = False, 0
    for number, line in lines:
        line = unicodedata.normalize("NFC", line.strip(" \t\n"))
        # Comments belong to the next words, whatever blank lines stand between or are missing.
        if has_words and (not line or line[0] == "#" and _opens_sentence(line)):
            yield _parse_block(block, name, layer)
            block, has_words, size = [], False, 0
        if line:
            block.append((number, line))
            has_words = has_words or line[0] != "#"
            if (size := size + len(line)) > LONGEST_RECORD:
                raise too_long("sentence", Origin(name, block[0][0]))
            if len(block) > MOST_LINES:
                cause = f"the sentence is over the limit of {MOST_LINES:,} lines"
                raise error_at(Origin(name, block[0][0]), cause)
    if has_words:
        yield _parse_block(block, name, layer)


_opens_sentence = re.compile(r"#\s*(sent_id|text|newdoc|newpar)\b").match


@lru_cache(maxsize=4096)
def parse_id(text: str) -> NodeId | range:
    try:
        parsed = parse_id_value(text)
    except (ParseException, ValueError):  # Python refuses numbers of thousands of digits
        parsed = None
    if parsed is None:
        raise UserError(f"{text[:40]!r} is not the id of a word")
    if isinstance(parsed, int):
        return parsed
    first, separator, last = parsed
    return EmptyNodeId(first, last) if separator == "." else range(first, last + 1)


def _parse_block(block: list[tuple[int, str]], name: str, layer: Layer) -> Sentence:
    """Searches spend most of their time in this loop, so an ordinary word takes few calls."""
    sentence = Sentence([], origin=Origin(name, block[0][0]))
    words, edges = sentence.words, sentence.edges
    references: dict[int, tuple[NodeId, ...]] = {}  # the ids that each line refers to
    try:
        for number, line in block:
            if line[0] == "#":
                _add_comment(sentence, line)
                continue
            # The library's own line parser also splits at two spaces, which a form may hold.
            row = line.split("\t")
            if len(row) != COLUMNS or " " in line or "\t\t" in line:
                row = _tidy_row(row)
            own_id, form, lemma, upos, xpos, feats, head, deprel, deps, misc = row
            node, group = parse_id(own_id), words
            if isinstance(node, range):
                references[number] = (_add_token(sentence, node, row, layer),)
                continue
            if node != len(words) + 1:
                if layer != "graph" and isinstance(node, EmptyNodeId):
                    continue
                _require_empty_node(sentence, node)
                group = sentence.empty_nodes
            if layer == "words":
                lemma = upos = xpos = feats = head = deprel = "_"
            parse = _parse_heads if len(deps) < _LONGEST_CACHED else _parse_heads.__wrapped__
            parent, incoming, references[number] = parse(head, deps if layer == "graph" else "_")
            first_edge = len(edges)
            for governor, label in incoming:
                edges.append(Edge(governor, node, label))
            if EDGE_PROBABILITIES in misc:
                misc = take_probabilities(misc, edges[first_edge:]) or "_"
            word = Word(
                node,
                form,
                None if lemma == "_" else lemma,
                None if upos == "_" else upos,
                None if xpos == "_" else xpos,
                None if feats == "_" else feats,
                parent,
                None if deprel == "_" else deprel,
                None if misc == "_" else misc,
            )
            group.append(word)
    except UserError as error:
        raise error_at(Origin(name, number), str(error)) from None
    if not words:
        raise error_at(sentence.origin, "the sentence has no words")
    _resolve(sentence, references, name)
    return sentence


def _add_comment(sentence: Sentence, line: str) -> None:
    if line.startswith("# global.columns") and " ".join(line.split()) != _PLUS_HEADER:
        raise UserError("this CoNLL-U Plus file has other columns than CoNLL-U's ten; convert it")
    sentence.comments.append(line)


def _tidy_row(row: list[str]) -> list[str]:
    """The cells without spaces around them, and with `_` for an empty one."""
    if len(row) != COLUMNS:
        raise UserError(f"expected {COLUMNS} columns separated by tabs, found {len(row)}")
    if not row[1].strip(" "):
        raise UserError("the FORM column is empty")
    return [cell.strip(" ") or "_" for cell in row]


def _add_token(sentence: Sentence, span: range, row: list[str], layer: Layer) -> int:
    """Add a multiword token, and return its last word."""
    count = len(sentence.words)
    covered = sentence.multiword_tokens[-1].last if sentence.multiword_tokens else 0
    if span.start != count + 1 or span.start <= covered or span[-1] <= span.start:
        raise UserError(f"the multiword token {row[0]} can't follow word {count}")
    feats = None if layer == "words" or row[5] == "_" else row[5]
    misc = None if row[9] == "_" else row[9]
    sentence.multiword_tokens.append(MultiwordToken(span.start, span[-1], row[1], feats, misc))
    return span[-1]


def _require_empty_node(sentence: Sentence, node: NodeId) -> None:
    """Raise unless an id that is not the next word's is that of an empty node in its place."""
    count = len(sentence.words)
    if isinstance(node, int):
        hint = "; is a blank line missing?" if node == 1 else ""
        raise UserError(f"expected word {count + 1}, found word {node}{hint}")
    if node.after != count or any(other.id == node for other in sentence.empty_nodes):
        raise UserError(f"the empty node {node} is repeated or out of place")


def _resolve(sentence: Sentence, references: dict[int, tuple[NodeId, ...]], name: str) -> None:
    """Check the ids that each line refers to, and add the empty nodes that have no line."""
    count = len(sentence.words)
    known = {*range(ROOT, count + 1), *(node.id for node in sentence.empty_nodes)}
    if known.issuperset(chain.from_iterable(references.values())):
        return
    for node, number in ((node, at) for at, own in references.items() for node in own):
        if node in known:
            continue
        origin = Origin(name, number)
        if isinstance(node, int) or node.after > count:
            raise error_at(origin, f"refers to {node}, but the sentence has {count} words")
        # Extracts often lose the lines of empty nodes. Every edge that they still state is kept.
        logger.warning("%s: the empty node %s has no line, so it has no head", origin, node)
        sentence.empty_nodes.append(Word(node, "_"))
        known.add(node)


@lru_cache(maxsize=1 << 14)
def _parse_heads(
    head: str, deps: str
) -> tuple[int | None, list[tuple[NodeId, str]], tuple[NodeId, ...]]:
    """HEAD, the heads and labels in DEPS, and all the ids that these refer to."""
    parent = parse_id(head) if head != "_" else None
    if parent is not None and not isinstance(parent, int):
        raise UserError(f"HEAD must be a word or 0, found {head}")
    incoming = []
    for item in deps.split("|") if deps != "_" else ():
        source, _, label = item.partition(":")
        if not label or isinstance(governor := parse_id(source), range):
            raise UserError(f"expected HEAD:LABEL in DEPS, found {item!r}")
        incoming.append((governor, label))
    references = (parent or ROOT, *(governor for governor, _ in incoming))
    return parent, incoming, references


def format_sentence(sentence: Sentence, *, probabilities: bool = False) -> str:
    """A sentence in CoNLL-U. With `probabilities`, MISC gets those of each word's edges."""
    incoming: dict[NodeId, list[Edge]] = defaultdict(list)
    for edge in sentence.edges:
        incoming[edge.dependent].append(edge)
    starting_at = {token.first: token for token in sentence.multiword_tokens}
    lines = list(sentence.comments)
    for node in sentence.nodes():
        if node.id in starting_at and isinstance(node.id, int):
            token = starting_at[node.id]
            lines.append(
                f"{token.first}-{token.last}\t{token.form}\t_\t_\t_\t{token.feats or '_'}"
                f"\t_\t_\t_\t{token.misc or '_'}"
            )
        misc = with_probabilities(node.misc, incoming[node.id]) if probabilities else node.misc
        lines.append(
            f"{node.id}\t{node.form}\t{node.lemma or '_'}\t{node.upos or '_'}\t{node.xpos or '_'}"
            f"\t{node.feats or '_'}\t{'_' if node.head is None else node.head}"
            f"\t{node.deprel or '_'}\t{_format_deps(incoming[node.id])}\t{misc or '_'}"
        )
    return "\n".join(lines).replace(_REPLACEMENT, _STAND_IN) + "\n\n"


def _format_deps(edges: list[Edge]) -> str:
    if len(edges) == 1:
        return f"{edges[0].head}:{edges[0].label}"
    ordered = sorted({(position(edge.head), edge.label, str(edge.head)) for edge in edges})
    return "|".join(f"{head}:{label}" for _, label, head in ordered) or "_"

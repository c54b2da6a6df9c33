"""CoNLL-U in and out."""

import logging
import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import lru_cache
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
_ABSENT: dict[str, str | None] = {"_": None, "": None}  # any other cell is its own value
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
    sentence = Sentence([], origin=Origin(name, block[0][0]))
    references: list[tuple[tuple[NodeId, ...], int]] = []  # the ids that each line refers to
    for number, line in block:
        if line[0] == "#":
            if line.startswith("# global.columns") and " ".join(line.split()) != _PLUS_HEADER:
                cause = "this CoNLL-U Plus file has other columns than CoNLL-U's ten; convert it"
                raise error_at(Origin(name, number), cause)
            sentence.comments.append(line)
            continue
        try:
            references.append((_add_row(sentence, _split_row(line), layer), number))
        except UserError as error:
            raise error_at(Origin(name, number), str(error)) from None
    if not sentence.words:
        raise error_at(sentence.origin, "the sentence has no words")
    known = {ROOT, *(node.id for node in sentence.words + sentence.empty_nodes)}
    unknown = ((node, at) for own, at in references if not known.issuperset(own) for node in own)
    for node, number in unknown:
        if node in known:
            continue
        origin, count = Origin(name, number), len(sentence.words)
        if isinstance(node, int) or node.after > count:
            raise error_at(origin, f"refers to {node}, but the sentence has {count} words")
        # Extracts often lose the lines of empty nodes. Every edge that they still state is kept.
        logger.warning("%s: the empty node %s has no line, so it has no head", origin, node)
        sentence.empty_nodes.append(Word(node, "_"))
        known.add(node)
    return sentence


def _split_row(line: str) -> list[str]:
    # The library's own line parser also splits at two spaces, which a form may hold.
    row = line.split("\t")
    if len(row) != COLUMNS:
        raise UserError(f"expected {COLUMNS} columns separated by tabs, found {len(row)}")
    return [cell.strip(" ") for cell in row] if " " in line else row


def _add_row(sentence: Sentence, row: list[str], layer: Layer) -> tuple[NodeId, ...]:
    """Add one line's word, token or empty node to `sentence`, and return the ids it refers to."""
    node, form, count = parse_id(row[0]), row[1], len(sentence.words)
    if not form:
        raise UserError("the FORM column is empty")
    _, _, lemma, upos, xpos, feats, head, deprel, deps, misc = map(_ABSENT.get, row, row)
    if isinstance(node, range):
        covered = sentence.multiword_tokens[-1].last if sentence.multiword_tokens else 0
        if node.start != count + 1 or node.start <= covered or node[-1] <= node.start:
            raise UserError(f"the multiword token {row[0]} can't follow word {count}")
        feats = None if layer == "words" else feats
        sentence.multiword_tokens.append(MultiwordToken(node.start, node[-1], form, feats, misc))
        return (node[-1],)
    if isinstance(node, int):
        if node != count + 1:
            hint = "; is a blank line missing?" if node == 1 else ""
            raise UserError(f"expected word {count + 1}, found word {node}{hint}")
        group = sentence.words
    elif layer == "graph":
        if node.after != count or any(other.id == node for other in sentence.empty_nodes):
            raise UserError(f"the empty node {node} is repeated or out of place")
        group = sentence.empty_nodes
    else:
        return ()
    references: tuple[NodeId, ...] = ()
    edges = []
    if layer == "words":
        word = Word(node, form, misc=misc)
    else:
        parent, incoming, references = _parse_heads(head, deps if layer == "graph" else None)
        word = Word(node, form, lemma, upos, xpos, feats, parent, deprel, misc)
        for governor, label in incoming:
            edges.append(Edge(governor, node, label))
        sentence.edges += edges
    if misc and EDGE_PROBABILITIES in misc:
        word.misc = take_probabilities(misc, edges)
    group.append(word)
    return references


@lru_cache(maxsize=1 << 14)
def _parse_heads(
    head: str | None, deps: str | None
) -> tuple[int | None, list[tuple[NodeId, str]], tuple[NodeId, ...]]:
    """HEAD, the heads and labels in DEPS, and all the ids that these refer to."""
    parent = parse_id(head) if head else None
    if parent is not None and not isinstance(parent, int):
        raise UserError(f"HEAD must be a word or 0, found {head}")
    incoming = []
    for item in deps.split("|") if deps else ():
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

"""A sentence from the JSON that `json_format` writes, checked as strictly as CoNLL-U is."""

import re
from typing import Any

import msgspec

from robertnlp_allennlp.errors import Origin, UserError, error_at
from robertnlp_allennlp.graphs.conllu_format import MOST_LINES, Layer, parse_id
from robertnlp_allennlp.graphs.document import on_one_line
from robertnlp_allennlp.graphs.json_format import is_sentence_record
from robertnlp_allennlp.graphs.sentence import (
    ROOT,
    Edge,
    EmptyNodeId,
    MultiwordToken,
    NodeId,
    Sentence,
    Word,
)

_NOT_IN_CELL = re.compile("[\t\n\r\ud800-\udfff]")
_NOT_IN_COMMENT = re.compile("[\n\r\ud800-\udfff]")


class _Record(msgspec.Struct):
    """The keys whose types the library checks, as it builds our own records from them."""

    words: list[Word]
    edges: list[Edge]
    empty_nodes: list[Word] = []
    multiword_tokens: list[MultiwordToken] = []
    comments: list[str] = []
    fields: dict[str, Any] = {}
    language: str | None = None


def sentence_from_json(record: Any, origin: Origin | None, layer: Layer = "graph") -> Sentence:
    """The sentence of one JSON line. As in CoNLL-U, `layer` says how much of it is read."""
    if not is_sentence_record(record):
        cause = "expected a parsed sentence, with `sent_id`, `words` and `edges`"
        raise error_at(origin, f"{cause}; run `robertnlp parse` first")
    try:
        checked = msgspec.convert(_with_graph(record, layer), _Record)
        sentence = Sentence(
            **msgspec.structs.asdict(checked), origin=origin, document_id=record.get("document_id")
        )
        if layer == "words":
            _drop_annotation(sentence)
        _check_words(sentence)
        _check_graph(sentence)
        _check_text(sentence)
    except msgspec.ValidationError as error:
        raise error_at(origin, f"not a parsed sentence ({error})") from None
    except UserError as error:
        raise error_at(origin, str(error)) from None
    for key in ("sent_id", "text"):  # these count where no comment says the same
        if record.get(key) is not None and sentence.comment(key) is None:
            sentence.set_comment(key, on_one_line(record[key]))
    return sentence


def _with_graph(record: dict[str, Any], layer: Layer) -> dict[str, Any]:
    """The record without its graph, or with ids such as `"5.1"` parsed."""

    def parsed(item: Any) -> Any:
        if not isinstance(item, dict):
            return item
        keys = (key for key in ("id", "head", "dependent") if isinstance(item.get(key), str))
        return item | {key: parse_id(item[key]) for key in keys}

    if layer != "graph":
        return record | {"edges": [], "empty_nodes": []}
    if not record.get("empty_nodes"):
        return record
    lists = (key for key in ("edges", "empty_nodes") if isinstance(record[key], list))
    return record | {key: [parsed(item) for item in record[key]] for key in lists}


def _drop_annotation(sentence: Sentence) -> None:
    for word in sentence.words:
        word.lemma = word.upos = word.xpos = word.feats = word.head = word.deprel = None
    for token in sentence.multiword_tokens:
        token.feats = None


def _check_words(sentence: Sentence) -> None:
    if not 0 < (count := len(sentence.words)) <= MOST_LINES:
        raise UserError(f"a sentence has from 1 to {MOST_LINES:,} words, and this has {count:,}")
    for number, word in enumerate(sentence.words, 1):
        if word.id != number:
            raise UserError(f"expected word {number}, found word {word.id!r}")
        if word.head and not 0 < word.head <= count:
            raise UserError(f"refers to {word.head}, but the sentence has {count} words")
    covered = 0
    for token in sentence.multiword_tokens:
        if not covered < token.first < token.last <= count:
            raise UserError(f"the multiword token {token.first}-{token.last} is out of place")
        covered = token.last


def _check_graph(sentence: Sentence) -> None:
    known: set[NodeId] = set(range(ROOT, len(sentence.words) + 1))
    for node in (each.id for each in sentence.empty_nodes):
        if not isinstance(node, EmptyNodeId) or node in known or node.after not in known:
            raise UserError(f"the empty node {node} is repeated or out of place")
        known.add(node)
    for edge in sentence.edges:
        if not (edge.head in known and edge.dependent in known and edge.dependent):
            fault = "has an end that the sentence lacks"
        elif not edge.label or "|" in edge.label:
            fault = f"can't have the label {edge.label[:40]!r}"
        elif edge.probability and not 0 < edge.probability <= 1:
            fault = "has a probability that is not between 0 and 1"
        else:
            continue
        raise UserError(f"the edge from {edge.head} to {edge.dependent} {fault}")


def _check_text(sentence: Sentence) -> None:
    """Whatever is read here can be written as CoNLL-U."""
    nodes, tokens = sentence.words + sentence.empty_nodes, sentence.multiword_tokens
    if not all(forms := [node.form for node in nodes] + [token.form for token in tokens]):
        raise UserError("a `form` is empty")
    cells = [f"{n.lemma}{n.upos}{n.xpos}{n.feats}{n.deprel}{n.misc}" for n in nodes]
    cells += [f"{token.feats}{token.misc}" for token in tokens]
    text = "".join(forms + cells + [edge.label for edge in sentence.edges])
    if not text.isprintable() and (fault := _NOT_IN_CELL.search(text)):
        raise UserError(f"a word or a label holds the character {fault[0]!r}")
    if any(line[:1] != "#" or _NOT_IN_COMMENT.search(line) for line in sentence.comments):
        raise UserError("each of the `comments` must be one line that starts with #")

"""A sentence from the JSON that `json_format` writes, checked as strictly as CoNLL-U is."""

import re
from dataclasses import fields
from functools import lru_cache
from itertools import product
from operator import itemgetter
from types import NoneType
from typing import Any

from robertnlp_allennlp.errors import Origin, UserError, error_at
from robertnlp_allennlp.graphs.conllu_format import MOST_LINES, Layer, parse_id
from robertnlp_allennlp.graphs.document import on_one_line
from robertnlp_allennlp.graphs.sentence import (
    ROOT,
    Edge,
    EmptyNodeId,
    MultiwordToken,
    NodeId,
    Sentence,
    Word,
)

_KEYS = frozenset(("sent_id", "words", "edges"))
_TEXT, _NUMBER, _ID = (str, NoneType), (int, NoneType), (int, str)
_TYPE_NAMES = {str: "a string", int: "a whole number", float: "a number", NoneType: "null"}
_NOT_IN_CELL = re.compile("[\t\n\r\ud800-\udfff]")
_NOT_IN_COMMENT = re.compile("[\n\r\ud800-\udfff]")


class _Shape:
    """The types that a record's fields may have in JSON. A missing key counts as null."""

    def __init__(self, record: type, default: tuple[type, ...], **own: tuple[type, ...]) -> None:
        self._types = {field.name: own.get(field.name, default) for field in fields(record)}
        self._allowed = frozenset(product(*self._types.values()))
        self._values = itemgetter(*self._types)

    def rows(self, record: dict[str, Any], key: str) -> list[tuple[Any, ...]]:
        """The values of each object in the list `record[key]`."""
        items = record.get(key) or []
        try:
            rows = list(map(self._values, items))
        except (KeyError, TypeError):
            if not (isinstance(items, list) and all(isinstance(item, dict) for item in items)):
                raise UserError(f"`{key}` must be a list of objects") from None
            rows = [tuple(map(item.get, self._types)) for item in items]
        if not self._allowed.issuperset([tuple(map(type, row)) for row in rows]):
            self._refuse(rows, key)
        return rows

    def _refuse(self, rows: list[tuple[Any, ...]], key: str) -> None:
        for number, row in enumerate(rows, 1):
            for (name, types), value in zip(self._types.items(), row, strict=True):
                if type(value) not in types:
                    expected = " or ".join(_TYPE_NAMES[each] for each in types)
                    raise UserError(f"item {number} of `{key}` needs {expected} as its `{name}`")


_WORD = _Shape(Word, _TEXT, id=_ID, form=(str,), head=_NUMBER, start=_NUMBER, end=_NUMBER)
_TOKEN = _Shape(
    MultiwordToken, _TEXT, first=(int,), last=(int,), form=(str,), start=_NUMBER, end=_NUMBER
)
_EDGE = _Shape(Edge, _ID, label=(str,), probability=(float, int, NoneType))


def is_sentence_record(record: Any) -> bool:
    """Whether a JSON value has the keys of a parsed sentence."""
    return isinstance(record, dict) and record.keys() >= _KEYS


def sentence_from_json(record: Any, origin: Origin | None, layer: Layer = "graph") -> Sentence:
    """The sentence of one JSON line. As in CoNLL-U, `layer` says how much of it is read."""
    try:
        if not is_sentence_record(record):
            keys = "`sent_id`, `words` and `edges`"
            raise UserError(f"expected a parsed sentence, with {keys}; run `robertnlp parse` first")
        sentence = Sentence([Word(*row) for row in _WORD.rows(record, "words")], origin=origin)
        tokens = _TOKEN.rows(record, "multiword_tokens")
        sentence.multiword_tokens = [MultiwordToken(*row) for row in tokens]
        if layer == "words":
            for word in sentence.words:
                word.lemma = word.upos = word.xpos = word.feats = word.head = word.deprel = None
            for token in sentence.multiword_tokens:
                token.feats = None
        elif layer == "graph":
            _add_graph(sentence, record)
        _check_words(sentence)
        _check_cells(sentence)
        _add_metadata(sentence, record)
    except UserError as error:
        raise error_at(origin, str(error)) from None
    return sentence


@lru_cache(maxsize=256)
def _empty_node_id(value: int | str) -> EmptyNodeId:
    if not isinstance(node := parse_id(str(value)), EmptyNodeId):
        raise UserError(f'expected the id of an empty node, such as "5.1", found {value!r}')
    return node


def _add_graph(sentence: Sentence, record: dict[str, Any]) -> None:
    known: set[NodeId] = set(range(ROOT, len(sentence.words) + 1))
    for value, *columns in _WORD.rows(record, "empty_nodes"):
        if (node := _empty_node_id(value)) in known or node.after not in known:
            raise UserError(f"the empty node {node} is repeated or out of place")
        known.add(node)
        sentence.empty_nodes.append(Word(node, *columns))
    for head, dependent, label, probability in _EDGE.rows(record, "edges"):
        if not (head in known and dependent in known and dependent):
            head, dependent = (
                _empty_node_id(end) if isinstance(end, str) else end for end in (head, dependent)
            )
            if not (head in known and dependent in known and dependent):
                raise UserError(f"the edge from {head} to {dependent} has an end that is no word")
        if not label or "|" in label:
            raise UserError(f"the edge from {head} to {dependent} can't be labelled {label[:40]!r}")
        if probability is not None and not 0 <= probability <= 1:
            raise UserError(f"the edge from {head} to {dependent} has a probability outside 0 to 1")
        sentence.edges.append(Edge(head, dependent, label, probability))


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


def _check_cells(sentence: Sentence) -> None:
    """Whatever is read here can be written as CoNLL-U."""
    nodes, tokens = sentence.words + sentence.empty_nodes, sentence.multiword_tokens
    if not all(forms := [node.form for node in nodes] + [token.form for token in tokens]):
        raise UserError("a `form` is empty")
    cells = [f"{n.lemma}{n.upos}{n.xpos}{n.feats}{n.deprel}{n.misc}" for n in nodes]
    cells += [f"{token.feats}{token.misc}" for token in tokens]
    text = "".join(forms + cells + [edge.label for edge in sentence.edges])
    if not text.isprintable() and (fault := _NOT_IN_CELL.search(text)):
        raise UserError(f"a word or a label holds the character {fault[0]!r}")


def _add_metadata(sentence: Sentence, record: dict[str, Any]) -> None:
    """The keys `sent_id` and `text` count where no comment says the same."""
    comments = record.get("comments") or []
    if not isinstance(comments, list) or not all(
        isinstance(line, str) and line.startswith("#") and not _NOT_IN_COMMENT.search(line)
        for line in comments
    ):
        raise UserError("`comments` must be a list of single lines that start with #")
    sentence.comments = comments
    for key in ("sent_id", "text"):
        if record.get(key) is not None and sentence.comment(key) is None:
            sentence.set_comment(key, on_one_line(record[key]))
    sentence.document_id = record.get("document_id")
    if isinstance(record.get("fields"), dict):
        sentence.fields = record["fields"]
    if isinstance(record.get("language"), str):
        sentence.language = record["language"]

"""A sentence as JSON. A word's id is a number, and an empty node's is a string such as `"5.1"`."""

import json
from collections.abc import Mapping
from typing import Any

from robertnlp_allennlp.graphs.document import encodable
from robertnlp_allennlp.graphs.probabilities import rounded
from robertnlp_allennlp.graphs.sentence import Edge, MultiwordToken, NodeId, Sentence, Word

_KEYS = frozenset(("sent_id", "words", "edges"))


def is_sentence_record(record: Any) -> bool:
    """Whether a JSON value has the keys of a parsed sentence."""
    return isinstance(record, Mapping) and record.keys() >= _KEYS


def sentence_to_json(sentence: Sentence) -> dict[str, Any]:
    record: dict[str, Any] = {}
    if sentence.document_id is not None:
        record["document_id"] = sentence.document_id
    if sentence.fields:
        record["fields"] = sentence.fields
    return record | {
        "sent_id": sentence.sent_id,
        "text": sentence.text,
        "words": [_word(word) for word in sentence.words],
        "multiword_tokens": [_fields(token) for token in sentence.multiword_tokens],
        "empty_nodes": [_word(node) for node in sentence.empty_nodes],
        "edges": [edge_to_json(edge) for edge in sentence.edges],
        "comments": sentence.comments,
    }


def edge_to_json(edge: Edge) -> dict[str, Any]:
    return {
        "head": id_to_json(edge.head),
        "dependent": id_to_json(edge.dependent),
        "label": edge.label,
        "probability": rounded(edge.probability),
    }


def json_line(record: Any) -> str:
    return encodable(json.dumps(record, ensure_ascii=False)) + "\n"


def id_to_json(node: NodeId) -> int | str:
    return node if isinstance(node, int) else str(node)


def _fields(record: Word | MultiwordToken) -> dict[str, Any]:
    return {name: getattr(record, name) for name in record.__dataclass_fields__}


def _word(word: Word) -> dict[str, Any]:
    return _fields(word) | {"id": id_to_json(word.id)}

"""Enhanced graphs in a spaCy `Doc`: how they are stored, and the attributes that read them.

They are plain strings and numbers in `Doc.user_data`, so they are serialized with the `Doc`. Words
are known by character offsets, so edges still find their tokens after retokenization.
"""

import json
from bisect import bisect_right
from collections.abc import Iterable, Iterator
from dataclasses import fields
from functools import lru_cache
from typing import TYPE_CHECKING, Any, NamedTuple

from robertnlp_allennlp.errors import UserError
from robertnlp_allennlp.graphs.empty_nodes import collapse
from robertnlp_allennlp.graphs.sentence import Edge, EmptyNodeId, NodeId, Sentence, Word

if TYPE_CHECKING:
    from spacy.tokens import Doc, Token

_KEY = "robertnlp"
_WORD_FIELDS = [field.name for field in fields(Word)]
_ROOT_OFFSET = -1


class TokenEdge(NamedTuple):
    """`head` is `None` for a root. A path through an empty node has a label like `conj>nsubj`."""

    head: "Token | None"
    dependent: "Token"
    label: str
    probability: float | None


def set_extensions() -> None:
    from spacy.tokens import Doc, Token

    Doc.set_extension("enhanced_sentences", getter=enhanced_sentences, force=True)
    Doc.set_extension("enhanced_edges", getter=enhanced_edges, force=True)
    Doc.set_extension("enhanced_problems", getter=enhanced_problems, force=True)
    Token.set_extension("enhanced_heads", getter=enhanced_heads, force=True)
    Token.set_extension("enhanced_dependents", getter=enhanced_dependents, force=True)


def store(doc: "Doc", sentences: list[Sentence], problems: Iterable[UserError] = ()) -> None:
    """Keep sentences whose words have offsets into `doc.text`, and why any are not parsed."""
    doc.user_data[_KEY] = {
        "length": _length(doc),
        "starts": [sentence.words[0].start for sentence in sentences],
        "problems": [str(problem) for problem in problems],
        "graphs": [_encode(sentence) for sentence in sentences],
    }


def enhanced_sentences(doc: "Doc") -> list[Sentence]:
    return [_decode(graph) for graph in _stored(doc)["graphs"]]


def enhanced_problems(doc: "Doc") -> list[str]:
    return list(_stored(doc).get("problems", ()))


def enhanced_edges(doc: "Doc") -> list[TokenEdge]:
    graphs = _stored(doc)["graphs"]
    return _on_tokens(doc, (edge for graph in graphs for edge in _offset_edges(graph)))


def enhanced_heads(token: "Token") -> list[TokenEdge]:
    inside = range(token.idx, token.idx + len(token))
    return _on_tokens(token.doc, (edge for edge in _edges_near(token) if edge.dependent in inside))


def enhanced_dependents(token: "Token") -> list[TokenEdge]:
    inside = range(token.idx, token.idx + len(token))
    return _on_tokens(token.doc, (edge for edge in _edges_near(token) if edge.head in inside))


def token_at(doc: "Doc", offset: int) -> "Token":
    """The last token that starts at or before this character."""
    return doc[bisect_right(range(len(doc)), offset, key=lambda index: doc[index].idx) - 1]


def _length(doc: "Doc") -> int:
    return doc[-1].idx + len(doc[-1].text_with_ws) if len(doc) else 0


def _stored(doc: "Doc") -> dict[str, Any]:
    """A part of a `Doc` can be copied out with the data of the whole, which doesn't fit it."""
    stored: dict[str, Any] | None = doc.user_data.get(_KEY)
    if stored is None or stored["length"] != _length(doc):
        raise UserError(
            "this Doc has no enhanced graphs: run the robertnlp component on it, "
            "and give a DocBin store_user_data=True"
        )
    return stored


class _OffsetEdge(NamedTuple):
    head: int
    dependent: int
    label: str
    probability: float | None


def _edges_near(token: "Token") -> Iterator[_OffsetEdge]:
    """The edges of the sentence that holds the token, or of all those that a merged one touches."""
    stored = _stored(token.doc)
    first = max(bisect_right(stored["starts"], token.idx) - 1, 0)
    stop = bisect_right(stored["starts"], token.idx + len(token) - 1)
    for graph in stored["graphs"][first:stop]:
        yield from _offset_edges(graph)


@lru_cache(maxsize=64)
def _offset_edges(graph: str) -> list[_OffsetEdge]:
    sentence = _decode(graph)
    offsets = {word.id: word.start or 0 for word in sentence.words}
    edges = [
        _OffsetEdge(offsets.get(e.head, _ROOT_OFFSET), offsets[e.dependent], e.label, e.probability)
        for e in collapse(sentence)
    ]
    return sorted(edges, key=lambda edge: (edge.dependent, edge.head, edge.label))


def _on_tokens(doc: "Doc", edges: Iterable[_OffsetEdge]) -> list[TokenEdge]:
    """Where tokens were merged, edges inside them are left out, and equal edges are one."""
    found: dict[tuple[int | None, int, str], TokenEdge] = {}
    for edge in edges:
        head = None if edge.head == _ROOT_OFFSET else token_at(doc, edge.head)
        dependent = token_at(doc, edge.dependent)
        key = (None if head is None else head.i, dependent.i, edge.label)
        if key[0] != key[1]:
            found.setdefault(key, TokenEdge(head, dependent, edge.label, edge.probability))
    return list(found.values())


def _encode(sentence: Sentence) -> str:
    nodes = [[getattr(node, name) for name in _WORD_FIELDS] for node in sentence.nodes()]
    edges = [[edge.head, edge.dependent, edge.label, edge.probability] for edge in sentence.edges]
    return json.dumps([nodes, edges, sentence.comments], ensure_ascii=False, separators=(",", ":"))


def _decode(graph: str) -> Sentence:
    def node_id(value: int | list[int]) -> NodeId:
        return value if isinstance(value, int) else EmptyNodeId(*value)

    nodes, edges, comments = json.loads(graph)
    sentence = Sentence([], comments=comments)
    for value, *columns in nodes:
        group = sentence.words if isinstance(value, int) else sentence.empty_nodes
        group.append(Word(node_id(value), *columns))
    sentence.edges = [Edge(node_id(head), node_id(end), *rest) for head, end, *rest in edges]
    return sentence

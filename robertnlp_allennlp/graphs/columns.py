"""Tables of words and of edges: their rows, and the columns that can be asked of each row."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from operator import attrgetter
from typing import Any, NamedTuple

from robertnlp_allennlp.errors import UserError
from robertnlp_allennlp.graphs.document import Parsed, sentences_of
from robertnlp_allennlp.graphs.json_format import id_to_json
from robertnlp_allennlp.graphs.probabilities import rounded
from robertnlp_allennlp.graphs.sentence import Edge, Sentence, Word, position
from robertnlp_allennlp.graphs.spans import WordSpans

Column = Callable[[Any], Any]  # from a row, which has a `sentence`, to its cell

SENTENCE_COLUMNS: dict[str, Column] = {
    "document_id": attrgetter("sentence.document_id"),
    "sent_id": attrgetter("sentence.sent_id"),
    "fields": lambda row: row.sentence.fields or None,
    "text": attrgetter("sentence.text"),
}
_FIELD = "fields."


@dataclass(frozen=True)
class Table:
    """How sentences become rows, the columns that those have, and which of them are usual.

    The columns in `offsets` hold whole numbers, or nothing.
    """

    rows: Callable[[Parsed], Iterable[Any]]
    columns: Mapping[str, Column]
    usual: Sequence[str]
    offsets: Sequence[str]

    def cells(
        self, parsed: Parsed, names: Sequence[str] | None = None
    ) -> tuple[list[str], Iterator[list[Any]]]:
        """The header, and each row's cells lazily. `fields.NAME` is one of a document's fields."""
        header = [*dict.fromkeys(names or self.usual)]
        columns = [self._column(name) for name in header]
        return header, ([column(row) for column in columns] for row in self.rows(parsed))

    def _column(self, name: str) -> Column:
        if name in self.columns:
            return self.columns[name]
        if name.startswith(_FIELD):
            return lambda row: row.sentence.fields.get(name.removeprefix(_FIELD))
        known = ", ".join([*self.columns, f"{_FIELD}NAME"])
        raise UserError(f"there is no column {name!r}; choose from {known}")


class _WordRow(NamedTuple):
    sentence: Sentence
    spans: WordSpans
    word: Word


class _EdgeRow(NamedTuple):
    """The head of a root's edge is `None`."""

    sentence: Sentence
    spans: WordSpans
    edge: Edge
    head: Word | None
    dependent: Word


def _word_rows(parsed: Parsed) -> Iterator[_WordRow]:
    for sentence in sentences_of(parsed):
        spans = WordSpans(sentence)
        yield from (_WordRow(sentence, spans, word) for word in sentence.nodes())


def _edge_rows(parsed: Parsed) -> Iterator[_EdgeRow]:
    for sentence in sentences_of(parsed):
        spans, nodes = WordSpans(sentence), {node.id: node for node in sentence.nodes()}
        for edge in sorted(sentence.edges or sentence.tree_edges(), key=_order):
            yield _EdgeRow(sentence, spans, edge, nodes.get(edge.head), nodes[edge.dependent])


def _order(edge: Edge) -> tuple[Any, ...]:
    return position(edge.dependent), position(edge.head), edge.label


def _node_columns(role: str, prefix: str, names: str) -> dict[str, Column]:
    """These fields of the word `row.<role>`, and its offsets in the document and the sentence."""

    def field(name: str, row: Any) -> Any:
        return getattr(getattr(row, role), name, None)

    def offset(side: int, row: Any) -> int | None:
        node = field("id", row)
        return row.spans.stretch(node, node)[side] if isinstance(node, int) else None

    return {
        **{prefix + name: partial(field, name) for name in [*names.split(), "start", "end"]},
        f"{prefix}sentence_start": partial(offset, 1),
        f"{prefix}sentence_end": partial(offset, 2),
    }


def _table(rows: Callable[[Parsed], Iterable[Any]], own: dict[str, Column]) -> Table:
    offsets = [name for name in own if name.endswith(("start", "end"))]
    return Table(rows, SENTENCE_COLUMNS | own, ["document_id", "sent_id", *own], offsets)


WORDS = _table(
    _word_rows,
    {
        "id": lambda row: id_to_json(row.word.id),
        **_node_columns("word", "", "form lemma upos xpos feats head deprel misc"),
    },
)
EDGES = _table(
    _edge_rows,
    {
        "head": lambda row: id_to_json(row.edge.head),
        "dependent": lambda row: id_to_json(row.edge.dependent),
        "label": attrgetter("edge.label"),
        "probability": lambda row: rounded(row.edge.probability),
        **_node_columns("head", "head_", "form lemma upos"),
        **_node_columns("dependent", "dependent_", "form lemma upos"),
    },
)

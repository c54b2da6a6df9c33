"""Words, edges and matches as pandas frames."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from robertnlp_allennlp.graphs.columns import EDGES, WORDS, Table
from robertnlp_allennlp.graphs.document import Parsed
from robertnlp_allennlp.requirements import explaining_missing_packages
from robertnlp_allennlp.search import Pattern
from robertnlp_allennlp.search.columns import match_table

if TYPE_CHECKING:
    import pandas


def words_frame(parsed: Parsed, columns: Sequence[str] | None = None) -> "pandas.DataFrame":
    """A frame with a row for each word and empty node, as `robertnlp table words` writes it.

    `parsed` is a sentence, a document or an iterable of either.
    """
    return _frame(WORDS, parsed, columns, {"id": "object", "head": "Int64"})


def edges_frame(parsed: Parsed, columns: Sequence[str] | None = None) -> "pandas.DataFrame":
    """A frame with a row for each edge, as `robertnlp table edges` writes it."""
    return _frame(EDGES, parsed, columns, {"head": "object", "dependent": "object"})


def matches_frame(
    pattern: Pattern | str, parsed: Parsed, columns: Sequence[str] | None = None
) -> "pandas.DataFrame":
    """A frame with a row for each match, as `robertnlp search` writes it."""
    compiled = pattern if isinstance(pattern, Pattern) else Pattern(pattern)
    ids = {f"{name}.id": "object" for name in compiled.names}
    return _frame(match_table(compiled), parsed, columns, ids)


def _frame(
    table: Table, parsed: Parsed, names: Sequence[str] | None, types: dict[str, str]
) -> "pandas.DataFrame":
    """Ids are objects even without empty nodes, so that any two frames can be joined."""
    with explaining_missing_packages():
        import pandas

    header, rows = table.cells(parsed, names)
    frame = pandas.DataFrame(list(rows), columns=header, dtype=object)
    types = {**dict.fromkeys(table.offsets, "Int64"), "probability": "float64", **types}
    for name in header:
        frame[name] = (
            frame[name].astype(types[name]) if name in types else frame[name].infer_objects()
        )
    return frame

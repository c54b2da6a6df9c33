"""The table of a pattern's matches, with columns for each of its names."""

from functools import partial
from operator import methodcaller
from typing import Any

from robertnlp_allennlp.graphs.columns import SENTENCE_COLUMNS, Column, Table
from robertnlp_allennlp.graphs.probabilities import rounded
from robertnlp_allennlp.search.match import NODE_KEYS, Match
from robertnlp_allennlp.search.pattern import Pattern

_ANCHOR = "match"


def match_table(pattern: Pattern) -> Table:
    """`who` is that node's phrase, and `who.lemma` and the like say more.

    Where no node has a name, the first one is called `match`.
    """
    columns: dict[str, Column] = {
        **SENTENCE_COLUMNS,
        "probability": lambda match: rounded(match.probability),
    }
    kinds = pattern.names if "node" in pattern.names.values() else {_ANCHOR: "", **pattern.names}
    named, offsets = [], []
    for name, kind in kinds.items():
        title = name if name not in columns else f"{name}.value"
        named.append(title)
        if kind in ("node", ""):
            columns[title] = partial(_node_cell, kind and name, "phrase")
            columns |= {
                f"{name}.{key}": partial(_node_cell, kind and name, key) for key in NODE_KEYS
            }
            offsets += [f"{name}.start", f"{name}.end"]
        else:
            columns[title] = methodcaller("value", name)
    usual = ["document_id", "sent_id", *named, "probability", *offsets, "fields", "text"]
    numbers = [name for name in columns if "." in name and name.endswith(("start", "end"))]
    return Table(pattern.matches, columns, usual, numbers)


def _node_cell(name: str, key: str, match: Match) -> Any:
    node = match.nodes.get(name) if name else match.anchor
    return None if node is None else NODE_KEYS[key](match, node)

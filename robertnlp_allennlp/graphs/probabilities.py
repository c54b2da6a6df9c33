"""Edge probabilities in CoNLL-U's MISC column, as in `EdgeProb=2:nsubj:0.9812,4:nsubj:0.87`.

Each entry repeats its edge from DEPS, so it can't slip to another edge when DEPS is edited.
"""

from collections.abc import Iterable

from robertnlp_allennlp.errors import UserError
from robertnlp_allennlp.graphs.sentence import Edge, position

EDGE_PROBABILITIES = "EdgeProb="
_ITEM = f"|{EDGE_PROBABILITIES}"


def rounded(probability: float | None) -> float | None:
    """A probability as every format writes it."""
    return probability and round(probability, 4)


def with_probabilities(misc: str | None, incoming: Iterable[Edge]) -> str | None:
    """A node's MISC with the probabilities of its incoming edges, in the order of DEPS."""
    known = {
        (position(edge.head), edge.label): f"{edge.head}:{edge.label}:{rounded(edge.probability)}"
        for edge in incoming
        if edge.probability is not None
    }
    if not known:
        return misc
    item = EDGE_PROBABILITIES + ",".join(known[key] for key in sorted(known))
    return f"{misc}|{item}" if misc else item


def take_probabilities(misc: str, incoming: list[Edge]) -> str | None:
    """Move the probabilities from a node's MISC to its edges, and return the rest of MISC."""
    before, _, rest = f"|{misc}".partition(_ITEM)
    entries, bar, after = rest.partition("|")
    for entry in entries.split(",") if incoming and entries else ():
        name, _, number = entry.rpartition(":")
        try:
            probability = float(number)
        except ValueError:
            probability = -1
        if not (name and 0 <= probability <= 1):
            expected = f"HEAD:LABEL:PROBABILITY after {EDGE_PROBABILITIES}"
            raise UserError(f"expected {expected}, from 0 to 1, found {entry[:40]!r}")
        for edge in incoming:
            if name == f"{edge.head}:{edge.label}":
                edge.probability = probability
    return f"{before}{bar}{after}"[1:] or None

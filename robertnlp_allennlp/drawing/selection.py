"""Which sentences are drawn, and in what order."""

import heapq
import math
from collections.abc import Collection, Iterable, Iterator

from robertnlp_allennlp.drawing.diagram import Diagram
from robertnlp_allennlp.errors import UserError


def with_ids(diagrams: Iterable[Diagram], ids: Collection[str], file: str) -> Iterator[Diagram]:
    """The diagrams that have one of `ids` as their own or as a gold id. Each must be found."""
    wanted, unseen = frozenset(ids), set(ids)
    for diagram in diagrams:
        if found := wanted & {diagram.sentence.sent_id, *(diagram.gold_ids or ())}:
            unseen -= found
            yield diagram
    if unseen:
        raise UserError(f"{file}: no sentence has the id {min(unseen)!r}")


def most_doubtful(diagrams: Iterable[Diagram], most: int | None, file: str) -> list[Diagram]:
    """The diagrams by their least probable edge, and then those without probabilities.

    No more than `most` are kept in memory.
    """

    def certainty(diagram: Diagram) -> float:
        return math.inf if (lowest := diagram.lowest_probability) is None else lowest

    ranked = heapq.nsmallest(most, diagrams, certainty) if most else sorted(diagrams, key=certainty)
    if ranked and ranked[0].lowest_probability is None:
        raise UserError(f"{file}: no edge has a probability; parse with --probabilities")
    return ranked

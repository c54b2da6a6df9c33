"""Several models as one: equation 6 of the paper, and the same for the tree."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import replace

import numpy as np

from robertnlp_allennlp.decoding.edge_labels import best_edges
from robertnlp_allennlp.decoding.inventory import Inventory
from robertnlp_allennlp.decoding.scores import Floats, GraphScores, Integers, Mask, log_softmax
from robertnlp_allennlp.errors import UserError
from robertnlp_allennlp.inference.model import Model, Reading, Unscored
from robertnlp_allennlp.inference.outputs import EdgeTable, graph_scores
from robertnlp_allennlp.labels.relexicalizer import Relexicalizer
from robertnlp_allennlp.model.style import Style


class Ensemble:
    """Averages the members' probabilities for edges, arcs, relations and UPOS tags.

    Edges range over the union of the members' labels, and a member gives 0 to a class that it
    lacks. The first member supplies the classes of the tree, the other columns and the style. The
    first that knows any paths through empty nodes names them.
    """

    def __init__(
        self, members: Sequence[Model], relexicalizer: Relexicalizer | None = None
    ) -> None:
        self.members = members
        self._relexicalizer = relexicalizer
        first = members[0]
        labels = tuple(dict.fromkeys(name for member in members for name in member.inventory.edges))
        paths = next((each for each in members if each.inventory.stems), first).inventory
        self.inventory = replace(
            first.inventory, edges=labels, stems=paths.stems, steps=paths.steps
        )
        self._columns = {
            column: [_shared_classes(each.inventory, self.inventory, column) for each in members]
            for column in ("edges", "relations", "upos")
        }
        several = [member.styles for member in members if len(member.styles) > 1]
        self.styles = {
            name: language
            for name, language in (several[0] if several else first.styles).items()
            if all(name in styles for styles in several)
        }
        if not self.styles:
            raise UserError("the members of the ensemble have no style in common")

    def style(self, name: str) -> Style:
        first, *others = (member.style(name) for member in self.members)
        tagset = first.tagset
        for other in others:
            tagset = tagset.joined(other.tagset, ("edges", "stems", "steps"))
        relexicalizer = self._relexicalizer or first.relexicalizer
        return replace(first, tagset=tagset, relexicalizer=relexicalizer)

    def read(self, batch: Sequence[Unscored]) -> Reading:
        return _Reading(self, [member.read(batch) for member in self.members])

    def mean(self, column: str, probabilities: Iterable[Floats]) -> Floats:
        """The mean of one array for each member, whose last axis is its own classes in `column`."""
        total = None
        for own, (theirs, ours) in zip(probabilities, self._columns[column], strict=True):
            if total is None:
                total = np.zeros((*own.shape[:-1], len(getattr(self.inventory, column))), own.dtype)
            total[..., ours] += own[..., theirs]
        assert total is not None
        total /= len(self.members)
        return total

    def pooled_logits(self, column: str, logits: Iterable[Floats]) -> Floats:
        mean = self.mean(column, (np.exp(log_softmax(each)) for each in logits))
        return np.log(mean + np.finfo(np.float32).tiny)


def _shared_classes(own: Inventory, pooled: Inventory, column: str) -> tuple[list[int], list[int]]:
    """The indices, in each of two inventories, of the classes that both have."""
    theirs, ours = getattr(own, column), getattr(pooled, column)
    shared = [name for name in theirs if name in ours]
    return [*map(theirs.index, shared)], [*map(ours.index, shared)]


class _Reading:
    def __init__(self, ensemble: Ensemble, readings: list[Reading]) -> None:
        self._ensemble, self._readings = ensemble, readings
        self.trees = [
            replace(
                trees[0],
                arcs=np.logaddexp.reduce([tree.arcs for tree in trees]) - math.log(len(trees)),
                upos=ensemble.pooled_logits("upos", (tree.upos for tree in trees)),
            )
            for trees in zip(*(reading.trees for reading in readings), strict=True)
        ]

    def relations(self, sentences: Integers | int, heads: Integers, dependents: Integers) -> Floats:
        logits = (reading.relations(sentences, heads, dependents) for reading in self._readings)
        return self._ensemble.pooled_logits("relations", logits)

    def edge_table(self) -> EdgeTable:
        """One member's table is in memory at a time, beside the sum."""
        paths = []

        def probabilities(reading: Reading) -> Floats:
            table = reading.edge_table()
            paths.append(table.paths)
            return table.probabilities

        mean = self._ensemble.mean("edges", map(probabilities, self._readings))
        return EdgeTable(mean, next((each for each in paths if each is not None), None))

    def graphs(self, allowed: Mask) -> Sequence[GraphScores]:
        table = self.edge_table()
        best = best_edges(table.probabilities, allowed)
        return graph_scores(best, table.paths, self.trees, self._ensemble.inventory)

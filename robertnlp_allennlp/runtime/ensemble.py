"""Several models as one: equation 6 of the paper."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import partial

import numpy as np

from robertnlp_allennlp.runtime.batching import Pending
from robertnlp_allennlp.runtime.inputs import Arrays
from robertnlp_allennlp.runtime.model import Forms, Model, reduced


class Ensemble:
    """Averages the members' edge probabilities over the union of their labels.

    A member gives 0 to a label that it lacks. The first member supplies the other columns, and the
    first that knows any paths through empty nodes names them.
    """

    def __init__(self, members: Sequence[Model]) -> None:
        self._members = members
        self.first = members[0]
        labels = tuple(dict.fromkeys(name for member in members for name in member.inventory.edges))
        self._columns = [[labels.index(name) for name in each.inventory.edges] for each in members]
        self._namer = next((each for each in members if each.inventory.stems), self.first)
        paths = self._namer.inventory
        self.inventory = replace(
            self.first.inventory, edges=labels, stems=paths.stems, steps=paths.steps
        )

    def start(self, batch: Sequence[Forms], *, reduce: bool = True) -> Pending[Arrays]:
        """The members work at once, except on a sentence so long that memory matters more."""
        started = (member.start(batch, reduce=False) for member in self._members)
        is_long = max(map(len, batch)) ** 2 > self.first.backend.budget.pairs
        return partial(self._merge, started if is_long else list(started), reduce)

    def _merge(self, started: Iterable[Pending[Arrays]], reduce: bool) -> Arrays:
        merged: Arrays = {}
        arcs = []
        for member, columns, wait in zip(self._members, self._columns, started, strict=True):
            outputs = wait()
            if not merged:
                shape = (*outputs["edges"].shape[:-1], len(self.inventory.edges))
                merged = outputs | {"edges": np.zeros(shape, np.float32)}
            merged["edges"][..., columns] += outputs["edges"] / len(self._members)
            arcs.append(outputs["arcs"])
            if member is self._namer and "paths" in outputs:
                merged["paths"] = outputs["paths"]
        merged["mean_arcs"] = np.logaddexp.reduce(arcs) - np.float32(np.log(len(arcs)))
        return reduced(merged) if reduce else merged

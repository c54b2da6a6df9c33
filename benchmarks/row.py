"""What a row of the table is."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal, NamedTuple

from benchmarks.bench import Bench
from benchmarks.figures import Figures


class Comparison(NamedTuple):
    """A row's figure over that of the row `other`; for `elas`, their difference in points."""

    other: str
    measure: Literal["speed", "time", "time a word", "memory", "elas"] = "speed"


@dataclass(frozen=True)
class Row:
    name: str
    title: str
    measure: Callable[[Bench], Figures]
    comparisons: tuple[Comparison, ...] = ()

"""Places for words, arcs and labels, such that no label touches another label or any line.

Each node has a column. An arc is two upright legs and a level run between them. Every leg has its
own port on its column, and two runs over the same gap never share a level. Legs of higher arcs
may cut a run into stretches, and the label takes the roomiest of those. Columns are then pushed
apart, from left to right, just until every label fits its stretch.
"""

from collections import defaultdict
from dataclasses import dataclass
from itertools import accumulate, pairwise

from robertnlp_allennlp.drawing.diagram import Arc, Diagram
from robertnlp_allennlp.drawing.text_width import text_width
from robertnlp_allennlp.graphs.sentence import ROOT, NodeId, Word

FORM_SIZE = 16
LABEL_SIZE = 11
TAG_SIZE = 10
CORNER = 6
_COLUMN_GAP = 14
_PORT_GAP = 8
_LABEL_PADDING = 2 * CORNER + 6


@dataclass(slots=True)
class PlacedArc:
    """An arc with its columns, its level and its places.

    Levels count outwards from 1. An arc from the root, or a loop, is one leg under its label.
    `probability` is what is written after the label, if anything.
    """

    arc: Arc
    head: int
    dependent: int
    label: str
    probability: str
    level: int = 0
    head_x: float = 0
    dependent_x: float = 0
    label_x: float = 0

    @property
    def label_width(self) -> float:
        return text_width(f"{self.label} {self.probability}".rstrip(), LABEL_SIZE)

    @property
    def is_single_leg(self) -> bool:
        return self.head == self.dependent


@dataclass(frozen=True, slots=True)
class Layout:
    width: float
    centres: dict[NodeId, float]
    arcs: list[PlacedArc]

    def levels(self, *, above: bool) -> int:
        return max((placed.level for placed in self.arcs if placed.arc.above == above), default=0)


@dataclass(slots=True)
class _Port:
    """Where a leg meets its column. `offset` is from the column's centre."""

    placed: PlacedArc
    column: int
    offset: float = 0


def tag_of(node: Word) -> str:
    """The small line under a form."""
    return f"{node.id} {node.upos or ''}".strip()


def node_width(node: Word, name: str) -> float:
    """The width of a form, of its tag and of the `name` that a pattern gives it."""
    lines = ((node.form, FORM_SIZE), (tag_of(node), TAG_SIZE), (name, LABEL_SIZE))
    return max(text_width(*line) for line in lines)


def lay_out(diagram: Diagram) -> Layout:
    nodes = diagram.nodes
    column_of = {node.id: column for column, node in enumerate(nodes)}
    arcs = [_unplaced(arc, column_of, diagram.shows_probabilities) for arc in diagram.arcs]
    widths = [node_width(node, diagram.matches.names.get(node.id, "")) for node in nodes]
    for token in diagram.sentence.multiword_tokens:
        columns = range(column_of[token.first], column_of[token.last] + 1)
        lacking = text_width(token.form, FORM_SIZE) - sum(widths[column] for column in columns)
        for column in columns:
            widths[column] += max(lacking, 0) / len(columns)
    sides = [
        _assign_ports([placed for placed in arcs if placed.arc.above == above], widths)
        for above in (True, False)
    ]
    tightest = _centres(widths, [])
    stretches = [stretch for ports in sides for stretch in _label_stretches(ports, tightest)]
    centres = _centres(widths, stretches)
    width = centres[-1] + widths[-1] / 2 if nodes else 0
    mirrored = diagram.right_to_left

    def x(column: int, offset: float = 0) -> float:
        return width - centres[column] - offset if mirrored else centres[column] + offset

    for port in sides[0] + sides[1]:
        if port.column == port.placed.head:
            port.placed.head_x = x(port.column, port.offset)
        if port.column == port.placed.dependent:
            port.placed.label_x = port.placed.dependent_x = x(port.column, port.offset)
    for placed, start, end in stretches:
        placed.label_x = (x(start.column, start.offset) + x(end.column, end.offset)) / 2
    return Layout(width, {node: x(column) for node, column in column_of.items()}, arcs)


def _unplaced(arc: Arc, column_of: dict[NodeId, int], shows_probability: bool) -> PlacedArc:
    edge = arc.edge
    dependent = column_of[edge.dependent]
    head = dependent if edge.head == ROOT else column_of[edge.head]
    label = f"{edge.label} (loop)" if edge.head == edge.dependent else edge.label
    is_shown = shows_probability and edge.probability is not None
    return PlacedArc(arc, head, dependent, label, f"{edge.probability:.2f}" if is_shown else "")


def _assign_ports(arcs: list[PlacedArc], widths: list[float]) -> list[_Port]:
    """Give one side's arcs levels and ports, widening columns to hold them. Ports come in order."""
    skyline = [0] * len(widths)  # the highest level over the gap after each column
    leftward, single, rightward = (defaultdict[int, list[PlacedArc]](list) for _ in range(3))
    for placed in sorted(arcs, key=lambda placed: abs(placed.head - placed.dependent)):
        left, right = sorted((placed.head, placed.dependent))
        if placed.is_single_leg:
            single[left].append(placed)
            continue
        placed.level = max(skyline[left:right]) + 1
        skyline[left:right] = [placed.level] * (right - left)
        rightward[left].append(placed)
        leftward[right].append(placed)
    top = max(skyline, default=0) + 1
    ports = []
    for column in range(len(widths)):
        # Higher arcs are nearer the middle, so that arcs of one word never cross each other.
        legs = leftward[column] + single[column] + rightward[column][::-1]
        crowded = len(single[column]) > 1
        slots = [_PORT_GAP + leg.label_width * (crowded and leg.is_single_leg) for leg in legs]
        total = sum(slots)
        widths[column] = max(widths[column], total)
        for leg, slot, end in zip(legs, slots, accumulate(slots), strict=True):
            offset = end - (slot + total) / 2
            ports.append(_Port(leg, column, offset))
            if leg.is_single_leg:
                leg.level = top
                widths[column] = max(widths[column], 2 * abs(offset) + leg.label_width)
    return ports


_Stretch = tuple[PlacedArc, _Port, _Port]


def _label_stretches(ports: list[_Port], centres: list[float]) -> list[_Stretch]:
    """For each arc with a run, the widest stretch between columns that no leg crosses."""

    def room(ends: tuple[_Port, _Port]) -> tuple[bool, float]:
        start, end = ends
        distance = centres[end.column] - centres[start.column]
        return start.column < end.column, distance + end.offset - start.offset

    stretches = []
    opened: dict[int, int] = {}
    for last, port in enumerate(ports):
        first = opened.setdefault(id(port.placed), last)
        if first < last:
            level = port.placed.level
            cuts = [other for other in ports[first : last + 1] if other.placed.level >= level]
            stretches.append((port.placed, *max(pairwise(cuts), key=room)))
    return stretches


def _centres(widths: list[float], stretches: list[_Stretch]) -> list[float]:
    """The leftmost places for the columns that leave each label room in its stretch."""
    distances = defaultdict(list)  # for each column, how far it must be from earlier ones
    for placed, start, end in stretches:
        needed = placed.label_width + _LABEL_PADDING + start.offset - end.offset
        distances[end.column].append((start.column, needed))
    centres: list[float] = []
    free = 0.0
    for column, width in enumerate(widths):
        pushed = [centres[earlier] + needed for earlier, needed in distances[column]]
        centres.append(max([free + width / 2, *pushed]))
        free = centres[-1] + width / 2 + _COLUMN_GAP
    return centres

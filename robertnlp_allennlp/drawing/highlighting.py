"""Diagrams with the marks for what a pattern matches."""

from dataclasses import replace

from robertnlp_allennlp.drawing.diagram import Arc, Diagram, Matches
from robertnlp_allennlp.graphs.relations import PATH_SEPARATOR
from robertnlp_allennlp.graphs.sentence import NodeId
from robertnlp_allennlp.search import Pattern

MOST_LISTED = 10  # matches whose phrases are listed for one sentence


def highlighted(diagram: Diagram, pattern: Pattern) -> Diagram:
    """The diagram with its matched nodes and arcs marked. A missing edge is never matched."""
    found = list(pattern.matches(diagram.sentence))
    if not found:
        return diagram
    names: dict[NodeId, set[str]] = {node: set() for each in found for node in each.matched_nodes}
    for match in found:
        for name, node in match.nodes.items():
            names.setdefault(node, set()).add(name)
    edges = {(edge.head, edge.dependent, edge.label) for match in found for edge in match.edges}
    from_gaps = {(end, label) for head, end, label in edges if not isinstance(head, int)}

    def is_matched(arc: Arc) -> bool:
        """A path through empty nodes is marked if its last step is matched."""
        edge = arc.edge
        path, _, last = edge.label.rpartition(PATH_SEPARATOR)
        is_own = (edge.head, edge.dependent, edge.label) in edges
        return arc.kind != "missing" and (
            is_own or (bool(path) and (edge.dependent, last) in from_gaps)
        )

    matches = Matches(
        len(found),
        {node: ", ".join(sorted(own)) for node, own in names.items()},
        [
            {name: each.text for name, each in match.phrases.items()}
            for match in found[:MOST_LISTED]
        ],
    )
    arcs = [arc._replace(matched=is_matched(arc)) for arc in diagram.arcs]
    return replace(diagram, arcs=arcs, matches=matches)

"""A system's sentences, with the edges that ELAS counts against them."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Iterator
from itertools import accumulate, pairwise

from robertnlp_allennlp.drawing.diagram import Arc, Diagram, arcs_of
from robertnlp_allennlp.errors import error_at
from robertnlp_allennlp.graphs.alignment import Alignment, align
from robertnlp_allennlp.graphs.scoring import keyed_edges
from robertnlp_allennlp.graphs.sentence import ROOT, Edge, Sentence


def compare(gold: Iterable[Sentence], system: Iterable[Sentence]) -> Iterator[Diagram]:
    """One diagram for each system sentence. Paths through empty nodes are single arcs.

    Where the two sides cut the text differently, a missing edge may not join two words of one
    system sentence. It becomes a note under the sentence nearest to its dependent.
    """
    for alignment in align(gold, system):
        for sentence in alignment.gold:
            if not sentence.edges:
                raise error_at(sentence.origin, "the gold sentence has no graph in its DEPS column")
        yield from _compare_alignment(alignment)


def _compare_alignment(alignment: Alignment) -> Iterator[Diagram]:
    gold_edges, system_edges = keyed_edges(alignment)
    expected, found = set().union(*gold_edges), set().union(*system_edges)
    arcs = [
        [
            arc if key in expected else arc._replace(kind="wrong")
            for key, arc in zip(edges, arcs_of(sentence, list(edges.values())), strict=True)
        ]
        for sentence, edges in zip(alignment.system, system_edges, strict=True)
    ]
    notes: list[list[str]] = [[] for _ in alignment.system]
    # For each gold word that has a match: the index of that word's sentence, and its id there.
    words = ((index, word.id) for index, part in enumerate(alignment.system) for word in part.words)
    matches = dict(zip(alignment.to_gold[1:], words, strict=True))
    forms = ["the root", *(f"“{word.form}”" for part in alignment.gold for word in part.words)]
    index = 0
    for key in sorted(expected, key=lambda key: (key[1], key)):
        head, dependent, label = key
        index, own_dependent = matches.get(dependent, (index, None))
        if key in found:
            continue
        head_index, own_head = (index, ROOT) if head == ROOT else matches.get(head, (None, None))
        if own_dependent is None or own_head is None or head_index != index:
            notes[index].append(f"missing: {label} from {forms[head]} to {forms[dependent]}")
        else:
            arcs[index].append(Arc(Edge(own_head, own_dependent, label), "missing", above=False))
    for parts in zip(alignment.system, arcs, notes, _gold_ids(alignment), strict=True):
        yield Diagram(*parts)


def _gold_ids(alignment: Alignment) -> Iterator[list[str]]:
    """For each system sentence, the ids of the gold sentences that share some of its text."""
    gold = _bounds(alignment.gold)
    for start, end in pairwise(_bounds(alignment.system)):
        sharing = alignment.gold[bisect_right(gold, start) - 1 : bisect_left(gold, end)]
        yield [name for sentence in sharing if (name := sentence.sent_id)]


def _bounds(sentences: list[Sentence]) -> list[int]:
    lengths = (len("".join(sentence.spelled_text().split())) for sentence in sentences)
    return list(accumulate(lengths, initial=0))

import copy

import pytest

from robertnlp_allennlp.graphs.conllu_format import read_conllu
from robertnlp_allennlp.graphs.empty_nodes import collapse
from robertnlp_allennlp.graphs.enhancements import Enhancements
from robertnlp_allennlp.graphs.error_analysis import break_down
from robertnlp_allennlp.graphs.scoring import Counts, score
from robertnlp_allennlp.graphs.sentence import Edge, Sentence


@pytest.fixture
def gold(fixtures):
    return list(read_conllu(fixtures / "dev.conllu"))


def test_each_enhanced_edge_gets_its_kind(gold):
    found = set()
    for sentence in gold:
        edges = collapse(sentence)
        forms = ["ROOT", *(word.form for word in sentence.words)]
        for edge in edges:
            kinds = ", ".join(Enhancements(sentence, edges).kinds(edge))
            if kinds != "basic":
                found.add(f"{forms[edge.head]} {edge.label} {forms[edge.dependent]} = {kinds}")
    assert found == {
        "Ines conj:and Mira = basic, markers",
        "painted nsubj Mira = shared heads",
        "painted obl:at noon = basic, markers",
        "sells nsubj gardener = relative clauses",
        "gardener ref who = relative clauses",
        "rest nsubj:xsubj gardener = control",
        "carried conj:and>cc and = gapping, markers",
        "carried conj:and>nsubj Ines = gapping, markers",
        "carried conj:and>obj apples = gapping, markers",
        "wait obl:because_of rain = basic, markers",
        "stopped conj:and left = basic, markers",
        "ROOT root left = extra roots",
        "buy conj:or sell = basic, markers",
        "sell nsubj They = shared dependents",
        "sell obj honey = shared dependents",
    }


def test_an_elided_root_is_not_an_extra_one():
    sentence = Sentence.from_forms(["Me", "too"])
    edges = [Edge(0, 1, "root>nsubj"), Edge(0, 2, "root>advmod")]
    assert [Enhancements(sentence, edges).kinds(edge) for edge in edges] == [["gapping"]] * 2


def test_a_basic_tree_with_a_cycle_is_survived():
    sentence = Sentence.from_forms(["a", "b", "c"])
    sentence.words[0].head, sentence.words[1].head = 2, 1
    edge = Edge(1, 3, "obj")
    assert Enhancements(sentence, [edge]).kinds(edge) == ["other"]


def test_mistakes_land_in_their_rows(gold):
    system = copy.deepcopy(gold)
    system[1].edges.remove(Edge(8, 2, "nsubj:xsubj"))
    system[5].edges.append(Edge(0, 6, "root"))
    breakdown = break_down(gold, system)
    imperfect = {
        name: counts
        for name, counts in (breakdown.by_enhancement | breakdown.by_relation).items()
        if counts.f1 < 100 and counts != Counts()
    }
    assert imperfect == {
        "control": Counts(0, 1, 0),
        "nsubj": Counts(11, 12, 11),
        "extra roots": Counts(1, 1, 2),
        "root": Counts(7, 7, 8),
    }
    assert sum(breakdown.by_relation.values(), Counts()) == score(gold, system)["ELAS"]

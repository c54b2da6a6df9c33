import pytest

from robertnlp_allennlp import Edge, EmptyNodeId, Sentence, Word
from robertnlp_allennlp.drawing.wording import Wording
from robertnlp_allennlp.graphs.universal import RELATIONS, UPOS_TAGS

GAP = EmptyNodeId(2, 1)
WORDING = Wording(
    Sentence(
        [
            Word(1, "Ida"),
            Word(2, "sold", lemma="sell", upos="VERB"),
            Word(3, "Out", deprel="case"),
            Word(4, "of", deprel="fixed"),
            Word(5, "{need}"),
        ],
        empty_nodes=[Word(GAP, "_")],
    )
)


@pytest.mark.parametrize(
    ("edge", "expected"),
    [
        ((2, 1, "nsubj"), "“Ida” is the subject of “sold”"),
        ((2, 1, "nsubj:pass:xsubj"), "“Ida” is the subject of the passive “sold”"),
        ((2, 1, "nsubj:outer"), "“Ida” is the subject of “sold”"),
        ((0, 2, "root"), "“sold” is a main word of the sentence"),
        ((5, 1, "nmod:out_of:gen"), "“Ida” says more about “{need}”, by way of “out of”"),
        ((5, 1, "nmod:gen"), "“Ida” says more about “{need}”"),
        ((GAP, 1, "obj"), "“Ida” is the object of a left-out word"),
        ((0, 1, "root>obj"), "“Ida” is the object of a left-out word"),
        ((2, 1, "unheard-of"), "“Ida” depends on “sold”"),
    ],
)
def test_an_edge_is_told_in_plain_words(edge, expected):
    assert WORDING.edge(Edge(*edge)) == expected


def test_every_universal_relation_and_tag_has_words_of_its_own():
    edges = {WORDING.edge(Edge(2, 1, label)) for label in {*RELATIONS, "ref", "other"} - {"root"}}
    assert len(edges) == len(RELATIONS) + 1
    words = {WORDING.node(Word(1, "Ida", upos=tag)) for tag in (*UPOS_TAGS, None)}
    assert len(words) == len(UPOS_TAGS) + 1

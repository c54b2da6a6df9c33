"""Every way to a graph that starts from a tree goes through an enhancer."""

import pytest

from robertnlp_allennlp import Parser, UserError, enhance
from robertnlp_allennlp.graphs.conllu_format import parse_conllu, read_conllu
from robertnlp_allennlp.graphs.scoring import score

# The phrase hangs on the verb, though a parser would rather hang it on the noun.
GIVEN = """\
1\tShe\tshe\tPRON\t_\t_\t2\tnsubj\t_\t_
2\tbought\tbuy\tVERB\t_\t_\t0\troot\t_\t_
3\ta\ta\tDET\t_\t_\t4\tdet\t_\t_
4\tbottle\tbottle\tNOUN\t_\t_\t2\tobj\t_\t_
5\tof\tof\tADP\t_\t_\t6\tcase\t_\t_
6\tmilk\tmilk\tNOUN\t_\t_\t2\tobl\t_\t_
"""


@pytest.fixture
def models(tiny_export, fixtures):
    old = fixtures / "format-1"
    return {
        "en": "en",
        "new": tiny_export,
        "old": old / "export.tar.gz",
        "old archive": old / "archive.tar.gz",
    }


@pytest.mark.parametrize("settings", [{}, {"preset": "paper"}, {"graph": "universal"}], ids=str)
@pytest.mark.parametrize("model", ["en", "new", "old"])
def test_a_given_tree_is_all_in_its_graph(models, model, settings):
    parser = Parser.load(models[model], settings=settings)
    for text in (GIVEN, GIVEN.replace("NOUN", "_")):
        (sentence,) = parser.parse_sentences(parse_conllu(text), keep_tags=True)
        found = {(edge.head, edge.dependent, edge.label) for edge in sentence.edges}
        expected = {(edge.head, edge.dependent, edge.label) for edge in sentence.tree_edges()}
        assert found == expected - {(2, 6, "obl")} | {(2, 6, "obl:of")}


@pytest.mark.parametrize("model", ["en", "new", "old", "old archive"])
def test_enhance_and_keep_tags_agree(robertnlp, models, model, fixtures):
    path = fixtures / "dev.conllu"
    kept = list(Parser.load(models[model]).parse_sentences(read_conllu(path), keep_tags=True))
    assert list(enhance(read_conllu(path), model=models[model])) == kept
    printed = robertnlp("enhance", path, "--model", models[model]).stdout
    assert printed == "".join(sentence.to_conllu() for sentence in kept)
    assert score(read_conllu(path), kept)["ELAS"].f1 > 90


def test_a_parsed_graph_is_that_of_its_own_tree(fixtures):
    parsed = list(Parser.load("en").parse_sentences(read_conllu(fixtures / "train.conllu")))
    again = list(enhance(parsed, model="en"))
    assert again == parsed
    pairs = [
        (own.probability, given.probability)
        for first, second in zip(parsed, again, strict=True)
        for own, given in zip(first.edges, second.edges, strict=True)
    ]
    assert all(0 < own < given <= 1 for own, given in pairs)  # a parsed tree is never certain


def test_the_universal_enhancer_can_be_chosen(tiny_export):
    parser = Parser.load(tiny_export, settings={"graph": "universal"})
    parsed = parser("The ferry left the harbour at dawn. She washed and dried the cups.")
    assert list(enhance(parsed)) == parsed
    with pytest.raises(UserError, match="has no style other"):
        enhance(parsed, model=tiny_export, style="other")

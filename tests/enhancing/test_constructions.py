"""Textbook constructions get the edges that the UD guidelines give them."""

from pathlib import Path

import pytest
from trees import added_edges, tree

from robertnlp_allennlp.corpus.enhancement import enhance

LISTING = Path(__file__).parents[2] / "fixtures" / "constructions.txt"


def constructions():
    for block in LISTING.read_text("utf-8").split("\n\n")[1:]:
        name, _, rest = block.partition("\n")
        words, _, edges = rest.partition("\n+")
        yield pytest.param(words, set(edges.split()), id=name)


def labels(sentence, form):
    (word,) = (word for word in sentence.words if word.form == form)
    return sorted(edge.label for edge in sentence.edges if edge.dependent == word.id)


@pytest.mark.parametrize("name", ["universal", "english"])
@pytest.mark.parametrize(("words", "edges"), list(constructions()))
def test_a_construction_gets_its_edges_and_no_others(makers, name, words, edges):
    (sentence,) = makers[name]([tree(words)])
    found = {edge for edge in added_edges(sentence) if not edge.endswith("<:root")}
    optional = {edge.removeprefix("?") for edge in edges if edge.startswith("?")}
    assert found - optional == {edge for edge in edges if not edge.startswith("?")}


@pytest.mark.parametrize("name", ["universal", "english"])
@pytest.mark.parametrize(
    ("words", "label"),
    [
        ("with<X:case", "obl:with"),
        ("because<X:case of<because:fixed/ADP", "obl:because_of"),
        ("According<X:case/VERB//accord to<According:fixed/ADP", "obl:according_to"),
        ("including<X:case/VERB//include", "obl:including"),
        ("the<X:det", "obl"),
    ],
)
def test_a_marker_spells_its_function_words(makers, name, words, label):
    (sentence,) = makers[name]([tree(f"{words} X<go:obl we<go:nsubj go")])
    assert labels(sentence, "X") == [label]


@pytest.mark.parametrize("name", ["universal", "english"])
def test_ref_replaces_the_pronouns_edge(makers, name):
    (sentence,) = makers[name]([tree("people who<snore:nsubj snore<people:acl:relcl")])
    assert labels(sentence, "who") == ["ref"]


def test_only_the_universal_enhancer_adds_further_roots(makers):
    given = tree("Ivo<came:nsubj came and<left:cc left<came:conj")
    assert "left<:root" in added_edges(next(makers["universal"]([given])))
    assert "left<:root" not in added_edges(next(makers["english"]([given])))


@pytest.mark.parametrize(
    ("words", "edges"),
    [
        (
            "la<femme:det femme/NOUN dont<parle:iobj/PRON/PronType=Rel il<parle:nsubj"
            " parle<femme:acl:relcl",
            {"dont<femme:ref", "femme<parle:iobj"},
        ),
        (
            "Il<promet:nsubj lui<promet:iobj promet/VERB//promettre de<venir:mark"
            " venir<promet:xcomp",
            {"Il<venir:nsubj:xsubj"},
        ),
        (
            "Mann/NOUN/Case=Nom mit<dem:case dem<spricht:obl/PRON/Case=Dat|PronType=Dem,Rel"
            " sie<spricht:nsubj spricht<Mann:acl",
            {"dem<Mann:ref", "Mann<spricht:obl:mit:dat"},
        ),
        (
            "ljudi/NOUN koji<rade:nsubj/DET/PronType=Int,Rel rade<ljudi:acl",
            {"koji<ljudi:ref", "ljudi<rade:nsubj"},
        ),
        (
            "barn/NOUN som<ser:mark den<ser:obj/PRON/PronType=Prs ser<barn:acl:relcl",
            {"barn<ser:nsubj"},
        ),
        (
            "Er<erlaubt:nsubj erlaubt ihr<erlaubt:obl:arg/PRON/Case=Dat zu<gehen:mark"
            " gehen<erlaubt:xcomp",
            {"ihr<gehen:nsubj:xsubj"},
        ),
        (
            "Kávu<pije:obj/NOUN/Case=Acc pije Eva<pije:nsubj/PROPN/Case=Nom a<Petr:cc"
            " čaj<Petr:orphan/NOUN/Case=Acc Petr<pije:conj/PROPN/Case=Nom",
            {"E1<pije:conj", "E1<:root", "a<E1:cc", "Petr<E1:nsubj", "čaj<E1:obj"},
        ),
        (
            "the<book:det book/NOUN I<read:nsubj/PRON read<book:acl:relcl/VERB/VerbForm=Fin",
            {"book<read:obj"},
        ),
        (
            "the<tool:det tool/NOUN I<rely:nsubj/PRON rely<tool:acl:relcl/VERB/VerbForm=Fin"
            " on<rely:obl/ADP",
            {"tool<rely:obl:on"},
        ),
    ],
)
def test_the_universal_enhancer_serves_any_language(words, edges):
    assert added_edges(next(enhance([tree(words)]))) == edges


@pytest.mark.parametrize(
    ("words", "label"),
    [
        ("ve<X:case/ADP/Case=Loc/v X<spí:obl:arg/NOUN/Case=Loc spí", "obl:arg:v:loc"),
        ("X<asuu:obl/NOUN/Case=Gen kanssa<X:case asuu", "obl:kanssa:gen"),
        ("X<asuu:obl/NOUN/Case=Ine asuu", "obl:ine"),
        ("dort d'<X:case/ADP//de X<dort:obl:mod", "obl:mod:de"),
        ("Ivo<sits:nsubj sits by<X:case X<sits:obl/PRON/Case=Acc", "obl:by"),
        ("X<hat:nmod:poss 's<X:case/PART hat/NOUN", "nmod:poss"),
    ],
)
def test_the_universal_enhancer_keeps_subtypes_and_adds_lemmas_and_cases(words, label):
    assert labels(next(enhance([tree(words)])), "X") == [label]

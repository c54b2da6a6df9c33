"""Fitting, storing and calling an enhancer."""

import json
import subprocess
import sys
from copy import deepcopy
from dataclasses import replace
from itertools import count, islice

import numpy as np
import pytest
from safetensors.numpy import load_file, save_file
from trees import added_edges, tree

from robertnlp_allennlp import Edge, UserError
from robertnlp_allennlp.corpus.enhancement import enhance
from robertnlp_allennlp.enhancing.enhancer import ARRAYS_FILE, TABLES_FILE, Enhancer
from robertnlp_allennlp.enhancing.evidence import Calibration, Evidence
from robertnlp_allennlp.enhancing.maker import GraphMaker
from robertnlp_allennlp.enhancing.universal import (
    fit_universal,
    universal_enhancer,
    universal_relexicalizer,
)
from robertnlp_allennlp.graphs.conllu_format import parse_conllu, read_conllu
from robertnlp_allennlp.graphs.scoring import score
from robertnlp_allennlp.labels.relexicalizer import Relexicalizer
from robertnlp_allennlp.labels.scheme import LabelScheme

CONTROL = "Nora<hopes:nsubj hopes to<win:mark win<hopes:xcomp"
GAPPING = "Ivo<plays:nsubj plays chess<plays:obj and<Nora:cc Nora<plays:conj/NOUN golf<Nora:orphan"
RELATIVE = "a<pen:det pen/NOUN with<which:case which<wrote:obl I<wrote:nsubj wrote<pen:acl:relcl"


def graph(words, *edges, without=()):
    """A treebank's sentence: its tree but for the edges into `without`, and `edges`."""
    sentence = tree(words)
    kept = [edge for edge in sentence.tree_edges() if edge.dependent not in without]
    sentence.edges = kept + [Edge(*edge) for edge in edges]
    return sentence


def added(maker, words):
    return added_edges(next(maker([tree(words)])))


def test_a_small_treebank_is_reproduced_and_carries_over(makers, treebank, fixtures):
    dev = list(read_conllu(fixtures / "dev.conllu"))
    assert score(treebank, makers["fitted"](treebank))["ELAS"].f1 > 99
    assert score(dev, makers["fitted"](dev))["ELAS"].f1 > 94


def test_one_sentence_is_enough_and_the_rules_do_the_rest():
    maker = GraphMaker.fit([graph("Ivo<sings:nsubj sings")])
    assert added(maker, CONTROL) == {"Nora<win:nsubj:xsubj"}


def test_sentences_without_a_tree_or_a_graph_are_skipped(treebank):
    headless = graph("Ivo<sings:nsubj sings")
    headless.words[0].head = None
    scheme = LabelScheme.learn(treebank)
    mixed, clean = (
        Enhancer.fit(rest + treebank, scheme) for rest in ([tree(CONTROL), headless], [])
    )
    assert np.array_equal(mixed.decider.classifier.output, clean.decider.classifier.output)
    with pytest.raises(UserError, match="no sentence has both"):
        Enhancer.fit([tree(CONTROL), headless], scheme)


def test_a_treebanks_own_conventions_are_learned():
    apposition = "Ivo<sings:nsubj chef<Ivo:appos sings"
    treebank = [graph(CONTROL, (4, 1, "nsubj")), graph(GAPPING), graph(apposition, (3, 2, "nsubj"))]
    maker = GraphMaker.fit(treebank * 5)
    assert added(maker, "We<try:nsubj try to<run:mark run<try:xcomp") == {"We<run:nsubj"}
    assert added(maker, "Uma<ran:nsubj nurse<Uma:appos ran") == {"nurse<ran:nsubj"}
    assert not next(maker([tree(GAPPING)])).empty_nodes


@pytest.mark.parametrize("guidelines", [False, True])
def test_the_guidelines_can_win_over_a_converters_slips(treebank, guidelines):
    promise = "Ivo<promised:nsubj promised us<promised:obj to<go:mark go<promised:xcomp"
    voices = "Ivo<hired:nsubj:pass was<hired:aux:pass hired and<led:cc led<hired:conj us<led:obj"
    slips = [
        graph(promise, (5, 3, "nsubj:xsubj")),
        graph(voices, (5, 1, "nsubj:pass")),
        graph(RELATIVE, (2, 4, "ref"), (6, 2, "obl"), without=[4]),
    ]
    maker = GraphMaker.fit(treebank * 3 + slips * 4, guidelines=guidelines)
    assert added(maker, promise) == {f"{'Ivo' if guidelines else 'us'}<go:nsubj:xsubj"}
    assert ("Ivo<led:nsubj" if guidelines else "Ivo<led:nsubj:pass") in added(maker, voices)
    assert ("pen<wrote:obl:with" if guidelines else "pen<wrote:obl") in added(maker, RELATIVE)


def test_the_guidelines_add_no_kind_that_the_treebank_lacks():
    assert added(GraphMaker.fit([graph(CONTROL)] * 12, guidelines=True), CONTROL) == set()


def test_the_universal_enhancer_is_fitted_without_words(treebank):
    enhancer = fit_universal([treebank])
    assert not [name for name in enhancer.decider.classifier.features if name.startswith("word")]
    maker = GraphMaker(enhancer, universal_relexicalizer())
    assert added(maker, RELATIVE) == {"which<pen:ref", "pen<wrote:obl:with"}


def test_a_scheme_limits_the_universal_enhancers_markers_and_cases():
    words = "X<is:obl/NOUN/Case=Gen by<X:case is Y<X:nmod/NOUN/Case=Gen of<Y:case"
    scheme = LabelScheme(placeholders={"obl": "case"}, subtypes=(), cases=())
    universal_enhancer(scheme)([sentence := tree(words)])
    assert [edge.label for edge in sentence.edges] == ["obl:[case]", "case", "root", "nmod", "case"]


def test_further_roots_and_empty_nodes_can_be_turned_off():
    plain, full = tree(GAPPING), tree(GAPPING)
    universal_enhancer()([plain], several_roots=False, empty_nodes=False)
    universal_enhancer()([full])
    assert [[edge.head for edge in one.edges].count(0) for one in (plain, full)] == [1, 2]
    assert [str(node.id) for node in plain.empty_nodes + full.empty_nodes] == ["5.1"]
    assert Edge(5, 6, "orphan") in plain.edges


def test_an_edge_is_as_probable_as_the_tree_edges_that_it_follows_from():
    given, parsed = tree(CONTROL), tree(CONTROL)
    universal_enhancer()([given, parsed], [None, Evidence(np.array([0.8, 1, 0.3, 0.5]))])
    assert min(edge.probability for edge in given.edges) > 0.98
    chances = [edge.probability for edge in parsed.edges]
    assert chances == pytest.approx([0.8, 0.4, 1, 0.3, 0.5], abs=0.01)


def test_an_empty_node_is_as_probable_as_the_word_that_stood_in_for_it():
    sentence = tree(GAPPING)
    universal_enhancer()([sentence], [Evidence(np.array([1, 1, 1, 1, 0.25, 1]))])
    (edge,) = (edge for edge in sentence.edges if edge.label.startswith("conj"))
    assert edge.probability == pytest.approx(0.25)


def test_calibration_finds_out_an_overconfident_network():
    parsed = [tree("Ivo<sings:nsubj sings") for _ in range(500)]
    gold = deepcopy(parsed)
    for sentence in gold[:200]:
        sentence.words[0].deprel = "obj"
    evidence = [Evidence(np.array([0.9, 0.9999]))] * len(parsed)
    universal_enhancer().calibrated(parsed, evidence, gold)(parsed[:1], evidence[:1])
    assert [edge.probability for edge in parsed[0].edges] == pytest.approx([0.6, 1], abs=0.02)
    assert Calibration.fit([], [], []) == Calibration()


@pytest.mark.parametrize("name", ["universal", "english", "fitted"])
def test_a_saved_enhancer_makes_the_same_graphs(makers, treebank, tmp_path, name):
    maker = makers[name]
    replace(maker.enhancer, calibration=Calibration(0.5, -0.25)).save(tmp_path)
    maker.relexicalizer.save(tmp_path)
    loaded = GraphMaker(Enhancer.load(tmp_path), Relexicalizer.load(tmp_path))
    assert list(loaded(treebank)) == list(maker(treebank))
    assert loaded.enhancer.calibration == Calibration(0.5, -0.25)
    assert loaded.relexicalizer.spelling == maker.relexicalizer.spelling


@pytest.mark.parametrize(
    "damage",
    [
        lambda tables, arrays: tables.pop("lexicon"),
        lambda tables, arrays: tables.update(version=99),
        lambda tables, arrays: tables.update(completer=[]),
        lambda tables, arrays: tables.update(moves=["nsubj head sideways conj"]),
        lambda tables, arrays: tables["calibration"].update(slope=float("nan")),
        lambda tables, arrays: tables["decider"]["classifier"]["features"].pop(),
        lambda tables, arrays: tables["decider"]["classifier"]["classes"].reverse(),
        lambda tables, arrays: tables["completer"]["classifier"]["classes"].__setitem__(0, "\t||"),
        lambda tables, arrays: arrays.pop("completer.output"),
        lambda tables, arrays: arrays["decider.output"].fill(np.inf),
    ],
)
def test_a_damaged_file_is_refused(makers, tmp_path, damage):
    makers["fitted"].enhancer.save(tmp_path)
    tables = json.loads((tmp_path / TABLES_FILE).read_bytes())
    arrays = load_file(tmp_path / ARRAYS_FILE)
    damage(tables, arrays)
    (tmp_path / TABLES_FILE).write_text(json.dumps(tables))
    save_file(arrays, tmp_path / ARRAYS_FILE)
    with pytest.raises(UserError, match="enhancer.json: damaged"):
        Enhancer.load(tmp_path)


def test_enhance_returns_copies_and_learns_from_a_file(fixtures):
    given = tree(CONTROL)
    (result,) = enhance([given], train=fixtures / "train.conllu")
    result.words[0].form = "Uma"
    assert added_edges(result) == {"Uma<win:nsubj:xsubj"}
    assert given == tree(CONTROL)


def test_enhance_reads_no_further_than_it_must():
    taken = count()
    assert len(list(islice(enhance(tree(CONTROL) for _ in taken), 3))) == 3
    assert next(taken) < 2000


@pytest.mark.parametrize(
    ("head", "relation", "cause"),
    [("_", "dep", "has no HEAD"), ("2", "_", "has no DEPREL"), ("1", "dep", "has a cycle")],
)
def test_a_broken_tree_is_named_with_its_line(head, relation, cause):
    text = f"\n\n1\ta\t_\t_\t_\t_\t{head}\t{relation}\t_\t_\n2\tb\t_\t_\t_\t_\t0\troot\t_\t_\n"
    with pytest.raises(UserError, match=f"^a.conllu, line 3: .*{cause}"):
        list(enhance(parse_conllu(text, name="a.conllu")))


def test_running_needs_only_numpy(fixtures):
    code = f"""
import sys
from robertnlp_allennlp import enhance
from robertnlp_allennlp.graphs.conllu_format import read_conllu
assert list(enhance(read_conllu({str(fixtures / "dev.conllu")!r})))
print(*{{"torch", "scipy", "sklearn"}} & set(sys.modules))
"""
    printed = subprocess.check_output([sys.executable, "-c", code], cwd=fixtures.parent, text=True)
    assert printed == "\n"

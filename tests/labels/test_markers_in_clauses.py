"""Markers that hang elsewhere than on the dependent, and the corrections of a converter's slips."""

import json

import pytest
from trees import tree

from robertnlp_allennlp import Edge
from robertnlp_allennlp.labels.relexicalizer import TABLES_FILE, Relexicalizer
from robertnlp_allennlp.labels.scheme import LabelScheme
from robertnlp_allennlp.labels.spelling import Spelling

RULES = Relexicalizer(lemmas=True, spelling=Spelling(True, {}), doubtful=(), relations=())
INCLUDING = "crops/NOUN including<rye:case/VERB//include rye<crops:nmod"


def graph(words, *edges):
    """The tree's edges, with `edges` added or in place of those on the same pairs."""
    sentence, pairs = tree(words), {edge[:2] for edge in edges}
    kept = [edge for edge in sentence.tree_edges() if (edge.head, edge.dependent) not in pairs]
    sentence.edges = kept + [Edge(*edge) for edge in edges]
    return sentence


@pytest.mark.parametrize(
    ("words", "edges", "label"),
    [
        (
            "with<tools:case tools/NOUN I<rely:nsubj rely<tools:acl:relcl on<rely:obl/ADP",
            [(4, 2, "obl:[case]")],
            "obl:on",
        ),
        (
            "for<men:case men/NOUN or<firms:cc firms<men:conj to<which:case which<wrote:obl"
            " wrote<men:acl:relcl",
            [(2, 6, "ref"), (7, 4, "obl:[case]")],
            "obl:to",
        ),
        (
            "Call when<done:advmod/ADV/PronType=Int done<Call:advcl",
            [(1, 3, "advcl:[mark]")],
            "advcl:when",
        ),
    ],
)
def test_the_rules_find_a_marker_in_the_clause(words, edges, label):
    RULES([sentence := graph(words, *edges)])
    assert sentence.edges[-1].label == label


@pytest.mark.parametrize(("guidelines", "label"), [(False, "include"), (True, "including")])
def test_a_frozen_verb_keeps_its_form_by_the_guidelines(guidelines, label):
    scheme = LabelScheme(placeholders={"nmod": "case"}, subtypes=(), cases=())
    treebank = [graph(INCLUDING, (1, 3, "nmod:include"))]
    fitted = Relexicalizer.fit(treebank, scheme, guidelines=guidelines)
    fitted([sentence := graph(INCLUDING, (1, 3, "nmod:[case]"))])
    assert sentence.edges[-1].label == f"nmod:{label}"


def test_tables_without_the_citation_setting_load(tmp_path):
    RULES.save(tmp_path)
    tables = json.loads((tmp_path / TABLES_FILE).read_bytes())
    del tables["by_citation"]
    (tmp_path / TABLES_FILE).write_text(json.dumps(tables))
    assert Relexicalizer.load(tmp_path).spelling == RULES.spelling

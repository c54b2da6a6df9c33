import json
import re

import pytest

from robertnlp_allennlp.errors import UserError
from robertnlp_allennlp.graphs.conllu_format import read_conllu
from robertnlp_allennlp.graphs.sentence import Edge, Sentence, Word
from robertnlp_allennlp.labels.scheme import LabelScheme


def phrase(label, *, marker=None, deprel=None, case=None):
    """A verb, a noun with this label, and perhaps the noun's function word."""
    feats = case and f"Case={case}|Number=Sing"
    words = [Word(1, "verb"), Word(2, "noun", feats=feats, deprel=deprel or label.split(":")[0])]
    edges = [Edge(0, 1, "root"), Edge(1, 2, label)]
    if marker:
        words.append(Word(3, marker))
        edges.append(Edge(2, 3, "cc" if label.startswith("conj") else "case"))
    return Sentence(words, edges)


@pytest.fixture(scope="module")
def scheme():
    return LabelScheme.learn(
        [
            phrase("obl:järgi:gen", marker="järgi", case="Gen"),
            phrase("obl:all:gen", marker="all", case="Gen"),
            phrase("obl:all", case="All"),
            phrase("obl:arg:na:acc", marker="Na", deprel="obl:arg", case="Acc"),
            phrase("conj:and", marker="and"),
            *[phrase("conj:slash", marker="/")] * 3,
            *[phrase("obl:relobj")] * 3,
            phrase("nsubj:xsubj"),
            phrase("acl:relcl", deprel="acl:relcl"),
        ]
    )


@pytest.mark.parametrize(
    ("label", "expected"),
    [
        ("obl:järgi:gen", "obl:[case]:gen"),
        ("obl:all:gen", "obl:[case]:gen"),  # one spelling is a marker here and a case below
        ("obl:all", "obl:all"),
        ("obl:arg:na:acc", "obl:arg:[case]:acc"),
        ("obl:arg:gen", "obl:arg:gen"),
        ("obl:unseen", "obl:[case]"),
        ("obl:relobj", "obl:relobj"),
        ("conj:slash", "conj:[cc]"),
        ("nsubj:xsubj", "nsubj:xsubj"),
        ("acl:relcl", "acl:relcl"),
        ("conj:and>obl:in:acc", "conj:[cc]>obl:[case]:acc"),
        ("root>nsubj", "root>nsubj"),
    ],
)
def test_markers_go_and_grammar_stays(scheme, label, expected):
    restored = LabelScheme.from_json(json.loads(json.dumps(scheme.to_json())))
    assert scheme.delexicalize(label) == restored.delexicalize(label) == expected
    assert scheme.delexicalize(expected) == expected


def test_cases_are_found_without_features():
    markers = ["na", "pod", "za"]
    scheme = LabelScheme.learn([phrase(f"obl:{word}:acc", marker=word) for word in markers])
    assert scheme.delexicalize("obl:nad:acc") == "obl:[case]:acc"


def test_damaged_json_is_refused():
    with pytest.raises(UserError, match="damaged"):
        LabelScheme.from_json({"placeholders": [], "subtypes": 1})


@pytest.mark.parametrize(
    ("name", "cases", "most_labels"),
    [
        ("ar-system-output-1", "acc gen nom", 60),
        ("iwpt2020-et_ewt", "abe abl ade all com ela ess gen ill ine nom par ter tra", 80),
        ("iwpt2020-fi_tdt", "abe abl ade all com ela ess gen ill ine ins nom par tra", 90),
        ("iwpt2020-uk_iu", "acc dat gen ins loc nom", 95),
        ("ud2.16-en_gum", "", 60),
    ],
)
def test_real_labels_keep_only_cases_and_subtypes(ud_root, name, cases, most_labels):
    path = ud_root / "samples" / f"{name}.conllu"
    if not path.exists():
        pytest.skip(f"UD_ROOT has no {path.name}")
    sentences = list(read_conllu(path))
    scheme = LabelScheme.learn(sentences)
    labels = {scheme.delexicalize(edge.label) for each in sentences for edge in each.edges}
    basic = {word.deprel for sentence in sentences for word in sentence.words}
    endings = {
        label.split(":")[-1]
        for label in labels - basic
        if re.match("(obl|nmod|acl|advcl|conj):", label) and not label.endswith("]")
    }
    assert endings - {"relcl", "rel"} == set(cases.split())
    assert len(labels) <= most_labels
